//! `cargo xtask dist`

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    setup::Python,
    shell::{self, Run, command, root, target},
};

const MATURIN: &str = if cfg!(target_os = "linux") { "maturin[patchelf]" } else { "maturin" };
/// The libraries that a Linux system may lack, and where Debian keeps their licences.
const BUNDLED: [(&str, &str); 3] =
    [("libopenblas", "libopenblas0-pthread"), ("libgfortran", "libgfortran5"), ("libquadmath", "libquadmath0")];

pub fn run() -> Result<()> {
    println!("{}\n{}", archive()?.display(), wheel()?.display());
    Ok(())
}

/// Builds the Python package, and gives its path.
pub fn wheel() -> Result<PathBuf> {
    let (python, draft) = (Python::with(&[MATURIN])?, tempfile::tempdir_in(folder()?)?);
    python
        .command("maturin", "build --release --manifest-path crates/python/Cargo.toml --out")
        .arg(draft.path())
        .run()?;
    let built = fs::read_dir(draft.path())?.next().context("maturin left no wheel")??;
    let path = folder()?.join(built.file_name());
    fs::rename(built.path(), &path)?;
    Ok(path)
}

/// Packs the command with the libraries that it needs, and gives the archive's path.
pub fn archive() -> Result<PathBuf> {
    ensure!(OS == "linux", "release archives are built on Linux; elsewhere use `cargo install`");
    let (betaturn, python, draft) = (shell::betaturn()?, Python::with(&[MATURIN])?, tempfile::tempdir_in(folder()?)?);
    let name = format!("betaturn-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let (top, libraries) = (draft.path().join(&name), draft.path().join(&name).join("lib"));
    fs::create_dir_all(&libraries)?;
    let copy = |from: &Path, into: &Path, search: Option<&str>| {
        let to = into.join(from.file_name().context("a file has a name")?);
        fs::copy(from, &to).with_context(|| format!("cannot copy {}", from.display()))?;
        search.map_or(Ok(()), |search| python.command("patchelf", "--set-rpath").arg(search).arg(to).run())
    };
    copy(&betaturn, &top, Some("$ORIGIN/lib"))?;
    ["README.md", "LICENSE"].iter().try_for_each(|file| copy(&root().join(file), &top, None))?;
    for (library, path) in linked(&betaturn)? {
        let Some((_, package)) = BUNDLED.iter().find(|(known, _)| library.starts_with(known)) else { continue };
        copy(&path, &libraries, Some("$ORIGIN"))?;
        let licence = Path::new("/usr/share/doc").join(package).join("copyright");
        if fs::copy(&licence, libraries.join(format!("{library}.licence"))).is_err() {
            eprintln!("{} is missing; add the licence of {library} before you publish the archive", licence.display());
        }
    }
    let (packed, path) = (draft.path().join("archive"), folder()?.join(format!("{name}.tar.gz")));
    command("tar", "-czf").arg(&packed).arg(&name).current_dir(draft.path()).run()?;
    fs::rename(packed, &path)?;
    Ok(path)
}

/// The name and path of each shared library that a program loads.
pub fn linked(program: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entry = |line: &str| {
        let (name, place) = line.trim().split_once(" => ")?;
        Some((name.to_owned(), PathBuf::from(place.rsplit_once(" (")?.0)))
    };
    Ok(command("ldd", "").arg(program).read()?.lines().filter_map(entry).collect())
}

fn folder() -> Result<PathBuf> {
    let folder = target().join("dist");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}
