//! Against the real BLAST+, on a database that the test makes.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use betaturn_chain::amino_acid_index;
use betaturn_profile::{psiblast::Search, pssm::blosum62, read_pssm};

use crate::{
    assert_refused,
    samples::{correlation, first_sequence, shared},
};

const UBIQUITIN: &str = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";

fn blast(program: &str, folder: &Path, arguments: &str) -> bool {
    let output = Command::new(program)
        .args(arguments.split(' '))
        .env("BLAST_USAGE_REPORT", "false")
        .current_dir(folder)
        .output();
    let Ok(output) = output else {
        eprintln!("skipped: {program} is absent");
        return false;
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    true
}

/// Relatives of ubiquitin that all have `residue` in place of its glutamine 2.
fn make_database(root: &Path, residue: &str) -> bool {
    let relative =
        |(index, (from, to))| format!(">{index}\n{}\n", UBIQUITIN.replacen('Q', residue, 1).replace(from, to));
    let swaps = [("K", "R"), ("L", "M"), ("E", "D"), ("T", "S"), ("I", "V"), ("D", "N")];
    fs::write(root.join("db.fasta"), swaps.into_iter().enumerate().map(relative).collect::<String>()).unwrap();
    let made = blast("makeblastdb", root, "-dbtype prot -in db.fasta -out db");
    // makeblastdb cannot write under a name with a space, but psiblast must read from one.
    fs::create_dir_all(root.join("my data")).unwrap();
    for file in fs::read_dir(root).unwrap().flatten().filter(|file| file.path().is_file()) {
        fs::rename(file.path(), root.join("my data").join(file.file_name())).unwrap();
    }
    made
}

#[test]
fn searches_converge_miss_and_are_cached() {
    let root = tempfile::tempdir().unwrap();
    if !make_database(root.path(), "W") {
        return;
    }
    let (database, cache) = (root.path().join("my data/db"), root.path().join("cache"));
    let search = Search::new(&database, &cache).unwrap();
    let calls = AtomicUsize::new(0);
    let sequences = [UBIQUITIN, "CCWWHHCCWWHH", "XXXX", UBIQUITIN];
    let found = search.profiles(&sequences, || _ = calls.fetch_add(1, Ordering::Relaxed)).unwrap();
    assert_eq!(calls.into_inner(), 4);
    assert_eq!(found.iter().map(|found| found.has_hits).collect::<Vec<_>>(), [true, false, false, true]);
    assert_eq!(found[1].pssm, blosum62(sequences[1]));
    let tryptophan = amino_acid_index(b'W').unwrap();
    assert!(found[0].pssm[1][tryptophan] > 3);

    // Only the cache can answer once the database is gone.
    fs::remove_dir_all(root.path().join("my data")).unwrap();
    assert_eq!(search.profiles(&sequences, || ()).unwrap(), found);
    assert_refused(search.profile("MKVLDEW"), "psiblast failed");
    assert_refused(Search::new(&database, &cache), "no protein BLAST database");

    // A new database of the same name and size is searched afresh.
    make_database(root.path(), "Q");
    assert!(Search::new(&database, &cache).unwrap().profile(UBIQUITIN).unwrap().pssm[1][tryptophan] < 0);
}

#[test]
fn an_alignment_gives_nearly_the_profile_that_psiblast_builds_from_it() {
    let Some(samples) = shared("samples/hhsuite") else { return };
    let root = tempfile::tempdir().unwrap();
    for name in ["query.a3m", "3e7u_hhb-cov60.a3m"] {
        let path = samples.join(name);
        let sequence = first_sequence(&path);
        let aligned = |(index, line): (usize, &str)| match line.starts_with('>') {
            true => format!(">s{index}\n"),
            false => line.replace(char::is_lowercase, "") + "\n",
        };
        let alignment: String = fs::read_to_string(&path).unwrap().lines().enumerate().map(aligned).collect();
        fs::write(root.path().join("msa"), alignment).unwrap();
        fs::write(root.path().join("subject"), format!(">s\n{sequence}\n")).unwrap();
        if !blast("psiblast", root.path(), "-in_msa msa -subject subject -out_ascii_pssm pssm") {
            return;
        }
        let (ours, theirs) =
            (read_pssm(&path, &sequence).unwrap(), read_pssm(&root.path().join("pssm"), &sequence).unwrap());
        let pairs = ours.as_flattened().iter().zip(theirs.as_flattened());
        let distance = pairs.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (20 * ours.len()) as f64;
        let r = correlation(&ours, &theirs);
        println!("{name}: r = {r:.3}, mean absolute difference {distance:.2}");
        assert!(r > 0.85 && distance < 1.1);
    }
}
