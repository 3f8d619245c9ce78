//! β-turns and their types, by PROMOTIF's rule (Hutchinson and Thornton 1996).

use betaturn_chain::{Secondary, Turn, TurnType};

use crate::structure::Site;

/// Under 7.0 Å once rounded to one decimal.
const LONGEST_SPAN: f32 = 6.95;

/// φ and ψ of the two middle residues, in the order in which the types are tried.
const TYPES: [(TurnType, [f32; 4]); 8] = [
    (TurnType::I, [-60.0, -30.0, -90.0, 0.0]),
    (TurnType::IPrime, [60.0, 30.0, 90.0, 0.0]),
    (TurnType::II, [-60.0, 120.0, 80.0, 0.0]),
    (TurnType::IIPrime, [60.0, -120.0, -80.0, 0.0]),
    (TurnType::VIa1, [-60.0, 120.0, -90.0, 0.0]),
    (TurnType::VIa2, [-120.0, 120.0, -60.0, 0.0]),
    (TurnType::VIII, [-60.0, -30.0, -120.0, 120.0]),
    (TurnType::VIb, [-135.0, 135.0, -75.0, 160.0]),
];

/// The turns of one chain.
pub(crate) fn turns(sites: &[Site<'_>]) -> Vec<Turn> {
    let is_turn = |four: &[Site<'_>]| {
        four[1..].iter().all(|site| site.is_linked)
            && four[0].alpha.distance(four[3].alpha) < LONGEST_SPAN
            && four[1..3].iter().all(|site| site.secondary() != Secondary::Helix)
            && four.iter().any(|site| site.state != b'E')
    };
    let found = sites.windows(Turn::LENGTH).enumerate().filter(|(_, four)| is_turn(four));
    found.map(|(start, four)| Turn(start, kind(&four[1], &four[2]).unwrap_or(TurnType::IV))).collect()
}

fn kind(second: &Site<'_>, third: &Site<'_>) -> Option<TurnType> {
    let angles = [second.residue.phi?, second.residue.psi?, third.residue.phi?, third.residue.psi?];
    let errors = |ideal: [f32; 4]| -> [f32; 4] {
        std::array::from_fn(|at| ((angles[at] - ideal[at] + 180.0).rem_euclid(360.0) - 180.0).abs())
    };
    let mut rows = TYPES.into_iter().map(|(kind, ideal)| (kind, errors(ideal)));
    let (kind, errors) = rows.find(|(_, errors)| errors.iter().all(|&error| error <= 40.0))?;
    let needs_cis_proline = matches!(kind, TurnType::VIa1 | TurnType::VIa2 | TurnType::VIb);
    let stands = errors.iter().filter(|&&error| error >= 30.0).count() <= 1
        && (!needs_cis_proline || third.letter == b'P' && third.is_cis);
    stands.then_some(kind)
}
