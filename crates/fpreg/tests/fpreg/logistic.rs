//! Plain fits, their diagnoses and backward selection.

use betaturn_fpreg::*;
use ndarray::{Array2, Axis, array};

use crate::{assert_close, simulate};

#[test]
fn a_two_by_two_table_has_its_closed_form() {
    // Exposed: 30 events of 40. Unexposed: 20 of 60.
    let x = Array2::from_shape_fn((100, 1), |(row, _)| f64::from(row < 40));
    let labels: Vec<bool> = (0..100).map(|row| !(30..80).contains(&row)).collect();
    let fit = Logistic::default().fit(x.view(), &labels).unwrap();
    assert_close(fit.intercept.estimate, 0.5_f64.ln(), 1e-9);
    assert_close(fit.intercept.std_error, (1.0 / 20.0 + 1.0 / 40.0_f64).sqrt(), 1e-6);
    assert_close(fit.coefficients[0].odds_ratio(), 6.0, 1e-8);
    assert_close(fit.coefficients[0].wald().statistic, 6_f64.ln().powi(2) / (25.0 / 120.0), 1e-4);
    let g =
        2.0 * (30.0 * 1.5_f64.ln() + 10.0 * 0.5_f64.ln() + 20.0 * (2.0 / 3.0_f64).ln() + 40.0 * (4.0 / 3.0_f64).ln());
    assert_close(fit.omnibus().statistic, g, 1e-9);
    let nothing = Logistic::default().fit(Array2::<f64>::zeros((100, 0)).view(), &labels).unwrap();
    assert_close(fit.likelihood_ratio(&nothing).p_value, fit.omnibus().p_value, 1e-12);
    assert_eq!(fit.diagnosis, Diagnosis::default());
}

#[test]
fn a_penalised_fit_balances_score_and_penalty() {
    let (x, labels) = simulate((500, 3), 1, |x| 3.0 * x[0] - x[1]);
    let fit = Logistic { ridge: 20.0 }.fit(x.view(), &labels).unwrap();
    let residuals: Vec<f64> =
        fit.predict(x.view()).unwrap().iter().zip(&labels).map(|(p, &y)| f64::from(y) - p).collect();
    assert_close(residuals.iter().sum(), 0.0, 1e-7);
    for (column, coefficient) in x.columns().into_iter().zip(&fit.coefficients) {
        assert_close(column.iter().zip(&residuals).map(|(x, r)| x * r).sum(), 20.0 * coefficient.estimate, 1e-7);
    }
}

#[test]
fn the_single_precision_solver_reaches_the_same_optimum() {
    for shape in [(40, 3), (9000, 21), (300, 150)] {
        let (mut x, labels) = simulate(shape, 6, |x| 2.0 * x[0] - x[1] + 1.0);
        x.outer_iter_mut().for_each(|mut row| row[2] = 1.0 - row[0]);
        let x = x.mapv(|value| value as f32);
        let exact = Logistic { ridge: 2.0 }.fit(x.view(), &labels).unwrap();
        let quick = Ridge { penalty: 2.0, tolerance: 1e-9 }.fit(x.view(), &labels).unwrap();
        let penalty: f64 = exact.coefficients.iter().map(|coefficient| coefficient.estimate.powi(2)).sum();
        assert_close(quick.objective, (exact.deviance / 2.0 + penalty) / labels.len() as f64, 1e-6);
        for (quick, exact) in quick.predict(x.view()).unwrap().into_iter().zip(exact.predict(x.view()).unwrap()) {
            assert_close(quick.into(), exact, 1e-3);
        }
    }
}

#[test]
fn collinear_columns_are_named() {
    let (mut x, labels) = simulate((300, 5), 2, |x| x[0]);
    x.outer_iter_mut().for_each(|mut row| (row[3], row[4]) = (2.0 * row[0] - row[2] + 7.0, 5.0));
    let fit = Logistic::default().fit(x.view(), &labels).unwrap();
    let expected = ["x3 is collinear with x0, x2, and was left out", "x4 is constant, and was left out"];
    assert_eq!(fit.diagnosis.warnings(|column| format!("x{column}")), expected);
    assert_eq!((fit.df(), fit.coefficients[3].wald().p_value), (3, 1.0));
}

#[test]
fn separation_is_named_and_a_penalty_cures_it() {
    let (mut x, mut labels) = simulate((20_000, 3), 3, |x| x[0]);
    x.column_mut(1).iter_mut().enumerate().for_each(|(row, x)| *x = f64::from(row < 5));
    labels[..5].fill(true);
    let separation = |ridge, labels: &[bool]| Logistic { ridge }.fit(x.view(), labels).unwrap().diagnosis.separation;
    assert_eq!(separation(0.0, &labels), Some(Separation { complete: false, columns: vec![1] }));
    assert_eq!(separation(1.0, &labels), None);
    // Wald's test would throw the separating column out.
    assert!(BackwardWald::default().fit(x.view(), &labels).unwrap().kept.contains(&1));
    let split: Vec<bool> = x.column(2).iter().map(|&x| x > 0.3).collect();
    assert!(separation(0.0, &split).is_some_and(|found| found.complete && found.columns.contains(&2)));
}

#[test]
fn backward_selection_equals_refitting_from_scratch() {
    let (mut x, labels) = simulate((3000, 12), 4, |x| x[1] - 0.5 * x[4] + 0.3 * x[9]);
    x.outer_iter_mut().for_each(|mut row| row[11] = row[0] + row[2]);
    let selection = BackwardWald { p_remove: 1e-4 }.fit(x.view(), &labels).unwrap();
    assert_eq!(selection.kept, [1, 4, 9]);
    assert_eq!(selection.full.diagnosis.aliased, [Alias { column: 11, depends_on: vec![0, 2] }]);
    let refit = |columns: &[usize]| Logistic::default().fit(x.select(Axis(1), columns).view(), &labels).unwrap();
    let mut columns = Vec::from_iter(0..11);
    for step in &selection.steps {
        let p_values = refit(&columns).coefficients.into_iter().map(|coefficient| coefficient.wald().p_value);
        assert_close(step.wald.p_value, p_values.fold(0.0, f64::max), 1e-6);
        columns.retain(|&column| column != step.column);
        assert_close(step.deviance, refit(&columns).deviance, 1e-7);
        assert_eq!(step.omnibus.df, columns.len());
    }
}

#[test]
fn bad_input_is_refused() {
    let fit = |x: Array2<f64>, labels: &[bool]| Logistic::default().fit(x.view(), labels).unwrap_err();
    assert_eq!(fit(array![[1.0], [2.0]], &[true, true]), Error::OneClass);
    assert_eq!(fit(array![[1.0]], &[true, false]), Error::Rows { rows: 1, labels: 2 });
    assert!(matches!(fit(array![[1.0], [f64::NAN]], &[true, false]), Error::Value { row: 1, column: 0, .. }));
}
