//! One hairpin, written in the many ways that real files are.

use betaturn_chain::{Letter, Turn, TurnType};
use betaturn_structure::{Chain, Structure, with_b_factors};

use crate::{HAIRPIN, atoms, hairpin_cif};

fn chains(text: &str) -> Vec<Chain> {
    Structure::parse(text, "x").unwrap_or_else(|error| panic!("{error}\n{text}")).chains
}

/// The hairpin with `edit` applied to each atom, which it gets with its residue's number.
fn edited(edit: impl Fn(&str, i32) -> String) -> String {
    atoms().map(|line| edit(line, line[22..26].trim().parse().unwrap()) + "\n").collect()
}

fn overwrite(line: &str, column: usize, text: &str) -> String {
    format!("{}{text}{}", &line[..column], &line[column + text.len()..])
}

fn moved(line: &str) -> String {
    overwrite(line, 30, &format!("{:8.3}", line[30..38].trim().parse::<f32>().unwrap() + 50.0))
}

#[test]
fn every_dialect_gives_the_hairpin() {
    let water = "HETATM   99  O   HOH A 101      30.000  30.000  30.000  1.00 20.00           O\n";
    let free_glycine =
        edited(|line, number| if number == 6 { overwrite(&moved(line), 0, "HETATM") } else { String::new() });
    let minor = |line: &str| overwrite(&overwrite(&moved(line), 16, "BASP"), 54, "  0.30");
    let dialects = [
        HAIRPIN.replace('\n', "\r\n"),
        HAIRPIN.replace('\n', "\r"),
        format!("My structure\n\n{HAIRPIN}"),
        hairpin_cif("AAA"),
        edited(|line, _| line[..54].into()),
        edited(|line, _| overwrite(line, 20, "  ")),
        edited(|line, _| overwrite(line, 20, "Xy")),
        edited(|line, number| overwrite(line, 22, &format!("{:4}", number - 5))),
        edited(|line, number| overwrite(line, 22, &format!("   7{}", char::from(b'@' + number as u8)))),
        edited(
            |line, number| {
                if number == 5 { format!("{}\n{}", minor(line), overwrite(line, 16, "C")) } else { line.into() }
            },
        ),
        edited(
            |line, number| if number == 3 { overwrite(&overwrite(line, 0, "HETATM"), 17, "PTR") } else { line.into() },
        ),
        format!("MODRES 1ABC ZZZ A    7  LYS\n{}", HAIRPIN.replace("LYS", "ZZZ")),
        HAIRPIN.replace("LYS A", "LYSHA").replace("GLU", "GLH").replace("O   THR A  10", "OT1 THR A  10"),
        format!("MODEL 1\n{}ENDMDL\nMODEL 2\n{}ENDMDL\n", edited(|line, _| line.into()), edited(|line, _| moved(line))),
        format!("{}TER\n{}{water}", edited(|line, _| line.into()), free_glycine.replace("A   6", "A 100")),
    ];
    for text in dialects {
        let [Chain { annotation, .. }] = &chains(&text)[..] else { panic!("not one chain in\n{text}") };
        let found = (&annotation.sequence[..], &Letter::spell(&annotation.secondary)[..], annotation.turns.as_deref());
        assert_eq!(
            found,
            ("TVYVNGKEYT", "CEEECCEEEC", Some(&[Turn(2, TurnType::IV), Turn(3, TurnType::IPrime)][..])),
            "{text}"
        );
    }
}

#[test]
fn no_turn_spans_a_break_and_left_out_residues_are_named() {
    let gapped = edited(|line, number| if number == 6 && line.contains(" O ") { String::new() } else { line.into() });
    let trace = edited(|line, _| if line.contains(" CA ") { overwrite(&moved(line), 21, "B") } else { String::new() });
    let Structure { chains, omissions } = Structure::parse(&(gapped + &trace), "x").unwrap();
    assert_eq!(
        (chains.len(), &chains[0].annotation.breaks[..], chains[0].annotation.turn.contains(&true)),
        (1, &[5][..], false)
    );
    assert_eq!(
        Vec::from_iter(omissions.iter().map(|left| (left.residues, left.is_whole_chain))),
        [(1, false), (10, true)]
    );
    assert!(Structure::parse(&trace, "x").unwrap_err().to_string().contains("chain `B`"));
}

#[test]
fn chains_that_share_their_numbers_stay_whole() {
    let twice = edited(|line, _| line.into()) + &edited(|line, _| moved(line));
    let chain = &chains(&twice)[0];
    assert_eq!((chain.residues.len(), &chain.annotation.breaks[..]), (20, &[10][..]));
    let values = Vec::from_iter((0..20).map(|index| index as f32 / 100.0));
    assert!(with_b_factors(&twice, &[(chain, &values)]).unwrap().lines().last().unwrap().contains("1.00  0.19"));
}

#[test]
fn only_predicted_structures_have_plddt() {
    let confident = edited(|line, number| overwrite(line, 60, &format!("{:6.2}", 80.0 + f64::from(number))));
    let plddt = |text: &str| chains(text)[0].residues[0].plddt;
    assert_eq!(plddt(&confident), Some(81.0));
    assert_eq!(plddt(&(hairpin_cif("A") + "_ma_qa_metric.name pLDDT\n")), Some(20.0));
    assert_eq!(plddt(&format!("EXPDTA    X-RAY DIFFRACTION\n{confident}")), None);
    assert_eq!(plddt(HAIRPIN), None);
}

#[test]
fn a_copy_differs_only_in_its_b_factors() {
    let short = edited(|line, _| line[..54].into());
    for (text, expected) in [
        (HAIRPIN.to_owned(), HAIRPIN.replace(" 20.00 ", "  0.25 ")),
        (hairpin_cif("A"), hairpin_cif("A").replace(" 20.0\n", " 0.250\n")),
        (short.clone(), short.replace('\n', "        0.25\n")),
    ] {
        assert_eq!(with_b_factors(&text, &[(&chains(&text)[0], &[0.25; 10])]).unwrap(), expected);
    }
}

#[test]
fn damage_is_refused_by_line() {
    let cif = hairpin_cif("A");
    let heap = atoms().collect::<Vec<_>>().join("\n") + "\n";
    for (text, message) in [
        (&HAIRPIN[..HAIRPIN.len() - 45], "line 41: the atom record is cut short"),
        (&cif[..cif.len() - 6], "line 94: a row has 8 of its 9 values"),
        (&HAIRPIN.replacen("1.458", "1,458", 1), "line 3: `1,458"),
        (">fasta\nATOM 1\n", "found no atoms"),
        (&heap.repeat(400), "one spot"),
    ] {
        let error = Structure::parse(text, "x").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
