//! Fractional polynomials on data of known shape, and on awkward data.

use betaturn_fpreg::*;
use ndarray::{Array2, array};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{assert_close, simulate};

const AWKWARD: &[f64] = &[0.0, 1.0, -1.0, 2.5, 1e-30, 1e-200, -1e6, 1e90];

fn variables(count: usize) -> Vec<Variable> {
    (0..count).map(|column| Variable::new(format!("x{column}"), Degree::Fp2)).collect()
}

#[test]
fn purposeful_selection_finds_the_true_model() {
    let truth = |x: [f64; 3]| (x[0] + 2.0).ln() + x[1] - 0.7 * x[2] + 0.5 * x[1] * x[2];
    let (x, labels) = simulate((20_000, 4), 5, |x| truth([x[0], x[1], x[2]]));
    let fit = || Mfp::purposeful().fit(&variables(4), x.view(), &labels).unwrap();
    let model = fit();
    let names: Vec<String> = model.terms().into_iter().map(|term| term.name).collect();
    assert_eq!(Vec::from_iter(names.iter().filter(|name| name.contains(':') || name.contains("x3"))), ["x1:x2"]);
    let found = model.predict(array![[-1.0, 1.0, 1.5, 0.0]].view()).unwrap()[0];
    assert_close(found, 1.0 / (1.0 + (-truth([-1.0, 1.0, 1.5])).exp()), 0.03);
    let curve = model.variables.iter().position(|variable| variable.column == 0).unwrap();
    assert_close(model.effect(curve, -1.0), 0.5_f64.ln(), 0.1);

    // A curve is held level outside its range, even where its power is undefined.
    let (low, high) = model.variables[curve].range;
    let at = |x: f64| model.predict(array![[x, 0.0, 0.0, 0.0]].view()).unwrap();
    assert_eq!([at(-1e9), at(1e9)], [at(low), at(high)]);

    assert_eq!(serde_json::from_str::<MfpFit>(&serde_json::to_string(&model).unwrap()).unwrap(), model);
    assert_eq!(rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(fit), model);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tiny_and_extreme_tables_give_numbers(
        rows in prop::collection::vec((prop::array::uniform2(prop::sample::select(AWKWARD)), any::<bool>()), 2..14),
        purposeful: bool,
    ) {
        let x = Array2::from_shape_fn((rows.len(), 2), |(row, column)| rows[row].0[column]);
        let labels: Vec<bool> = rows.iter().map(|row| row.1).collect();
        prop_assume!(labels.contains(&true) && labels.contains(&false));
        let mfp = Mfp { alpha: 1.0, ..if purposeful { Mfp::purposeful() } else { Mfp::default() } };
        let model = mfp.fit(&variables(2), x.view(), &labels).unwrap();
        prop_assert!(!format!("{model:?}").contains("NaN"), "{model:?}");
        prop_assert!(model.fit.deviance <= model.fit.null_deviance + 1e-6);
        let probabilities = model.predict(array![[-1e99, 1e99], [0.0, 0.5], [1e99, 1e99]].view()).unwrap();
        prop_assert!(probabilities.iter().all(|p| (0.0..=1.0).contains(p)), "{model:?}");
    }
}
