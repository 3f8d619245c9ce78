//! `cargo xtask test`

use anyhow::Result;

use crate::{
    dist,
    setup::{self, Python},
    shell::{Run, cargo, target},
};

/// The outside programs that tests compare with or drive, and Debian's packages for them.
const PROGRAMS: [(&str, &str); 4] =
    [("svm-train", "libsvm-tools"), ("psiblast", "ncbi-blast+"), ("gt", "genometools"), ("chromium", "chromium")];

const PYTHON_TOOLS: [&str; 6] = ["ruff", "mypy", "pytest", "numpy", "scikit-learn", "snakemake"];

/// Check formatting and lints, and run the tests, in Rust and in Python
#[derive(clap::Args)]
pub struct Args {
    /// Also run the tests that download ESM-2 650M and 150M (3.2 GB)
    #[arg(long)]
    large: bool,
}

pub fn run(args: Args) -> Result<()> {
    setup::openblas()?;
    if let Err(error) = setup::programs(&PROGRAMS) {
        eprintln!("Tests that need a missing program will be skipped: {error}");
    }
    let python = Python::with(&PYTHON_TOOLS)?;
    cargo("fmt --all --check").run()?;
    python.command("ruff", "check").run()?;
    python.command("ruff", "format --check").run()?;
    python.command("mypy", "").run()?;
    cargo("clippy --release --locked --workspace --all-targets -- -D warnings").run()?;
    cargo("test --release --locked --workspace --").args(args.large.then_some("--include-ignored")).run()?;
    python.install_wheel(&dist::wheel()?)?;
    python
        .command("pytest", "--quiet crates/python/tests workflow/tests")
        .env("BETATURN", target().join("release/betaturn"))
        .run()
}
