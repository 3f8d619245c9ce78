//! `cargo xtask bench-bt426`

use std::path::{PathBuf, absolute};

use anyhow::Result;

use crate::shell::{self, Run, command, root, target};

const RECONSTRUCTION: &str = "This set is a reconstruction of BT426: 333 of its 426 chains, with our own labels, folds \
    and profiles. docs/accuracy.md explains the distance to the published figures.";

/// Cross-validate on BT426, and write target/bench-bt426/report.html
#[derive(clap::Args)]
pub struct Args {
    /// Methods separated by commas; `all`; or `offline` for those that need no language model
    #[arg(long, default_value = "hsvmlr")]
    method: String,
    /// Another data set, such as BTEVAL's seven files beside a folder `pssm`
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder of PSSMs, if it is elsewhere
    #[arg(long, value_name = "DIR")]
    pssm: Option<PathBuf>,
    /// Search for C and gamma inside each fold
    #[arg(long)]
    grid: bool,
}

pub fn run(args: Args) -> Result<()> {
    let data = args.data.map_or(Ok(root().join("fixtures/bt426")), absolute)?;
    let (betaturn, folder) = (shell::betaturn()?, target().join("bench-bt426"));
    let mut cv = command(&betaturn, "cv --pretrained");
    cv.arg(format!("--method={}", args.method)).arg("--output").arg(&folder).arg(&data);
    // Only the reconstruction has a list of missing chains.
    cv.args(data.join("missing.txt").exists().then_some(["--note", RECONSTRUCTION]).into_iter().flatten());
    if let Some(folder) = args.pssm {
        cv.arg("--pssm").arg(absolute(folder)?);
    }
    cv.args(args.grid.then_some("--grid")).run()?;
    // The networks also give turn types and secondary structure.
    for method in ["esm", "esm-small", "fast"] {
        if args.method.split(',').any(|asked| asked == method || asked == "all") {
            println!("\n{method}, over all folds at once");
            command(&betaturn, "evaluate").arg(folder.join(format!("predictions/{method}.jsonl"))).arg(&data).run()?;
        }
    }
    Ok(())
}
