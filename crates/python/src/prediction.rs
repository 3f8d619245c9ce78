//! `Prediction`

use std::sync::OnceLock;

use betaturn_chain::{Annotation, Letter};
use betaturn_methods::{Calls, Chain, Detail};
use ndarray::Array2;
use numpy::{PyArray1, PyArray2, ToPyArray};
use pyo3::prelude::*;

/// What a model says of one sequence. Arrays have a row for each residue.
#[pyclass(frozen, module = "betaturn")]
pub struct Prediction {
    raw: betaturn_methods::Prediction,
    chain: Chain,
    threshold: f32,
    calls: OnceLock<Calls>,
}

#[pymethods]
impl Prediction {
    /// The sequence's key or index.
    #[getter]
    fn id(&self) -> &str {
        &self.chain.id
    }

    /// The sequence, in upper case and without spaces or numbers.
    #[getter]
    fn sequence(&self) -> &str {
        &self.chain.sequence
    }

    /// Each residue's probability of lying in a turn.
    #[getter]
    fn probability<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.raw.probability.to_pyarray(py)
    }

    /// Whether each residue is called a turn.
    #[getter]
    fn turn<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        self.called().turn.to_pyarray(py)
    }

    /// The called turns, as the index of the first residue and the type. `None` for a model without types.
    #[getter]
    fn turns(&self) -> Option<Vec<(usize, &'static str)>> {
        turns_of(self.called())
    }

    /// The likeliest of H, E and C for each residue.
    #[getter]
    fn secondary(&self) -> Option<String> {
        self.raw.detail.as_ref().map(|_| Letter::spell(&self.called().secondary))
    }

    /// The likeliest shape letter for each residue.
    #[getter]
    fn shape(&self) -> Option<String> {
        self.raw.detail.as_ref().map(|_| Letter::spell(&self.called().shape))
    }

    /// The probability that a turn of each of `TURN_TYPES` starts at the residue.
    #[getter]
    fn type_probability<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray2<f32>>> {
        self.table(py, |detail| &detail.types)
    }

    /// The probabilities of H, E and C.
    #[getter]
    fn secondary_probability<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray2<f32>>> {
        self.table(py, |detail| &detail.secondary)
    }

    /// The probabilities of the shapes S, R, U, V, K, A, T, G and N.
    #[getter]
    fn shape_probability<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray2<f32>>> {
        self.table(py, |detail| &detail.shape)
    }

    fn __len__(&self) -> usize {
        self.chain.sequence.len()
    }

    fn __repr__(&self) -> String {
        let in_turns = self.called().turn.iter().filter(|&&turn| turn).count();
        format!("<Prediction {:?}: {} residues, {in_turns} in turns>", self.id(), self.__len__())
    }
}

impl Prediction {
    pub fn new(raw: betaturn_methods::Prediction, chain: Chain, threshold: f32) -> Self {
        Self { raw, chain, threshold, calls: OnceLock::new() }
    }

    fn called(&self) -> &Annotation {
        &self.calls.get_or_init(|| self.raw.call(&self.chain, self.threshold)).annotation
    }

    fn table<'py>(&self, py: Python<'py>, part: fn(&Detail) -> &Array2<f32>) -> Option<Bound<'py, PyArray2<f32>>> {
        self.raw.detail.as_ref().map(|detail| part(detail).to_pyarray(py))
    }
}

pub fn turns_of(annotation: &Annotation) -> Option<Vec<(usize, &'static str)>> {
    Some(annotation.turns.as_ref()?.iter().map(|turn| (turn.0, turn.1.name())).collect())
}
