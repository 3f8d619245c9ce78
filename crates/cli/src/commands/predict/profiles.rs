//! Where chains get their profiles and other tracks.

use std::path::Path;

use anyhow::{Result, bail};
use betaturn_methods::{Method, Tracks};
use betaturn_profile::psiblast::Search;
use rayon::prelude::*;

use crate::{input::Input, options::TrackOptions, progress::note, search};

pub struct Profiles {
    method: Method,
    tracks: Tracks,
    search: Option<Search>,
}

impl Profiles {
    pub fn open(method: Method, options: &TrackOptions, database: Option<&Path>) -> Result<Self> {
        options.note_unused(&[method]);
        if database.is_some() && !method.needs_pssm() {
            note(format_args!(
                "note: {method} reads only the sequence, so --db is not searched; it is for `--model hsvmlr`"
            ));
        }
        let search = database.filter(|_| method.needs_pssm()).map(search::open).transpose()?;
        Ok(Self { method, tracks: Tracks::open(&options.paths())?, search })
    }

    /// Gives each chain its tracks. After a search, says of each whether it had hits.
    pub fn fill(&self, batch: &mut [Input]) -> Result<Vec<bool>> {
        let filled: Vec<_> = batch.par_iter_mut().map(|input| self.tracks.fill(&mut input.chain)).collect();
        filled.into_iter().collect::<Result<(), _>>()?;
        if let Some(database) = &self.search {
            return search::fill(database, batch.iter_mut().map(|input| &mut input.chain).collect());
        }
        if let Some(input) = batch.iter().find(|input| self.method.needs_pssm() && input.chain.pssm.is_none()) {
            bail!("{} needs a profile of `{}`; give --pssm or --db, or use `--model esm`", self.method, input.chain.id);
        }
        Ok(Vec::new())
    }
}
