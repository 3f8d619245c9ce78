//! The models that ship inside the crate.

use std::path::Path;

use crate::{Error, Model, Result};

/// A model that needs no training. `models/README.md` has the commands that made each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Embedded {
    /// The most accurate. Its first use downloads ESM-2 650M.
    Esm,
    /// On ESM-2 150M: a quarter of the download and of the time.
    EsmSmall,
    /// From the sequence itself, with no download.
    Fast,
    /// H-SVM-LR, from a PSSM.
    Hsvmlr,
}

impl Embedded {
    /// Every embedded model.
    pub const ALL: [Self; 4] = [Self::Esm, Self::EsmSmall, Self::Fast, Self::Hsvmlr];

    /// The name that `--model` takes, which is also its method's.
    pub fn name(self) -> &'static str {
        ["esm", "esm-small", "fast", "hsvmlr"][self as usize]
    }

    /// The model of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name))
    }

    /// Unpacks the model.
    pub fn load(self) -> Result<Model> {
        let bytes: &[u8] = match self {
            Self::Esm => include_bytes!("../models/esm.model"),
            Self::EsmSmall => include_bytes!("../models/esm-small.model"),
            Self::Fast => include_bytes!("../models/fast.model"),
            Self::Hsvmlr => include_bytes!("../models/hsvmlr.model"),
        };
        Model::read(bytes).map_err(|reason| Error::ModelFile { path: self.name().into(), reason })
    }
}

impl Model {
    /// The embedded model that `name` names, or else the model file at that path.
    pub fn open(name: &Path) -> Result<Self> {
        match name.to_str().and_then(Embedded::named) {
            Some(embedded) => embedded.load(),
            None if name.exists() => Self::load(name),
            None => {
                let names = Embedded::ALL.map(Embedded::name).join(", ");
                let reason = format!("no such model; give one of {names}, or a file from `betaturn train`");
                Err(Error::ModelFile { path: name.to_owned(), reason })
            }
        }
    }
}
