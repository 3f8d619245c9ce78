//! `cargo xtask fuzz`. The fuzzer is `xtask/fuzz`.

use std::fs;

use anyhow::Result;

use crate::shell::{Run, cargo, command, root, target};

/// The coverage that libFuzzer steers by, and the checks that a release build leaves out.
const FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions";

/// Fuzz the readers, going on from the corpus in target/fuzz, where a failing input is also left
#[derive(clap::Args)]
pub struct Args {
    /// How long to run
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

pub fn run(args: Args) -> Result<()> {
    let (folder, host) = (target().join("fuzz"), command("rustc", "--print host-tuple").read()?);
    fs::create_dir_all(folder.join("corpus"))?;
    // Naming the target keeps the flags from build scripts.
    cargo(&format!("build --release --locked --package betaturn-fuzz --target {host}"))
        .env("RUSTFLAGS", FLAGS)
        .run()?;
    let fuzzer = target().join(host.trim()).join("release/betaturn-fuzz");
    command(fuzzer, &format!("-max_total_time={} -max_len=4096 -timeout=5 corpus", args.seconds))
        .arg(root().join("xtask/fuzz/seeds"))
        .current_dir(folder)
        .run()
}
