//! Running other programs, and finding the workspace's folders.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::setup;

/// The workspace's top folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// Cargo's output folder.
pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| root().join(folder))
}

/// `program` with `arguments` split at spaces, to be run in the top folder.
pub fn command(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).current_dir(root());
    // What `cargo run` sets for xtask itself would make build scripts that watch it run again.
    let is_own = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
        command.env_remove(name);
    }
    command
}

pub fn cargo(arguments: &str) -> Command {
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), arguments)
}

/// Builds the command, and gives its path.
pub fn betaturn() -> Result<PathBuf> {
    setup::openblas()?;
    cargo("build --release --locked --package betaturn").run()?;
    Ok(target().join("release").join(format!("betaturn{}", env::consts::EXE_SUFFIX)))
}

/// Ways to run a command to its end.
pub trait Run {
    /// Runs it, and fails if it does.
    fn run(&mut self) -> Result<()>;
    /// The same, returning what it printed.
    fn read(&mut self) -> Result<String>;
    /// Whether it runs and succeeds, with nothing shown.
    fn succeeds(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read().map(drop)
    }

    fn read(&mut self) -> Result<String> {
        let words: Vec<_> =
            [self.get_program()].into_iter().chain(self.get_args()).map(OsStr::to_string_lossy).collect();
        let line = words.join(" ");
        let output = self.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run `{line}`"))?;
        ensure!(output.status.success(), "`{line}` failed ({})", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }

    fn succeeds(&mut self) -> bool {
        self.output().is_ok_and(|output| output.status.success())
    }
}
