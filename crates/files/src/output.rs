//! Writing files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Mutex,
};

use tempfile::TempPath;

/// Every draft that this process has started and not committed.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Deletes the drafts of unfinished files, for a program that is about to exit on a signal.
pub fn discard_drafts() {
    for draft in DRAFTS.lock().into_iter().flat_map(|mut drafts| std::mem::take(&mut *drafts)) {
        // A draft that was dropped is already gone.
        fs::remove_file(draft).ok();
    }
}

/// A file that replaces its destination on [`commit`](Self::commit), and leaves it alone if dropped.
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// The draft and its destination; `None` for a device or pipe, which cannot be replaced.
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Starts a hidden draft beside `path`, or beside its target if it is a link.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            let file = File::options().write(true).open(path)?;
            return Ok(Self { writer: BufWriter::new(file), rename: None });
        }
        let destination = if existing.is_some() { fs::canonicalize(path) } else { std::path::absolute(path) }?;
        let folder = destination.parent().unwrap_or(&destination);
        let (file, draft) = tempfile::Builder::new()
            .prefix(".betaturn-")
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        DRAFTS.lock().iter_mut().for_each(|drafts| drafts.push(draft.to_path_buf()));
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { writer: BufWriter::with_capacity(64 << 10, file), rename: Some((draft, destination)) })
    }

    /// Puts the finished file in place.
    pub fn commit(mut self) -> io::Result<()> {
        self.writer.flush()?;
        if let Some((draft, destination)) = self.rename {
            self.writer.get_ref().sync_all()?;
            DRAFTS.lock().iter_mut().for_each(|drafts| drafts.retain(|other| *other != *draft));
            draft.persist(destination)?;
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Replaces the file at `path` with `contents`.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(contents.as_ref())?;
    file.commit()
}
