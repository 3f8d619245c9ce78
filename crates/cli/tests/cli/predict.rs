//! `betaturn predict`

use crate::support::{CRAMBIN, PROTEIN_G, Scratch, floats};

const FAST: &str = "predict in.fasta --model fast";

fn scratch_with(fasta: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.fasta", fasta);
    scratch
}

#[test]
fn the_table_has_a_row_a_residue_and_finds_a_known_turn() {
    let table = scratch_with(format!(">g protein G\n{PROTEIN_G}\n")).run(FAST);
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows[0][..5], ["id", "position", "residue", "probability", "turn"]);
    assert_eq!(rows.len(), 1 + PROTEIN_G.len());
    // Asp 47 lies in the second hairpin's turn, and Glu 27 in the helix.
    assert_eq!([rows[47][1], rows[47][2], rows[47][4], rows[27][4], rows[27][6]], ["47", "D", "t", "n", "H"]);
}

#[test]
fn a_sequence_gives_one_result_however_it_is_typed_and_whatever_is_beside_it() {
    let predict = |fasta: String, options: &str| {
        let chains = scratch_with(fasta).lines(&format!("{FAST} --format jsonl {options}"));
        chains.last().unwrap()["probability"].clone()
    };
    let clean = predict(format!(">g\n{PROTEIN_G}\n"), "");
    let (start, rest) = PROTEIN_G.split_at(30);
    for fasta in [
        PROTEIN_G.to_owned(),
        format!("\u{feff}>g\r\n\r\n{}*\r\n", PROTEIN_G.to_lowercase()),
        format!("        1 {start}\n       31 {rest}\n"),
        format!(">long\n{}\n>odd\nMUXBZOJK\n>short\nYNGK\n>g\n{PROTEIN_G}", CRAMBIN.repeat(60)),
    ] {
        assert_eq!(predict(fasta, "--threads 3"), clean);
    }
}

#[test]
fn bad_sequences_are_refused_with_their_place() {
    for (fasta, message) in [
        (format!(">a\n{PROTEIN_G}\n>a\n{CRAMBIN}\n"), "line 3"),
        (format!(">dna\n{}\n", "ATGGCGTACGTTAGC".repeat(6)), "nucleotide"),
        (format!(">huge\n{}\n", PROTEIN_G.repeat(2000)), "100"),
        (String::new(), "in.fasta"),
    ] {
        let found = scratch_with(fasta).fail(FAST, 1);
        assert!(found.contains("in.fasta") && found.contains(message), "{found}");
    }
}

#[test]
fn ids_stay_text_in_every_format() {
    let id = "=HYPERLINK(\"x\");</script>%/..";
    let scratch = scratch_with(format!(">{id}\n{PROTEIN_G}\n>second\n{CRAMBIN}\n"));
    assert!(scratch.run(FAST).lines().nth(1).unwrap().starts_with("'=HYPERLINK"));
    assert_eq!(scratch.lines(&format!("{FAST} --format jsonl"))[0]["id"], id);
    scratch.run(&format!("{FAST} --format gff3 -o turns.gff3 --report page.html"));
    assert!(!scratch.read("page.html").contains(";</script>%"));
    assert!(
        scratch
            .read("turns.gff3")
            .contains("%3DHYPERLINK%28%22x%22%29%3B%3C%2Fscript%3E%25%2F..\tbetaturn\tbeta_turn\t")
    );
    assert!(
        scratch
            .outside("gt gff3validator -typecheck so turns.gff3")
            .is_none_or(|verdict| verdict.contains("is valid GFF3"))
    );
}

#[test]
fn tracks_line_up_and_have_no_colour_in_a_pipe() {
    let tracks = scratch_with(format!(">g\n{PROTEIN_G}\n")).run(&format!("{FAST} --format tracks"));
    let track = |name: &str| &tracks.lines().find(|line| line.starts_with(name)).unwrap()[12..];
    assert_eq!((track("sequence"), track("turn").len(), &track("turn")[46..48]), (PROTEIN_G, PROTEIN_G.len(), "tt"));
    assert!(!tracks.contains('\x1b'));
}

#[test]
fn a_threshold_moves_the_calls() {
    let scratch = scratch_with(PROTEIN_G);
    let chain = &scratch.lines(&format!("{FAST} --format jsonl --threshold 0.7"))[0];
    let calls =
        String::from_iter(floats(&chain["probability"]).into_iter().map(|value| if value >= 0.7 { 't' } else { 'n' }));
    assert_eq!(chain["turn"], calls);
}

#[test]
fn hsvmlr_needs_only_a_profile_that_matches() {
    let scratch = scratch_with(format!(">1cbn\n{CRAMBIN}\n"));
    let command = "predict in.fasta --model hsvmlr --format jsonl";
    let from_folder = scratch.run(&format!("{command} --pssm fixtures/bt426/pssm"));
    assert_eq!(scratch.run("predict fixtures/bt426/pssm/1cbn.pssm.gz --model hsvmlr --format jsonl"), from_folder);
    scratch.write("own.ss", format!(">1cbn\n{}\n", "H".repeat(CRAMBIN.len())));
    let turns = |output: &str| {
        serde_json::from_str::<serde_json::Value>(output).unwrap()["turn"].as_str().unwrap().matches('t').count()
    };
    assert!(turns(&scratch.run(&format!("{command} --pssm fixtures/bt426/pssm --ss own.ss"))) < turns(&from_folder));
    assert!(scratch.fail(command, 1).contains("give --pssm or --db"));
    assert!(scratch.fail(&format!("{command} --pssm fixtures/bt426/pssm/1ajj.pssm.gz"), 1).contains("position 1"));
}

#[test]
fn a_search_without_a_hit_says_so() {
    let scratch = scratch_with(format!(">-x;rm\n{CRAMBIN}\n>alone\n{PROTEIN_G}\n"));
    scratch.write("db.fasta", format!(">a\n{CRAMBIN}\n>b\n{}\n", CRAMBIN.replace('S', "A")));
    if scratch.outside("makeblastdb -dbtype prot -in db.fasta").is_some() {
        let chains = scratch.lines("predict in.fasta --model hsvmlr --db db.fasta --format jsonl");
        assert_eq!([&chains[0]["profile"], &chains[1]["profile"]], ["psiblast", "blosum62"]);
    }
}

#[test]
fn without_a_network_the_default_model_names_the_fast_one() {
    let scratch = scratch_with(PROTEIN_G);
    let mut command = scratch.command("predict in.fasta -o out.tsv");
    command
        .env("BETATURN_CACHE", scratch.path("cache"))
        .env("HF_HUB_CACHE", scratch.path("cache"))
        .env("HF_HUB_OFFLINE", "1");
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), scratch.path("out.tsv").exists()), (Some(4), false));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--model fast"));
}

#[test]
#[ignore = "downloads ESM-2 150M"]
fn a_language_models_result_depends_on_neither_neighbours_nor_threads() {
    let scratch = scratch_with(format!(">long\n{}\n>short\nYNGK\n>g\n{PROTEIN_G}\n", CRAMBIN.repeat(24)));
    scratch.write("g.fasta", PROTEIN_G);
    let together = scratch.lines("predict in.fasta --model esm-small --format jsonl --threads 3");
    assert_eq!(together[2], scratch.lines("predict g.fasta --model esm-small --format jsonl --threads 1")[0]);
}
