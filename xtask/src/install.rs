//! `cargo xtask check-install`: each way to install, tried outside the checkout.
//!
//! The release builds share the workspace's target folder, so that the dependencies are compiled once.

use std::{ffi::OsStr, fs, path::Path};

use anyhow::{Result, ensure};

use crate::{
    dist,
    setup::{self, Python},
    shell::{Run, cargo, command, root, target},
};

const HAIRPIN: &str = "GEWTYDDATKTFTVTE";
/// The libraries that know nothing of proteins, and those that they need.
const GENERAL_CRATES: [&str; 3] = ["svm", "fpreg", "eval"];
const SUPPORT_CRATES: [&str; 2] = ["kernel", "files"];

pub fn run() -> Result<()> {
    setup::openblas()?;
    let scratch = tempfile::tempdir()?;
    let (folder, url) = (scratch.path(), format!("file://{}", root().display()));
    fs::write(folder.join("hairpin.fasta"), HAIRPIN)?;

    eprintln!("Checking the release archive");
    command("tar", "--strip-components=1 -xzf").arg(dist::archive()?).current_dir(folder).run()?;
    let blas = dist::linked(&folder.join("betaturn"))?
        .into_iter()
        .filter(|(name, _)| name.contains("blas") || name.contains("fortran"));
    ensure!(
        blas.into_iter().all(|(_, path)| path.starts_with(folder)),
        "the archive's program loads the system's BLAS"
    );
    predict(&folder.join("betaturn"), folder)?;

    eprintln!("Checking the wheel");
    pip_install(dist::wheel()?.as_os_str(), &folder.join("from-wheel"))?;

    eprintln!("Checking cargo install --git");
    let mut install = cargo("install --locked betaturn --git");
    install.arg(&url).arg("--root").arg(folder).current_dir(folder).env("CARGO_TARGET_DIR", target()).run()?;
    predict(&folder.join("bin/betaturn"), folder)?;

    eprintln!("Checking pip install from git");
    pip_install(format!("git+{url}#subdirectory=crates/python").as_ref(), &folder.join("from-git"))?;

    eprintln!("Checking cargo package");
    // Cargo unpacks each version once for a target folder, so a folder used before would verify old sources.
    let packaged = folder.join("target");
    unoptimised(
        &packaged,
        cargo(
            "package --locked --allow-dirty --workspace --exclude xtask --exclude betaturn-fuzz --exclude betaturn-python --exclude betaturn",
        ),
    )?;
    use_general_crates(&folder.join("project"), &packaged)
}

fn predict(program: &Path, folder: &Path) -> Result<()> {
    let table = command(program, "predict hairpin.fasta --model fast").current_dir(folder).read()?;
    ensure!(
        table.lines().count() == 1 + HAIRPIN.len() && table.contains("\tt\t"),
        "an unexpected prediction:\n{table}"
    );
    Ok(())
}

fn pip_install(source: &OsStr, environment: &Path) -> Result<()> {
    let python = Python::create(environment)?;
    python
        .command("pip", "install --quiet")
        .arg(source)
        .current_dir(environment)
        .env("CARGO_TARGET_DIR", target())
        .run()?;
    let script = format!(
        "import betaturn; assert betaturn.Predictor('fast').predict('{HAIRPIN}').turn.any(); print(betaturn._native.__file__)"
    );
    let module = python.command("python", "-c").arg(script).current_dir(environment).read()?;
    ensure!(
        dist::linked(module.trim().as_ref())?.iter().all(|(name, _)| !name.contains("blas")),
        "the package links a BLAS"
    );
    Ok(())
}

/// Runs the README examples of the general crates in a project that has only their packaged sources.
fn use_general_crates(project: &Path, packaged: &Path) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    let place = |name: &str| format!("betaturn-{name} = {{ path = \"betaturn-{name}-{version}\" }}\n");
    let manifest = format!(
        "[package]\nname = \"scratch\"\nedition = \"2024\"\n[dependencies]\nndarray = \"0.16\"\n{}[patch.crates-io]\n{}",
        GENERAL_CRATES.map(|name| format!("betaturn-{name} = \"{version}\"\n")).concat(),
        String::from_iter(GENERAL_CRATES.into_iter().chain(SUPPORT_CRATES).map(place)),
    );
    let example =
        |name| format!("#[doc = include_str!(\"../betaturn-{name}-{version}/README.md\")]\npub mod {name} {{}}\n");
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("Cargo.toml"), manifest)?;
    fs::write(project.join("src/lib.rs"), GENERAL_CRATES.map(example).concat())?;
    fs::copy(root().join("Cargo.lock"), project.join("Cargo.lock"))?;
    for name in GENERAL_CRATES.into_iter().chain(SUPPORT_CRATES) {
        command("tar", "-xzf")
            .arg(packaged.join(format!("package/betaturn-{name}-{version}.crate")))
            .current_dir(project)
            .run()?;
    }
    let mut test = cargo("test --doc");
    test.current_dir(project);
    unoptimised(packaged, test)
}

/// Runs a build whose only question is whether it works.
fn unoptimised(target: &Path, mut cargo: std::process::Command) -> Result<()> {
    cargo
        .env("CARGO_TARGET_DIR", target)
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .env("CARGO_PROFILE_DEV_DEBUG", "0")
        .env("CARGO_INCREMENTAL", "0")
        .run()
}
