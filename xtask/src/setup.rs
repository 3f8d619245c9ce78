//! Installing what the tasks need: system packages, and a Python environment under `target/`.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

use crate::shell::{Run, command, target};

/// Each package manager's command for OpenBLAS and pkg-config.
const OPENBLAS: [(&str, &str); 5] = [
    ("apt-get", "install -y libopenblas-dev pkg-config"),
    ("dnf", "install -y openblas-devel pkgconf-pkg-config"),
    ("zypper", "install -y openblas-devel pkg-config"),
    ("pacman", "-S --noconfirm openblas pkgconf"),
    ("brew", "install openblas pkg-config"),
];

pub fn is_on_path(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// Installs OpenBLAS where it is missing, or says how to.
pub fn openblas() -> Result<()> {
    if command("pkg-config", "--exists openblas").succeeds() || command("brew", "list openblas").succeeds() {
        return Ok(());
    }
    eprintln!("OpenBLAS is missing.");
    let manager = OPENBLAS.into_iter().find(|(manager, _)| is_on_path(manager));
    let (manager, arguments) = manager.context("install OpenBLAS and pkg-config with your package manager")?;
    install(manager, arguments)
}

/// Installs Debian's package for each `(program, package)` whose program is missing.
pub fn programs(wanted: &[(&str, &str)]) -> Result<()> {
    let missing: Vec<_> =
        wanted.iter().filter(|(program, _)| !is_on_path(program)).map(|(_, package)| *package).collect();
    match missing.join(" ") {
        packages if packages.is_empty() => Ok(()),
        packages if is_on_path("apt-get") => {
            install("apt-get", &format!("install -y --no-install-recommends {packages}"))
        }
        packages => bail!("install your system's equivalents of Debian's {packages}"),
    }
}

fn install(manager: &str, arguments: &str) -> Result<()> {
    let is_allowed = manager == "brew" || command("id", "-u").read()?.trim() == "0";
    if !is_allowed && !command("sudo", "-n true").succeeds() {
        bail!("run this, then try again:\n    sudo {manager} {arguments}");
    }
    let run = |arguments: &str| {
        eprintln!("Running {manager} {arguments}");
        let mut command =
            if is_allowed { command(manager, arguments) } else { command("sudo", &format!("{manager} {arguments}")) };
        command.env("DEBIAN_FRONTEND", "noninteractive").stdout(std::io::stderr()).read().map(drop)
    };
    if manager == "apt-get" {
        run("update")?;
    }
    run(arguments)
}

/// A Python environment.
pub struct Python {
    folder: PathBuf,
}

impl Python {
    /// The environment in `target/venv`, with `packages` from PyPI.
    pub fn with(packages: &[&str]) -> Result<Self> {
        let python = Self::create(&target().join("venv"))?;
        python.command("python", "-m pip install --quiet").args(packages).run()?;
        Ok(python)
    }

    /// The environment in `folder`, made if need be.
    pub fn create(folder: &Path) -> Result<Self> {
        let python = Self { folder: folder.to_owned() };
        if !python.command("python", "-m pip --version").succeeds() {
            programs(&[("python3", "python3-venv")])?;
            if !command("python3", "-m ensurepip --version").succeeds() {
                install("apt-get", "install -y python3-venv")?;
            }
            command("python3", "-m venv").arg(folder).run()?;
        }
        Ok(python)
    }

    /// Installs a wheel, even over one of the same version.
    pub fn install_wheel(&self, wheel: &Path) -> Result<()> {
        self.command("python", "-m pip install --quiet --force-reinstall --no-deps").arg(wheel).run()
    }

    /// One of the environment's programs, run as if the environment were active.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let programs = self.folder.join("bin");
        let mut command = command(programs.join(program), arguments);
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([programs].into_iter().chain(env::split_paths(&path))).unwrap_or(path);
        command.env("PATH", path).env("VIRTUAL_ENV", &self.folder).env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        command
    }
}
