//! Agreement with mkdssp and with published shape letters, on other people's files. Skipped where those are absent.

use std::path::{Path, PathBuf};

use betaturn_chain::Annotation;
use betaturn_files::read_text;
use betaturn_structure::{Structure, shape_of};
use serde_json::Value;

fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(folder);
    path.exists().then_some(path).or_else(|| {
        eprintln!("skipped: ../shared/{folder} is absent");
        None
    })
}

fn agreeing<T: PartialEq>(ours: &[T], theirs: &[T]) -> usize {
    ours.iter().zip(theirs).filter(|(ours, theirs)| ours == theirs).count()
}

#[test]
fn real_structures_agree_with_mkdssp() {
    let Some(folder) = shared("samples/structures") else { return };
    let [mut residues, mut turn, mut secondary, mut turns, mut typed] = [0; 5];
    for line in read_text(&folder.join("expected.jsonl")).unwrap().lines() {
        let (expected, keys): (Annotation, Value) =
            (serde_json::from_str(line).unwrap(), serde_json::from_str(line).unwrap());
        let structure = Structure::read(&folder.join(keys["file"].as_str().unwrap())).unwrap();
        let ours =
            structure.chains.into_iter().map(|chain| chain.annotation).find(|ours| ours.id == expected.id).unwrap();
        assert_eq!(
            (&ours.chain, &ours.sequence, &ours.breaks),
            (&expected.chain, &expected.sequence, &expected.breaks)
        );
        residues += expected.sequence.len();
        turn += agreeing(&ours.turn, &expected.turn);
        secondary += agreeing(&ours.secondary, &expected.secondary);
        for theirs in expected.turns.unwrap() {
            let same_place = ours.turns.iter().flatten().find(|ours| ours.0 == theirs.0);
            (turns, typed) =
                (turns + usize::from(same_place.is_some()), typed + usize::from(same_place == Some(&theirs)));
        }
    }
    eprintln!(
        "of {residues} residues, {turn} agree on turn and {secondary} on state; of {turns} turns, {typed} on type"
    );
    assert!(100 * turn >= 99 * residues && 1000 * secondary >= 995 * residues && 100 * typed >= 98 * turns);
}

#[test]
fn shape_letters_agree_on_chains_that_did_not_train_them() {
    let Some(folder) = shared("data/train7907") else { return };
    let [labels, angles] = ["labels.jsonl", "backbone.jsonl.gz"].map(|name| read_text(&folder.join(name)).unwrap());
    let (mut residues, mut right) = (0, 0);
    for (labels, angles) in labels.lines().zip(angles.lines()).step_by(10) {
        let (chain, angles): (Annotation, Value) =
            (serde_json::from_str(labels).unwrap(), serde_json::from_str(angles).unwrap());
        for (index, letter) in chain.sequence.bytes().enumerate() {
            if let Some((phi, psi)) = angles["phi"][index].as_f64().zip(angles["psi"][index].as_f64()) {
                residues += 1;
                right += usize::from(shape_of(letter, phi as f32, psi as f32) == chain.shape[index]);
            }
        }
    }
    eprintln!("of {residues} residues, {right} agree");
    assert!(100 * right >= 98 * residues);
}
