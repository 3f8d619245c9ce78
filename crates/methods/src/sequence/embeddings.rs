//! Embeddings of training chains, kept on disk so that a run resumes and heads are cheap to try.
//!
//! Each layer has a folder of shards, written whole or not at all. A shard is a line of sequences, padded to an even
//! length, and then their rows in half precision.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use betaturn_esm::Encoder;
use betaturn_files::AtomicFile;
use half::{f16, slice::HalfFloatSliceExt};
use memmap2::Mmap;
use ndarray::{Array2, ArrayView2, s};

/// The residues in a shard: the most work that an interruption loses.
const SHARD_RESIDUES: usize = 12_000;

/// The cached embeddings of one encoder.
pub(crate) struct Embeddings {
    layers: Vec<Shelf>,
    width: usize,
}

/// One layer's shards.
struct Shelf {
    folder: PathBuf,
    shards: Vec<Mmap>,
    /// Each sequence's shard, and its bytes there.
    places: HashMap<String, (usize, Range<usize>)>,
}

impl Embeddings {
    /// Computes what the cache lacks of `sequences`, and calls `progress(done, total)` in residues.
    pub fn gather(
        encoder: &Encoder,
        layers: &[usize],
        sequences: &[&str],
        progress: &dyn Fn(usize, usize),
    ) -> io::Result<Self> {
        let width = encoder.width();
        let shelves = layers.iter().map(|layer| {
            Shelf::open(betaturn_files::cache_folder(&format!("embeddings/{}/layer{layer}", encoder.key()))?, width)
        });
        let mut shelves = shelves.collect::<io::Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        let is_cached = |sequence: &str| shelves.iter().all(|shelf| shelf.places.contains_key(sequence));
        let missing: Vec<_> =
            sequences.iter().copied().filter(|&sequence| !is_cached(sequence) && seen.insert(sequence)).collect();
        let total = missing.iter().map(|sequence| sequence.len()).sum();
        let (mut first, mut done, mut saved) = (0, 0, 0);
        for (index, sequence) in missing.iter().enumerate() {
            done += sequence.len();
            if done - saved >= SHARD_RESIDUES || done == total {
                progress(saved, total);
                let batch = &missing[first..=index];
                let embeddings = encoder.embed(batch, layers);
                for (slot, shelf) in shelves.iter_mut().enumerate() {
                    let rows = embeddings.iter().map(|chain| chain.slice(s![.., slot * width..(slot + 1) * width]));
                    shelf.write(batch, rows, width)?;
                }
                (first, saved) = (index + 1, done);
            }
        }
        Ok(Self { layers: shelves, width })
    }

    /// The rows of a gathered sequence, with its layers side by side.
    pub fn rows(&self, sequence: &str) -> Array2<f32> {
        let mut rows = Array2::zeros((sequence.len(), self.layers.len() * self.width));
        for (slot, shelf) in self.layers.iter().enumerate() {
            let (shard, bytes) = &shelf.places[sequence];
            let values: &[f16] = bytemuck::cast_slice(&shelf.shards[*shard][bytes.clone()]);
            for (row, stored) in rows.outer_iter_mut().zip(values.chunks_exact(self.width)) {
                let row = row.into_slice().expect("rows are contiguous");
                stored.convert_to_f32_slice(&mut row[slot * self.width..][..self.width]);
            }
        }
        rows
    }
}

impl Shelf {
    fn open(folder: PathBuf, width: usize) -> io::Result<Self> {
        let mut shelf = Self { folder, shards: Vec::new(), places: HashMap::new() };
        for entry in fs::read_dir(&shelf.folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "shard") {
                shelf.add(&path, width)?;
            }
        }
        Ok(shelf)
    }

    /// Indexes a shard, unless its size shows damage; its chains are then embedded again.
    #[allow(unsafe_code, reason = "the embeddings of a large data set need not fit in memory")]
    fn add(&mut self, path: &Path, width: usize) -> io::Result<()> {
        // SAFETY: shards appear by renaming and are never written into, so the mapped bytes do not change.
        let shard = unsafe { Mmap::map(&File::open(path)?) }?;
        let header = String::from_utf8_lossy(shard.split(|&byte| byte == b'\n').next().unwrap_or_default());
        let mut end = header.len() + 1;
        let places = header.split_whitespace().map(|sequence| {
            let start = end;
            end += sequence.len() * width * size_of::<f16>();
            (sequence.to_owned(), (self.shards.len(), start..end))
        });
        let places: Vec<_> = places.collect();
        if end == shard.len() {
            self.places.extend(places);
            self.shards.push(shard);
        }
        Ok(())
    }

    fn write<'a>(
        &mut self,
        sequences: &[&str],
        chains: impl Iterator<Item = ArrayView2<'a, f32>>,
        width: usize,
    ) -> io::Result<()> {
        let (header, mut hasher) = (sequences.join(" "), DefaultHasher::new());
        header.hash(&mut hasher);
        let path = self.folder.join(format!("{:016x}.shard", hasher.finish()));
        let mut file = AtomicFile::create(&path)?;
        writeln!(file, "{header}{}", if header.len() % 2 == 0 { " " } else { "" })?;
        let mut halves = vec![f16::ZERO; width];
        for chain in chains {
            for row in chain.outer_iter() {
                halves.convert_from_f32_slice(row.as_slice().expect("rows are contiguous"));
                file.write_all(bytemuck::cast_slice(&halves))?;
            }
        }
        file.commit()?;
        self.add(&path, width)
    }
}
