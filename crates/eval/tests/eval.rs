//! Worked values, and properties checked against the definitions.

use betaturn_eval::*;
use proptest::{prelude::*, test_runner::RngSeed};

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

/// Groups of `size` cases, called at one half.
fn grouped(scores: &[f64], labels: &[bool], size: usize) -> GroupedScores {
    let calls: Vec<bool> = scores.iter().map(|&score| score >= 0.5).collect();
    let groups = scores.chunks(size).zip(calls.chunks(size)).zip(labels.chunks(size));
    GroupedScores::new(groups.map(|((scores, calls), labels)| (scores, calls, labels))).unwrap()
}

#[test]
fn measures_match_worked_values() {
    let counts = Confusion { true_positives: 6, false_positives: 1, false_negatives: 2, true_negatives: 3 };
    assert_close(counts.q_total(), 0.75);
    assert_close(counts.q_predicted(), 6.0 / 7.0);
    assert_close(counts.q_observed(), 0.75);
    assert_close(counts.mcc(), 16.0 / 1120_f64.sqrt());
    assert_close((counts * u32::MAX).mcc(), counts.mcc());
    assert_eq!(Confusion::new(&[false, false], &[true, false]).unwrap().mcc(), 0.0);
}

#[test]
fn tied_scores_pass_together() {
    let ranking = Ranking::new(&[0.8, 0.5, 0.5, 0.0, -0.0], &[true, true, false, false, false]).unwrap();
    assert_eq!(ranking.roc(), [(0.0, 0.0), (0.0, 0.5), (1.0 / 3.0, 1.0), (1.0, 1.0)]);
    assert_eq!(ranking.precision_recall(), [(0.5, 1.0), (1.0, 2.0 / 3.0), (1.0, 0.4)]);
    assert_close(ranking.auc(), 5.5 / 6.0);
    assert_close(ranking.average_precision(), 5.0 / 6.0);
    assert_eq!(ranking.best_mcc().threshold, 0.5);
}

#[test]
fn calibration_matches_worked_values() {
    let calibration = Calibration::new(&[0.1, 0.3, 0.8, 1.0], &[false, true, true, true], 2).unwrap();
    assert_close(calibration.bins[0].predicted, 0.2);
    assert_close(calibration.bins[0].observed, 0.5);
    assert_close(calibration.expected_error, 0.2);
    assert_close(calibration.brier, 0.135);
}

#[test]
fn an_interval_of_a_share_is_as_wide_as_the_binomial_law_says() {
    let labels: Vec<bool> = (0..400).map(|case| case % 5 != 0).collect();
    let bootstrap = Bootstrap { replicates: 4000, ..Bootstrap::default() };
    let accuracy = grouped(&[1.0; 400], &labels, 1).intervals(&bootstrap).unwrap().q_total;
    let half_width = 1.96 * (0.8 * 0.2 / 400.0_f64).sqrt();
    assert!((accuracy.low - (0.8 - half_width)).abs() < 0.004 && (accuracy.high - (0.8 + half_width)).abs() < 0.004);
    // Groups that are all alike leave nothing to chance.
    let alike = grouped(&[1.0; 400], &labels, 5).intervals(&bootstrap).unwrap().q_total;
    assert_eq!(alike.to_string(), "0.800 (0.800 to 0.800)");
}

#[test]
fn a_paired_test_tells_better_from_equal() {
    let labels: Vec<bool> = (0..600).map(|case| case % 3 == 0).collect();
    let with_errors = |every: usize| {
        let scores: Vec<f64> = (0..600).map(|case| f64::from(labels[case] ^ (case % every == 0))).collect();
        grouped(&scores, &labels, 6)
    };
    let (good, poor, bootstrap) = (with_errors(20), with_errors(5), Bootstrap::default());
    let gain = good.compare(&poor, &bootstrap).unwrap().q_total;
    assert_close(gain.interval.estimate, 0.15);
    assert_close(gain.p_value, 2.0 / 1001.0);
    assert_eq!(good.compare(&good, &bootstrap).unwrap().auc.p_value, 1.0);
    assert_eq!(good.compare(&grouped(&[0.0], &[true], 1), &bootstrap), Err(Error::Unpaired));
}

#[test]
fn bad_input_is_refused() {
    assert!(matches!(Ranking::new(&[0.0, f32::NAN], &[true, false]), Err(Error::Score { index: 1, .. })));
    assert!(matches!(Ranking::new(&[0.0], &[true, false]), Err(Error::Lengths { .. })));
    assert!(matches!(Ranking::new(&[0.0; 0], &[]), Err(Error::Empty)));
    assert_eq!(Calibration::new(&[1.5], &[true], 10), Err(Error::Probability(1.5)));
    assert_eq!(folds_by_group(&[1, 1], 3, 0), Err(Error::Folds { folds: 3, groups: 2 }));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn auc_is_the_share_of_pairs_won(cases in prop::collection::vec((0..8_u8, any::<bool>()), 1..60)) {
        let (scores, labels): (Vec<f64>, Vec<bool>) = cases.iter().map(|&(score, label)| (f64::from(score), label)).unzip();
        let class = |label| cases.iter().filter(move |case| case.1 == label).map(|case| case.0);
        let wins: Vec<f64> = class(true).flat_map(|a| class(false).map(move |b| f64::from(a.cmp(&b) as i8 + 1) / 2.0)).collect();
        let expected = if wins.is_empty() { 0.5 } else { wins.iter().sum::<f64>() / wins.len() as f64 };
        assert_close(Ranking::new(&scores, &labels).unwrap().auc(), expected);
        assert_close(grouped(&scores, &labels, 7).metrics().auc, expected);
    }

    #[test]
    fn folds_are_filled_and_balanced(sizes in prop::collection::vec(1..500_usize, 7..80), seed: u64) {
        let mut loads = [0; 7];
        folds_by_group(&sizes, 7, seed).unwrap().iter().zip(&sizes).for_each(|(&fold, size)| loads[fold] += size);
        loads.sort_unstable();
        prop_assert!(loads[0] > 0 && loads[6] - loads[0] <= *sizes.iter().max().unwrap());
    }
}
