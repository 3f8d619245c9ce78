//! Every measure that the two files allow.

use std::{collections::HashSet, fmt};

use anyhow::Result;
use betaturn_chain::{Annotation, Turn, TurnType};
use betaturn_eval::{Bootstrap, Calibration, Confusion, GroupedScores, Interval, Metrics};
use betaturn_report::Table;
use serde::Serialize;

use super::matching::Pair;

/// The shortest chain of each class of length.
const LENGTH_CLASSES: [usize; 6] = [1, 30, 60, 100, 200, 400];
const CALIBRATION_BINS: usize = 10;

/// A part is absent unless every chain has the data for it on both sides.
#[derive(Serialize)]
pub struct Scores {
    #[serde(flatten)]
    all: Residues,
    labelled_chains: usize,
    q3: Option<Interval>,
    turn_types: Vec<TypeScore>,
    calibration: Option<Calibration>,
    by_length: Vec<LengthClass>,
}

/// The measures over the residues of some chains.
#[derive(Serialize)]
struct Residues {
    chains: usize,
    residues: u64,
    confusion: Confusion,
    q_total: Interval,
    q_predicted: Interval,
    q_observed: Interval,
    mcc: Interval,
    auc: Option<Interval>,
}

/// The measures over every four residues with no break among them: is a turn of this type called exactly there?
#[derive(Serialize)]
struct TypeScore {
    r#type: &'static str,
    confusion: Confusion,
    mcc: Interval,
}

#[derive(Serialize)]
struct LengthClass {
    shortest: usize,
    longest: Option<usize>,
    #[serde(flatten)]
    scores: Residues,
}

impl Scores {
    pub fn new(pairs: &[Pair<'_>], labelled_chains: usize, bootstrap: &Bootstrap) -> Result<Self> {
        let both_have =
            |has: fn(&Annotation) -> bool| pairs.iter().all(|pair| has(pair.predicted) && has(pair.observed));
        let all = Residues::new(pairs, bootstrap)?;
        let q3 = both_have(|chain| !chain.secondary.is_empty()).then(|| q3(pairs, bootstrap)).transpose()?;
        let kinds = [None].into_iter().chain(TurnType::ALL.map(Some));
        let kinds = kinds.filter(|_| both_have(|chain| chain.turns.is_some()));
        let turn_types = kinds.map(|kind| TypeScore::new(kind, pairs, bootstrap)).collect::<Result<_>>()?;
        let calibration = all.auc.map(|_| {
            let probabilities = Vec::from_iter(pairs.iter().flat_map(|pair| &pair.predicted.probability).copied());
            let labels = Vec::from_iter(pairs.iter().flat_map(|pair| &pair.observed.turn).copied());
            Calibration::new(&probabilities, &labels, CALIBRATION_BINS)
        });
        let mut by_length = Vec::new();
        for (class, &shortest) in LENGTH_CLASSES.iter().enumerate() {
            let longest = LENGTH_CLASSES.get(class + 1).map(|next| next - 1);
            let fits =
                |pair: &&Pair<'_>| (shortest..=longest.unwrap_or(usize::MAX)).contains(&pair.observed.turn.len());
            let members = Vec::from_iter(pairs.iter().filter(fits).copied());
            if (1..pairs.len()).contains(&members.len()) {
                by_length.push(LengthClass { shortest, longest, scores: Residues::new(&members, bootstrap)? });
            }
        }
        Ok(Self { all, labelled_chains, q3, turn_types, calibration: calibration.transpose()?, by_length })
    }
}

impl Residues {
    fn new(pairs: &[Pair<'_>], bootstrap: &Bootstrap) -> Result<Self> {
        let has_scores = pairs.iter().all(|pair| !pair.predicted.probability.is_empty());
        let zeros = vec![0.0; pairs.iter().map(|pair| pair.observed.turn.len()).max().unwrap_or(0)];
        let grouped = GroupedScores::new(pairs.iter().map(|Pair { predicted, observed }| {
            let scores = if has_scores { &predicted.probability[..] } else { &zeros[..observed.turn.len()] };
            (scores, &predicted.turn[..], &observed.turn[..])
        }))?;
        let Metrics { q_total, q_predicted, q_observed, mcc, auc } = grouped.intervals(bootstrap)?;
        let (chains, confusion, auc) = (pairs.len(), grouped.confusion(), has_scores.then_some(auc));
        Ok(Self { chains, residues: confusion.total(), confusion, q_total, q_predicted, q_observed, mcc, auc })
    }

    /// One chain leaves nothing to resample, so it gets no interval.
    fn show(&self, interval: Interval) -> String {
        if self.chains > 1 { interval.to_string() } else { format!("{:.3}", interval.estimate) }
    }
}

/// The interval of a measure of the counts that are summed over the chains.
fn pooled(counts: &[Confusion], measure: fn(Confusion) -> f64, bootstrap: &Bootstrap) -> Result<Interval> {
    let resample =
        |copies: &[u32]| [measure(counts.iter().zip(copies).map(|(&counts, &copies)| counts * copies).sum())];
    Ok(bootstrap.intervals(counts.len(), resample)?[0])
}

fn q3(pairs: &[Pair<'_>], bootstrap: &Bootstrap) -> Result<Interval> {
    let agreement = |Pair { predicted, observed }: &Pair<'_>| {
        predicted.secondary.iter().zip(&observed.secondary).map(|(a, b)| (a == b, true)).collect()
    };
    pooled(&Vec::from_iter(pairs.iter().map(agreement)), Confusion::q_total, bootstrap)
}

impl TypeScore {
    /// `None` stands for a turn of any type.
    fn new(kind: Option<TurnType>, pairs: &[Pair<'_>], bootstrap: &Bootstrap) -> Result<Self> {
        let starts = |chain: &Annotation| -> HashSet<usize> {
            chain
                .turns
                .iter()
                .flatten()
                .filter(|turn| kind.is_none_or(|kind| kind == turn.1))
                .map(|turn| turn.0)
                .collect()
        };
        let count = |Pair { predicted, observed }: &Pair<'_>| {
            let (called, seen, breaks) =
                (starts(predicted), starts(observed), HashSet::<_>::from_iter(&observed.breaks));
            let places = 0..(observed.turn.len() + 1).saturating_sub(Turn::LENGTH);
            let whole = places.filter(|start| !(start + 1..start + Turn::LENGTH).any(|index| breaks.contains(&index)));
            whole.map(|start| (called.contains(&start), seen.contains(&start))).collect()
        };
        let counts: Vec<Confusion> = pairs.iter().map(count).collect();
        let mcc = pooled(&counts, Confusion::mcc, bootstrap)?;
        Ok(Self { r#type: kind.map_or("any", TurnType::name), confusion: counts.into_iter().sum(), mcc })
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = &self.all;
        let (chains, labelled, turns) = (all.chains, self.labelled_chains, all.confusion.positives());
        writeln!(formatter, "{chains} of {labelled} labelled chains, {} residues, {turns} in turns", all.residues)?;
        let mut table = Table::new(["measure", if chains > 1 { "value (95% interval)" } else { "value" }]);
        let values =
            [all.q_total, all.q_predicted, all.q_observed, all.mcc].map(Some).into_iter().chain([all.auc, self.q3]);
        for (name, value) in Metrics::<f64>::NAMES.into_iter().chain(["Q3"]).zip(values) {
            value.into_iter().for_each(|value| table.push([name, &all.show(value)]));
        }
        write!(formatter, "\n{table}")?;

        let mut types = Table::new(["turn type", "observed", "called", "Qpredicted", "Qobserved", "MCC"]);
        for TypeScore { r#type, confusion: counts, mcc } in &self.turn_types {
            let [observed, called] = [counts.positives(), counts.true_positives + counts.false_positives];
            let [precision, recall] = [counts.q_predicted(), counts.q_observed()].map(|value| format!("{value:.3}"));
            if observed + called > 0 {
                types.push([
                    r#type.to_string(),
                    observed.to_string(),
                    called.to_string(),
                    precision,
                    recall,
                    all.show(*mcc),
                ]);
            }
        }
        let mut lengths = Table::new(["length", "chains", "residues", "MCC", "AUC"]);
        for LengthClass { shortest, longest, scores } in &self.by_length {
            let range = longest.map_or(format!("{shortest}+"), |longest| format!("{shortest}-{longest}"));
            let [mcc, auc] =
                [Some(scores.mcc), scores.auc].map(|value| value.map_or(String::new(), |at| scores.show(at)));
            lengths.push([range, scores.chains.to_string(), scores.residues.to_string(), mcc, auc]);
        }
        let mut bins = Table::new(["probability", "residues", "predicted", "observed"]);
        for bin in self.calibration.iter().flat_map(|calibration| &calibration.bins) {
            let [predicted, observed] = [bin.predicted, bin.observed].map(|value| format!("{value:.3}"));
            bins.push([format!("{:.1}-{:.1}", bin.from, bin.to), bin.count.to_string(), predicted, observed]);
        }
        [types, lengths, bins]
            .iter()
            .filter(|table| !table.is_empty())
            .try_for_each(|table| write!(formatter, "\n{table}"))?;
        self.calibration.iter().try_for_each(|Calibration { expected_error, brier, .. }| {
            writeln!(formatter, "Expected calibration error {expected_error:.4}, Brier score {brier:.4}")
        })
    }
}
