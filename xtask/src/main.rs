//! Project tasks, run as `cargo xtask TASK`. This program links no BLAS, so it runs before anything is installed.

mod bt426;
mod dist;
mod fuzz;
mod install;
mod peers;
mod setup;
mod shell;
mod test;

use clap::Parser;

/// betaturn's tests and benchmarks. Each installs what it needs.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Test(test::Args),
    #[command(name = "bench-bt426")]
    BenchBt426(bt426::Args),
    BenchPeers(peers::Args),
    Fuzz(fuzz::Args),
    /// Build a release archive and a wheel, which need no system OpenBLAS, in target/dist
    Dist,
    /// Install the last commit in every documented way, and run a prediction with each
    CheckInstall,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test(args) => test::run(args),
        Task::BenchBt426(args) => bt426::run(args),
        Task::BenchPeers(args) => peers::run(args),
        Task::Fuzz(args) => fuzz::run(args),
        Task::Dist => dist::run(),
        Task::CheckInstall => install::run(),
    }
}
