//! Other programs' real files, which are not part of the repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use betaturn_chain::{Annotation, Letter, Secondary, Shape};
use betaturn_profile::{Source, Track, fasta::Reader, pssm::Row, read_profiles, read_pssm, read_secondary};

pub fn shared(path: &str) -> Option<PathBuf> {
    let path = Path::new("../../../shared").join(path);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

pub fn first_sequence(path: &Path) -> String {
    Reader::new(betaturn_files::open(path).unwrap(), "").next().unwrap().unwrap().sequence
}

/// Pearson's r between all the scores of two profiles.
pub fn correlation(a: &[Row], b: &[Row]) -> f64 {
    let centred = |rows: &[Row]| {
        let scores = rows.as_flattened().iter().map(|&score| f64::from(score));
        let mean = scores.clone().sum::<f64>() / scores.len() as f64;
        scores.map(|score| score - mean).collect::<Vec<_>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

fn files(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
fn each_psiblast_file_matches_a_split_on_spaces() {
    let Some(folder) = shared("samples/pssm") else { return };
    for path in files(folder) {
        let text = fs::read_to_string(&path).unwrap();
        let rows = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()).filter(|row| row.len() == 44);
        let (sequence, pssm): (String, Vec<Row>) =
            rows.map(|row| (row[1], std::array::from_fn(|index| row[2 + index].parse::<i8>().unwrap()))).unzip();
        let profile = read_profiles(&path, "a").unwrap().remove(0);
        assert_eq!((profile.sequence, profile.pssm), (sequence, pssm), "{}", path.display());
    }
}

#[test]
fn the_layouts_of_one_prediction_agree() {
    let Some(samples) = shared("samples") else { return };
    for name in ["psipred/example", "psipred/1CRN", "psipred/3e7u", "psipred/T0900", "s4pred/1qys"] {
        let ss2 = Secondary::parse(&fs::read_to_string(samples.join(format!("{name}.ss2"))).unwrap(), None).unwrap();
        let endings = if name.starts_with("s4pred") { &[".horiz", "_ss.fas", "_ss_conf.fas"][..] } else { &[".horiz"] };
        for ending in endings {
            let path = samples.join(format!("{name}{ending}"));
            assert_eq!(read_secondary(&path, &ss2[0].residues).unwrap(), ss2[0].values);
        }
    }
}

#[test]
fn each_table_gives_the_letters_of_its_column() {
    let Some(samples) = shared("samples") else { return };
    let column = |text: &str, index: usize| -> String {
        let rows = text.lines().filter(|line| line.trim_start().starts_with(|c: char| c.is_ascii_digit()));
        rows.map(|row| row.split([' ', ',']).filter(|field| !field.is_empty()).nth(index).unwrap()).collect()
    };
    let frag1d = ["frag1d/testseq.predfrag1d", "frag1d/web_seq2.predfrag1d"];
    for (name, index) in [("spider3/1a1xA.seq.spd33", 2), ("netsurfp/119L.A.csv", 19), (frag1d[0], 2), (frag1d[1], 2)] {
        let text = fs::read_to_string(samples.join(name)).unwrap();
        let found = Secondary::spell(&crate::track(&text, &column(&text, 1)).unwrap());
        assert_eq!(found, column(&text, index).replace('S', "E").replace('R', "C"));
        if frag1d.contains(&name) {
            assert_eq!(Shape::spell(&crate::track(&text, &column(&text, 1)).unwrap()), column(&text, 4));
        }
    }
}

#[test]
fn jpred_scores_what_its_data_set_says() {
    let (Some(scop), Some(sample)) = (shared("data/scop916"), shared("samples/jpred")) else { return };
    let jpred = Source::<Secondary>::open(&scop.join("jpred")).unwrap();
    let profiles = Source::<Row>::open(&scop.join("pssm")).unwrap();
    let (mut right, mut all) = (0, 0);
    for line in fs::read_to_string(scop.join("labels.jsonl")).unwrap().lines() {
        let chain: Annotation = serde_json::from_str(line).unwrap();
        let predicted = jpred.get(&chain.id, &chain.sequence).unwrap();
        right += predicted.iter().zip(&chain.secondary).filter(|(a, b)| a == b).count();
        all += profiles.get(&chain.id, &chain.sequence).unwrap().len();
    }
    assert_eq!((1000.0 * right as f64 / all as f64).round(), 803.0);

    let sequence = first_sequence(&sample.join("24699.fasta"));
    assert_eq!(read_pssm(&sample.join("24699.pssm"), &sequence).unwrap()[0][..4], [-4, -5, -5, -6]);
    assert_eq!(Secondary::spell(&read_secondary(&sample.join("24699.jnet"), &sequence).unwrap()[..5]), "CCCEE");
}

#[test]
fn hh_suite_profiles_resemble_their_twins() {
    let Some(samples) = shared("samples") else { return };
    for (sequence, a, b, least) in [
        ("spider3/1a1xA.seq", "hhsuite/1a1xA.hhm", "pssm/1a1xA.pssm", 0.85),
        ("hhsuite/query.seq", "hhsuite/query.hhm", "hhsuite/query.a3m", 0.85),
        // These two come from different searches.
        ("hhsuite/3e7u_hhb-cov60.a3m", "hhsuite/3e7u_hhb-cov60.a3m", "pssm/3e7u_narrow.pssm", 0.6),
    ] {
        let sequence = first_sequence(&samples.join(sequence));
        let r = correlation(
            &read_pssm(&samples.join(a), &sequence).unwrap(),
            &read_pssm(&samples.join(b), &sequence).unwrap(),
        );
        println!("{a} and {b}: r = {r:.3}");
        assert!(r > least);
    }
}
