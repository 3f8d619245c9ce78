//! Profiles from the user's `psiblast`: three rounds, in parallel, and cached.
//!
//! A sequence goes in through standard input under a fixed name, so no id reaches the program.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use betaturn_chain::amino_acid_index;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::{
    Error, Problem, Result,
    pssm::{Row, blosum62},
    read_pssm,
};

/// The settings that made the profiles of the embedded models.
const SETTINGS: &str = "-num_iterations 3 -inclusion_ethresh 0.001 -comp_based_stats 1 -max_target_seqs 2000";

/// What a search gave.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// One row a residue.
    pub pssm: Vec<Row>,
    /// Whether anything was hit. If not, the rows are BLOSUM62's.
    pub has_hits: bool,
}

/// A database to search, with the folder that keeps its results.
#[derive(Debug)]
pub struct Search {
    /// In quotes, since BLAST takes spaces to separate databases.
    database: OsString,
    cache: PathBuf,
}

impl Search {
    /// Checks that BLAST+ and the database exist. `database` is what `psiblast -db` takes.
    ///
    /// Results are kept in a folder under `cache` that changes with the database and the program's version.
    pub fn new(database: &Path, cache: &Path) -> Result<Self> {
        let mut quoted = OsString::from("\"");
        quoted.extend([database.as_os_str(), "\"".as_ref()]);
        let version = run("psiblast", |command| command.arg("-version"))?;
        let summary = run("blastdbcmd", |command| command.args(["-dbtype", "prot", "-info", "-db"]).arg(&quoted));
        let summary = summary.map_err(|error| match error.problem {
            Problem::Failed { message, .. } => Error::from(Problem::NoDatabase(message)).in_file(database),
            _ => error,
        })?;
        // The summary dates a database only to the minute, so the times of its volumes count too.
        let volumes = summary.lines().skip_while(|line| !line.starts_with("Volumes:")).skip(1);
        let modified = |volume: &str| fs::metadata(format!("{}.psq", volume.trim())).ok()?.modified().ok();
        let times: Vec<_> = volumes.map(modified).collect();
        let cache = cache.join(digest(&format!("{SETTINGS}{version}{summary}{times:?}")));
        fs::create_dir_all(&cache).map_err(|error| Error::from(error).in_file(&cache))?;
        Ok(Self { database: quoted, cache })
    }

    /// Searches with each distinct sequence on rayon's threads, and calls `progress` once for each of `sequences`.
    pub fn profiles(&self, sequences: &[&str], progress: impl Fn() + Sync) -> Result<Vec<Found>> {
        let distinct: Vec<&str> = sequences.iter().copied().collect::<HashSet<_>>().into_iter().collect();
        (distinct.len()..sequences.len()).for_each(|_| progress());
        let threads = (rayon::current_num_threads() / distinct.len().max(1)).max(1);
        let search = |sequence| self.search(sequence, threads).inspect(|_| progress()).map(|found| (sequence, found));
        let found: HashMap<&str, Found> =
            distinct.into_par_iter().with_max_len(1).map(search).collect::<Result<_>>()?;
        Ok(sequences.iter().map(|sequence| found[sequence].clone()).collect())
    }

    /// Searches with one sequence.
    pub fn profile(&self, sequence: &str) -> Result<Found> {
        self.search(sequence, 1)
    }

    fn search(&self, sequence: &str, threads: usize) -> Result<Found> {
        let no_hit = || Found { pssm: blosum62(sequence), has_hits: false };
        // BLAST refuses a query without a standard residue.
        if !sequence.bytes().any(|letter| amino_acid_index(letter).is_some()) {
            return Ok(no_hit());
        }
        let path = self.cache.join(digest(sequence)).with_extension("pssm");
        // An empty file records a search without a hit.
        let cached = || match fs::metadata(&path)?.len() {
            0 => Ok(no_hit()),
            _ => read_pssm(&path, sequence).map(|pssm| Found { pssm, has_hits: true }),
        };
        cached().or_else(|_| {
            let matrix = self.run_psiblast(sequence, threads)?;
            betaturn_files::write_atomically(&path, matrix).map_err(|error| Error::from(error).in_file(&path))?;
            cached()
        })
    }

    /// The text of the last matrix, whether or not the search converged early; empty if nothing was hit.
    fn run_psiblast(&self, sequence: &str, threads: usize) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let (query, matrix) = (scratch.path().join("query"), scratch.path().join("matrix"));
        fs::write(&query, format!(">query\n{sequence}\n"))?;
        let query = fs::File::open(query)?;
        run("psiblast", |command| {
            command.args(SETTINGS.split(' ')).args(["-outfmt", "6 evalue", "-num_threads", &threads.to_string()]);
            command.arg("-db").arg(&self.database).arg("-out_ascii_pssm").arg(&matrix).stdin(Stdio::from(query))
        })?;
        Ok(if matrix.exists() { betaturn_files::read_text(&matrix)? } else { String::new() })
    }
}

/// Runs a program of BLAST+ and returns what it printed.
fn run(program: &'static str, arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
    // BLAST+ otherwise reports each run to NCBI, and waits for that where there is no network.
    let output = arguments(Command::new(program).env("BLAST_USAGE_REPORT", "false")).output();
    let output = output.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Problem::NoProgram(program),
        _ => error.into(),
    })?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        let last_line = errors.trim().lines().last().map(str::to_owned);
        return Err(Problem::Failed { program, message: last_line.unwrap_or(output.status.to_string()) }.into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
