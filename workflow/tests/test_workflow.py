"""Runs the workflow with Snakemake's local executor. BETATURN names the program, if it is not on the path."""

import gzip
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
BETATURN = shutil.which(os.environ.get("BETATURN", "betaturn")) or ""
pytestmark = pytest.mark.skipif(not BETATURN, reason="betaturn is not installed")

# Logs each shard, and at the third kills the whole workflow once, as a lost node would.
DYING_BETATURN = """#!/bin/sh
for last; do :; done
case "$last" in *.fasta)
    basename "$last" >> calls
    if [ "$(wc -l < calls)" -eq 3 ]; then
        kill -KILL 0
    fi
esac
exec "$REAL_BETATURN" "$@"
"""


def snakemake(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "snakemake", "-s", str(SNAKEFILE), "--cores=1", *arguments]
    environment = {**os.environ, "REAL_BETATURN": BETATURN}
    # A session of its own, so that the kill above reaches nothing else.
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, start_new_session=True, check=False
    )


def write_proteins(path: Path) -> None:
    """Writes ten proteins of 100 residues."""
    draw = random.Random(0)
    text = "".join(f">p{n} note\r\n{''.join(draw.choices('ACDEFGHIKLMNPQRSTVWY', k=100))}\r\n" for n in range(10))
    path.write_bytes(gzip.compress(text.encode()))


def predict_at_once(fasta: Path, file_format: str) -> str:
    return subprocess.check_output([BETATURN, "predict", fasta, "--model=fast", f"--format={file_format}"], text=True)


def test_a_killed_run_resumes_and_equals_one_prediction(tmp_path: Path) -> None:
    fasta = tmp_path / "my proteins.fasta.gz"
    write_proteins(fasta)
    program = tmp_path / "dying"
    program.write_text(DYING_BETATURN)
    program.chmod(0o755)
    settings = ["--config", f"fasta={fasta}", "model=fast", "shard_residues=300", f"betaturn={program}"]

    assert snakemake(tmp_path, *settings).returncode < 0
    assert not (tmp_path / "turns.tsv").exists()
    snakemake(tmp_path, "--unlock", *settings).check_returncode()
    resumed = snakemake(tmp_path, "--rerun-incomplete", *settings)
    assert resumed.returncode == 0, resumed.stderr

    assert (tmp_path / "turns.tsv").read_text() == predict_at_once(fasta, "tsv")
    calls = (tmp_path / "calls").read_text().split()
    assert (len(calls), len(set(calls))) == (5, 4), "only the killed shard runs twice"


@pytest.mark.parametrize("file_format", ["jsonl", "gff3"])
def test_other_formats_merge(tmp_path: Path, file_format: str) -> None:
    write_proteins(tmp_path / "in.gz")
    settings = ["fasta=in.gz", "model=fast", "shard_residues=500", f"format={file_format}", f"betaturn={BETATURN}"]
    run = snakemake(tmp_path, "--config", *settings)
    assert run.returncode == 0, run.stderr
    assert (tmp_path / f"turns.{file_format}").read_text() == predict_at_once(tmp_path / "in.gz", file_format)


def test_an_id_in_two_shards_is_refused(tmp_path: Path) -> None:
    (tmp_path / "in.fasta").write_text(">a\nMQYNGKTW\n>a again\nMQYNGKTW\n")
    run = snakemake(tmp_path, "--config", "fasta=in.fasta", "model=fast", "shard_residues=8", f"betaturn={BETATURN}")
    assert run.returncode != 0
    assert "line 3: the id 'a' is used twice" in run.stderr
