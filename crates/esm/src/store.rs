//! The cache of converted weights.

use std::{
    fs::{self, File},
    io,
    ops::{Index, Range},
    path::Path,
};

use betaturn_kernel::{has_int8, panel_width};
use memmap2::Mmap;

use crate::{
    Error, Event, Precision, Source,
    config::Config,
    convert::convert,
    layout::{HEADER_WORDS, Layout},
    source::{CONFIG_FILE, WEIGHTS_FILE},
};

/// Raised whenever the layout or the packing changes.
const FORMAT_VERSION: u32 = 1;

/// Converted weights, mapped into memory.
pub(crate) struct Weights {
    pub key: String,
    pub layout: Layout,
    bytes: Mmap,
}

impl Weights {
    /// Maps the converted weights, making them first if they are missing or cut short.
    pub fn load(source: &Source, precision: Precision, progress: &dyn Fn(Event)) -> Result<Self, Error> {
        if precision == Precision::Int8 && !has_int8() {
            return Err(Error::NoInt8);
        }
        let folder = betaturn_files::cache_folder("esm").map_err(Error::Cache)?;
        let key = format!("{}.{precision:?}.v{FORMAT_VERSION}", source.key()?);
        let path = folder.join(format!("{key}.panel{}", panel_width()));
        if let Some(weights) = Self::open(&path, &key, precision) {
            return Ok(weights);
        }
        let _lock = lock(&folder, progress).map_err(Error::file(&folder))?;
        if let Some(weights) = Self::open(&path, &key, precision) {
            return Ok(weights);
        }
        let layout = Layout::new(Config::read(&source.fetch(CONFIG_FILE, &|_| {})?)?, precision);
        convert(&source.fetch(WEIGHTS_FILE, progress)?, &layout, &path, progress)?;
        Ok(Self { key, layout, bytes: map(&path).map_err(Error::file(&path))? })
    }

    fn open(path: &Path, key: &str, precision: Precision) -> Option<Self> {
        let bytes = map(path).ok()?;
        let header = str::from_utf8(bytes.get(..HEADER_WORDS * size_of::<f32>())?).ok()?;
        let layout = Layout::new(Config::parse(header).ok()?, precision);
        (layout.bytes() == bytes.len()).then_some(Self { key: key.into(), layout, bytes })
    }
}

impl Index<&Range<usize>> for Weights {
    type Output = [f32];

    #[inline]
    fn index(&self, words: &Range<usize>) -> &[f32] {
        &bytemuck::cast_slice(&self.bytes)[words.clone()]
    }
}

/// Takes the folder for this process alone, and clears the drafts of any that was killed in it.
fn lock(folder: &Path, progress: &dyn Fn(Event)) -> io::Result<File> {
    let lock = File::create(folder.join("lock"))?;
    if lock.try_lock().is_err() {
        progress(Event::Waiting);
        lock.lock()?;
    }
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "partial") {
            fs::remove_file(path)?;
        }
    }
    Ok(lock)
}

#[allow(unsafe_code, reason = "mapping is what lets a run start at once")]
pub(crate) fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: both caches replace a file by renaming and never write into it, so the mapped bytes do not change.
    unsafe { Mmap::map(&File::open(path)?) }
}
