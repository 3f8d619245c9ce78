//! The fitted models behind `betaturn.estimators`. Settings and pickles cross as JSON.

use std::ops::ControlFlow;

use betaturn_fpreg::{Degree, Mfp, MfpFit, Variable};
use betaturn_svm::{Model, Params, Points};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::work::{self, invalid};

/// The kernel values that are computed between looks at Ctrl-C.
const SCORED_PAIRS: usize = 500_000_000;

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// Features in either precision, so that a large `float32` matrix is not first copied to twice its size.
#[derive(FromPyObject)]
enum Features<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

#[pyclass(frozen, module = "betaturn._native")]
pub struct Svm(Model);

#[pymethods]
impl Svm {
    #[new]
    fn from_json(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(invalid)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(invalid)?,))
    }

    #[staticmethod]
    fn fit(py: Python<'_>, x: Features<'_>, labels: PyReadonlyArray1<'_, bool>, params: &str) -> PyResult<Self> {
        let params: Params = serde_json::from_str(params).map_err(invalid)?;
        let labels = labels.as_array().to_vec();
        let points = match x {
            Features::Single(x) => points(&x),
            Features::Double(x) => points(&x),
        }?;
        work::run(py, move |interest| {
            let mut progress = |_| if interest.is_lost() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
            params.fit_with(&points, &labels, &mut progress).map(Self).map_err(invalid)
        })
    }

    /// Decision values, or else the probabilities of the positive class.
    fn score<'py>(&self, x: Features<'py>, as_probability: bool) -> PyResult<Vector<'py>> {
        match x {
            Features::Single(x) => self.score_rows(&x, as_probability),
            Features::Double(x) => self.score_rows(&x, as_probability),
        }
    }

    fn support_vectors<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        self.0.support_vectors().to_array().into_pyarray(py)
    }

    fn coefficients<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.0.coefficients().to_pyarray(py)
    }

    fn bias(&self) -> f64 {
        self.0.bias()
    }

    fn converged(&self) -> bool {
        self.0.summary().is_none_or(|summary| summary.converged)
    }
}

impl Svm {
    fn score_rows<'py, A: Element + Copy + Into<f64>>(
        &self,
        x: &PyReadonlyArray2<'py, A>,
        as_probability: bool,
    ) -> PyResult<Vector<'py>> {
        let mut values = Vec::new();
        let rows = SCORED_PAIRS.div_ceil(self.0.coefficients().len().max(1));
        for part in x.as_array().axis_chunks_iter(ndarray::Axis(0), rows) {
            let score = || if as_probability { self.0.probabilities(part) } else { self.0.decision_values(part) };
            values.extend(work::run_borrowed(x.py(), score)?.map_err(invalid)?);
        }
        Ok(values.into_pyarray(x.py()))
    }
}

fn points<A: Element + Copy + Into<f64>>(x: &PyReadonlyArray2<'_, A>) -> PyResult<Points> {
    let rows = x.as_array();
    x.py().detach(|| Points::new(rows)).map_err(invalid)
}

#[pyclass(frozen, module = "betaturn._native")]
pub struct Polynomials(MfpFit);

#[pymethods]
impl Polynomials {
    #[new]
    fn from_json(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(invalid)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(invalid)?,))
    }

    /// `columns` has each column's name and degrees of freedom.
    #[staticmethod]
    fn fit(
        x: PyReadonlyArray2<'_, f64>,
        labels: PyReadonlyArray1<'_, bool>,
        columns: Vec<(String, usize)>,
        settings: &str,
    ) -> PyResult<Self> {
        let mfp: Mfp = serde_json::from_str(settings).map_err(invalid)?;
        let variables =
            columns.into_iter().map(|(name, df)| Degree::from_df(df).map(|degree| Variable::new(name, degree)));
        let variables = variables.collect::<Result<Vec<_>, _>>().map_err(invalid)?;
        let (py, x, labels) = (x.py(), x.as_array().to_owned(), labels.as_array().to_vec());
        work::run(py, move |_| mfp.fit(&variables, x.view(), &labels).map(Self).map_err(invalid))
    }

    fn score<'py>(&self, x: PyReadonlyArray2<'py, f64>) -> PyResult<Vector<'py>> {
        let rows = x.as_array();
        Ok(work::run_borrowed(x.py(), || self.0.predict(rows))?.map_err(invalid)?.into_pyarray(x.py()))
    }

    /// What `betaturn mfp --json` prints.
    fn summary(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.summary()).map_err(invalid)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }
}
