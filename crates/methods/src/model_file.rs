//! Model files: the line `betaturn model VERSION`, then the gzipped postcard encoding of a [`Model`].
//!
//! Postcard stores fields by their place. A change to any stored type therefore needs a new version, a migration from
//! the one before, and a file of the new version among the tests.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
};

use betaturn_files::{AtomicFile, MAX_FILE_BYTES};
use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};

use crate::{Error, Model, Result};

const SIGNATURE: &str = "betaturn model ";
const FORMAT_VERSION: u32 = 1;

impl Model {
    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::file(path))?;
        Self::read(BufReader::new(file)).map_err(|reason| Error::ModelFile { path: path.to_owned(), reason })
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let save = || {
            let mut file = AtomicFile::create(path)?;
            self.write(&mut file)?;
            file.commit()
        };
        save().map_err(Error::file(path))
    }

    /// Writes the bytes of a model file.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        writeln!(output, "{SIGNATURE}{FORMAT_VERSION}")?;
        let mut encoder = GzEncoder::new(output, Compression::default());
        encoder.write_all(&postcard::to_stdvec(self).map_err(io::Error::other)?)?;
        encoder.try_finish()
    }

    pub(crate) fn read(mut input: impl BufRead) -> Result<Self, String> {
        let mut line = Vec::new();
        input.by_ref().take(32).read_until(b'\n', &mut line).map_err(|error| error.to_string())?;
        let version = String::from_utf8_lossy(&line).trim_end().strip_prefix(SIGNATURE).map(str::parse::<u32>);
        match version {
            Some(Ok(FORMAT_VERSION)) => {}
            Some(Ok(version)) if version > FORMAT_VERSION => {
                return Err(format!(
                    "this model has format version {version}, and this betaturn reads up to {FORMAT_VERSION}; upgrade it"
                ));
            }
            _ => return Err("this is not a betaturn model; `betaturn train` makes one".into()),
        }
        let damaged = |cause: &dyn std::error::Error| {
            format!("the model is cut short or damaged ({cause}); copy or train it again")
        };
        let mut bytes = Vec::new();
        GzDecoder::new(input).take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
        postcard::from_bytes(&bytes).map_err(|error| damaged(&error))
    }
}
