//! Where checkpoints come from: the Hugging Face hub or a folder.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use crate::{Error, hub};

pub(crate) const CONFIG_FILE: &str = "config.json";
pub(crate) const WEIGHTS_FILE: &str = "model.safetensors";

/// A published size of ESM-2, named after its number of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Checkpoint {
    /// 8 million parameters.
    T6,
    /// 35 million parameters.
    T12,
    /// 150 million parameters.
    T30,
    /// 650 million parameters.
    T33,
}

impl Checkpoint {
    /// Every checkpoint, smallest first.
    pub const ALL: [Self; 4] = [Self::T6, Self::T12, Self::T30, Self::T33];

    /// The number of layers.
    pub fn layers(self) -> usize {
        [6, 12, 30, 33][self as usize]
    }

    /// The values in one layer's embedding of a residue.
    pub fn width(self) -> usize {
        [320, 480, 640, 1280][self as usize]
    }

    /// The number of parameters, as in the name: `650M`.
    pub fn size(self) -> &'static str {
        ["8M", "35M", "150M", "650M"][self as usize]
    }

    /// The name on the hub, after `facebook/`.
    pub fn name(self) -> String {
        format!("esm2_t{}_{}_UR50D", self.layers(), self.size())
    }
}

/// Where a model's weights are.
#[derive(Clone, Debug)]
pub enum Source {
    /// On the Hugging Face hub, or already in its cache.
    Hub(Checkpoint),
    /// In a folder with `config.json` and `model.safetensors`.
    Folder(PathBuf),
}

/// The slow steps of a model's first load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields count what the variants name")]
pub enum Event {
    /// Another process is preparing weights.
    Waiting,
    /// Bytes of the weights downloaded.
    Downloading { done: usize, total: usize },
    /// Tensors converted.
    Converting { done: usize, total: usize },
}

impl Source {
    /// A name for these weights that changes when they do.
    pub(crate) fn key(&self) -> Result<String, Error> {
        let folder = match self {
            Self::Hub(checkpoint) => return Ok(checkpoint.name()),
            Self::Folder(folder) => folder,
        };
        let mut hasher = DefaultHasher::new();
        for path in [folder.join(CONFIG_FILE), folder.join(WEIGHTS_FILE)] {
            let identity =
                fs::metadata(&path).and_then(|file| Ok((fs::canonicalize(&path)?, file.len(), file.modified()?)));
            identity.map_err(Error::file(&path))?.hash(&mut hasher);
        }
        Ok(format!("folder-{:016x}", hasher.finish()))
    }

    /// The path of one of the checkpoint's files, downloaded if need be.
    pub(crate) fn fetch(&self, file: &str, progress: &dyn Fn(Event)) -> Result<PathBuf, Error> {
        match self {
            Self::Hub(checkpoint) => hub::fetch(&checkpoint.name(), file, progress).map_err(|error| Error::Download {
                repository: format!("{}/{}", hub::OWNER, checkpoint.name()),
                reason: error.to_string(),
            }),
            Self::Folder(folder) => Ok(folder.join(file)),
        }
    }
}
