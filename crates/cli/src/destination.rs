//! Where results go: standard output, or a file that appears once it is whole.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use betaturn_files::AtomicFile;
use same_file::Handle;

use crate::{listing, progress};

/// Standard output, or a file that replaces its path on [`finish`](Self::finish).
pub enum Destination {
    Stdout(BufWriter<io::Stdout>),
    File(PathBuf, AtomicFile),
}

impl Destination {
    /// Opens `path`, or standard output for `None` and `-`. Call it before long work, so that a bad path fails first.
    pub fn open(path: Option<&Path>, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            return Ok(Self::Stdout(BufWriter::with_capacity(64 << 10, io::stdout())));
        };
        refuse_input(path, inputs)?;
        let file = AtomicFile::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self::File(path.to_owned(), file))
    }

    /// Opens the file `path`, in a folder that is made if need be, and writes all of it but for the finish.
    pub fn draft(path: &Path, contents: &str, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        path.parent().map(create_folder).transpose()?;
        let mut file = Self::open(Some(path), inputs)?;
        file.write_all(contents.as_bytes()).and_then(|()| file.flush())?;
        Ok(file)
    }

    /// Whether a person is watching.
    pub fn is_terminal(&self) -> bool {
        matches!(self, Self::Stdout(writer) if writer.get_ref().is_terminal())
    }

    /// Flushes standard output, or puts the file in place.
    pub fn finish(mut self) -> Result<()> {
        progress::clear();
        self.flush()?;
        if let Self::File(path, file) = self {
            file.commit().map_err(|error| naming(&path, &error))?;
        }
        Ok(())
    }

    fn attempt<T>(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        match self {
            Self::Stdout(writer) => action(writer).map_err(|error| naming(Path::new("standard output"), &error)),
            Self::File(path, file) => action(file).map_err(|error| naming(path, &error)),
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|writer| writer.flush())
    }
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// Refuses an output file that is, under any name, one of the inputs or a file of an input folder.
pub fn refuse_input(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    let Some(target) = output.is_file().then(|| Handle::from_path(output).ok()).flatten() else { return Ok(()) };
    let real = output.canonicalize()?;
    for input in inputs {
        let input = input.as_ref();
        let is_input = if input.is_dir() {
            real.starts_with(input.canonicalize()?) && !is_result(&real)
        } else if input == Path::new("-") {
            Handle::stdin().is_ok_and(|handle| handle == target)
        } else {
            input.is_file() && Handle::from_path(input).is_ok_and(|handle| handle == target)
        };
        if is_input {
            bail!("{} would overwrite the input {}; choose another output", output.display(), input.display());
        }
    }
    Ok(())
}

/// Refuses outputs of which one would replace another.
pub fn refuse_shared<'a>(outputs: impl IntoIterator<Item = &'a Option<PathBuf>>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for output in outputs.into_iter().flatten() {
        if !seen.insert(std::path::absolute(output)?) {
            bail!("{} is named for two outputs; give each its own file", output.display());
        }
    }
    Ok(())
}

/// Whether a file is of a kind that commands write and never take from a folder, so that a rerun may replace it.
fn is_result(path: &Path) -> bool {
    // NetSurfP writes its tracks as CSV.
    listing::is_passed_over(path)
        && !path.ends_with("labels.jsonl")
        && path.extension().is_some_and(|kind| kind != "csv")
}
