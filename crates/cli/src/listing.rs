//! The files that the command line names, with a name for the chains in each.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use betaturn_files::name_of;

/// What betaturn itself writes, and other files that lie beside sequences and structures.
const PASSED_OVER: [&str; 12] =
    ["tsv", "csv", "json", "jsonl", "gff3", "html", "svg", "png", "model", "md", "log", "pkl"];

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    /// Its name without extensions, or its whole path if another file has that name too.
    pub name: String,
}

/// The files among `paths` and, in the order of their names, those in the folders among them.
pub fn files(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            let before = found.len();
            walk(path, &mut found).with_context(|| path.display().to_string())?;
            ensure!(found.len() > before, "{}: the folder holds no sequence or structure", path.display());
        } else {
            found.push(path.clone());
        }
    }
    let mut uses = HashMap::<String, usize>::new();
    found.iter().for_each(|path| *uses.entry(name_of(path)).or_default() += 1);
    let named = |path: PathBuf| {
        let whole = || format!("{}_", path.display()).replace(char::is_whitespace, "_");
        File { name: Some(name_of(&path)).filter(|name| uses[name] == 1).unwrap_or_else(whole), path }
    };
    Ok(found.into_iter().map(named).collect())
}

/// Links to folders are not followed, so the walk ends.
fn walk(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            walk(&path, found)?;
        } else if !path.is_dir() && !is_passed_over(&path) {
            found.push(path);
        }
    }
    Ok(())
}

/// Whether a file in a folder of sequences or structures is not read.
pub fn is_passed_over(path: &Path) -> bool {
    path.extension().is_some_and(|extension| PASSED_OVER.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
