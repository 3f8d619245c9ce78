//! `--db`: profiles from the user's psiblast.

use std::{
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::Result;
use betaturn_methods::{Chain, Step};
use betaturn_profile::psiblast::Search;

use crate::progress::{self, note};

pub fn open(database: &Path) -> Result<Search> {
    Ok(Search::new(database, &betaturn_files::cache_folder("psiblast")?)?)
}

/// Gives each chain a profile, and says of each whether it had hits.
pub fn fill(search: &Search, chains: Vec<&mut Chain>) -> Result<Vec<bool>> {
    let (sequences, done) = (Vec::from_iter(chains.iter().map(|chain| chain.sequence.as_str())), AtomicUsize::new(1));
    let report = || progress::show(Step::new("Searching", done.fetch_add(1, Ordering::Relaxed), sequences.len()));
    let found = search.profiles(&sequences, report)?;
    let mut hits = Vec::new();
    for (chain, found) in chains.into_iter().zip(found) {
        if !found.has_hits {
            note(format_args!("note: `{}` has no hit in the database, so its profile is BLOSUM62's rows", chain.id));
        }
        chain.pssm = Some(found.pssm);
        hits.push(found.has_hits);
    }
    Ok(hits)
}

/// What an output calls the source of a profile.
pub fn source(has_hits: bool) -> &'static str {
    if has_hits { "psiblast" } else { "blosum62" }
}
