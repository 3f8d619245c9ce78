//! `cargo xtask bench-peers`. Most peers are Python libraries, so the comparisons are in `xtask/peers`.

use anyhow::Result;

use crate::{
    dist,
    setup::{self, Python},
    shell::{self, Run, cargo, root, target},
};

/// Each comparison, and the packages of its peers.
const COMPARISONS: [(&str, &[&str]); 8] = [
    ("svm", &["scikit-learn-intelex"]),
    ("grid", &["scikit-learn-intelex"]),
    ("folds", &["scikit-learn-intelex"]),
    ("regression", &["scikit-learn"]),
    ("esm", &["torch", "transformers"]),
    ("predict", &[]),
    ("assign", &[]),
    ("python", &[]),
];

/// Install the peers and time them beside betaturn; use a quiet machine
#[derive(clap::Args)]
pub struct Args {
    /// Run only these comparisons
    #[arg(long, value_delimiter = ',', value_parser = COMPARISONS.map(|comparison| comparison.0))]
    only: Vec<String>,
    /// Add the largest sizes, which take much longer
    #[arg(long)]
    full: bool,
}

pub fn run(args: Args) -> Result<()> {
    let betaturn = shell::betaturn()?;
    cargo("build --release --locked --package betaturn --example time_fits").run()?;
    setup::programs(&[("time", "time"), ("mkdssp", "dssp")])?;
    for (name, packages) in
        COMPARISONS.into_iter().filter(|(name, _)| args.only.is_empty() || args.only.contains(&name.to_string()))
    {
        let python = Python::with(&[&["numpy"], packages].concat())?;
        if name == "svm" || name == "python" {
            python.install_wheel(&dist::wheel()?)?;
        }
        let mut peer = python.command("python", &format!("-m peers.{name}"));
        peer.current_dir(root().join("xtask"))
            .arg(&betaturn)
            .arg(target().join("bench-peers"))
            .args(args.full.then_some("--full"));
        // A peer chooses its own best kernels.
        peer.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").run()?;
    }
    Ok(())
}
