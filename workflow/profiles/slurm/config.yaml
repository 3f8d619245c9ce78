# Needs `pip install snakemake-executor-plugin-slurm`.
executor: slurm
jobs: 100
retries: 2
rerun-incomplete: true
latency-wait: 60
default-resources:
  mem_mb: 4000
  runtime: 120
