//! `Predictor`

use std::{
    io::Write,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use betaturn_methods::{Chain, Error, Method, Model, Predictor as _, Step, TrackPaths, Tracks, Unit};
use betaturn_profile::fasta;
use pyo3::{
    exceptions::{PyConnectionError, PyTypeError, PyValueError},
    prelude::*,
    types::{PyMapping, PyString, PyType},
};

use crate::{
    prediction::Prediction,
    work::{self, Interest, invalid, unreadable},
};

/// A model: "esm" (the most accurate), "esm-small", "fast" (no download), "hsvmlr" (from a PSSM), or a model file.
#[pyclass(frozen, module = "betaturn")]
pub struct Predictor {
    model: Arc<Model>,
    arguments: (PathBuf, Option<PathBuf>),
}

#[pymethods]
impl Predictor {
    #[new]
    #[pyo3(signature = (model = PathBuf::from("esm"), weights = None))]
    fn new(py: Python<'_>, model: PathBuf, weights: Option<PathBuf>) -> PyResult<Self> {
        work::run(py, move |_| {
            let opened = Model::open(&model).map_err(raise)?;
            opened.prepare(weights.as_deref(), &announcer()).map_err(raise)?;
            Ok(Self { model: Arc::new(opened), arguments: (model, weights) })
        })
    }

    /// The name of the method that made the model.
    #[getter]
    fn method(&self) -> &'static str {
        self.model.method().name()
    }

    /// The probability from which a residue is called a turn, unless another is given.
    #[getter]
    fn threshold(&self) -> f32 {
        self.model.threshold()
    }

    /// Predicts one sequence. `pssm`, `ss` and `shape` are files, for the models that read them.
    #[pyo3(signature = (sequence, *, threshold = None, pssm = None, ss = None, shape = None))]
    fn predict(
        &self,
        py: Python<'_>,
        sequence: String,
        threshold: Option<f32>,
        pssm: Option<PathBuf>,
        ss: Option<PathBuf>,
        shape: Option<PathBuf>,
    ) -> PyResult<Prediction> {
        let paths = TrackPaths { pssm, secondary: ss, shape };
        Ok(self.run(py, vec![("sequence".into(), sequence)], threshold, paths)?.swap_remove(0))
    }

    /// Predicts sequences in parallel: an iterable of them, or a mapping from ids to them. Tracks may be folders.
    #[pyo3(signature = (sequences, *, threshold = None, pssm = None, ss = None, shape = None))]
    fn predict_many(
        &self,
        sequences: &Bound<'_, PyAny>,
        threshold: Option<f32>,
        pssm: Option<PathBuf>,
        ss: Option<PathBuf>,
        shape: Option<PathBuf>,
    ) -> PyResult<Vec<Prediction>> {
        if sequences.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err("predict_many takes several sequences; use predict for one"));
        }
        let named = match sequences.downcast::<PyMapping>() {
            Ok(mapping) => mapping.items()?.extract()?,
            Err(_) => {
                let numbered = sequences.try_iter()?.enumerate();
                numbered
                    .map(|(index, sequence)| Ok((index.to_string(), sequence?.extract()?)))
                    .collect::<PyResult<_>>()?
            }
        };
        self.run(sequences.py(), named, threshold, TrackPaths { pssm, secondary: ss, shape })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (PathBuf, Option<PathBuf>)) {
        (py.get_type::<Self>(), self.arguments.clone())
    }

    fn __repr__(&self) -> String {
        format!("Predictor({:?})", self.arguments.0)
    }
}

impl Predictor {
    fn run(
        &self,
        py: Python<'_>,
        named: Vec<(String, String)>,
        threshold: Option<f32>,
        paths: TrackPaths,
    ) -> PyResult<Vec<Prediction>> {
        let (model, threshold) = (Arc::clone(&self.model), threshold.unwrap_or(self.model.threshold()));
        if !(0.0..=1.0).contains(&threshold) {
            return Err(PyValueError::new_err("the threshold must be from 0 to 1"));
        }
        // One sequence under `fast` has no parallel step, and handing it to the pool would cost a sixth of its time.
        let is_brief = named.len() == 1 && model.method() == Method::Fast;
        let predict = move |interest: &Interest| {
            let tracks = Tracks::open(&paths).map_err(raise)?;
            let read = |(id, text): (String, String)| {
                let sequence =
                    fasta::clean(&id, &text).map_err(|error| PyValueError::new_err(format!("{id}: {error}")))?;
                let mut chain = Chain::new(id, sequence);
                tracks.fill(&mut chain).map(|()| chain).map_err(raise)
            };
            let mut chains = named.into_iter().map(read).collect::<PyResult<Vec<_>>>()?.into_iter().peekable();
            let mut predictions = Vec::new();
            while chains.peek().is_some() && !interest.is_lost() {
                let batch = model.next_batch(&mut chains, |chain| chain.sequence.len());
                let raw = model.predict(&Vec::from_iter(&batch)).map_err(raise)?;
                predictions
                    .extend(raw.into_iter().zip(batch).map(|(raw, chain)| Prediction::new(raw, chain, threshold)));
            }
            Ok(predictions)
        };
        if is_brief { py.detach(|| predict(&Interest::default())) } else { work::run(py, predict) }
    }
}

/// Names each download or wait once, on standard error.
fn announcer() -> impl Fn(Step<'_>) + Sync {
    let last = Mutex::new(String::new());
    move |step| {
        if step.unit != Unit::Items
            && last.lock().is_ok_and(|mut last| std::mem::replace(&mut *last, step.task.into()) != step.task)
        {
            writeln!(std::io::stderr(), "betaturn: {}", step.task).ok();
        }
    }
}

fn raise(error: Error) -> PyErr {
    match &error {
        Error::File { cause, .. } => unreadable(cause, &error),
        _ if error.is_download() => PyConnectionError::new_err(format!(
            "{error}. Without a network, use Predictor(\"fast\"), or give a folder as `weights`"
        )),
        Error::NoPssm(id) => PyValueError::new_err(format!("this model needs a profile of `{id}`; give `pssm`")),
        _ => invalid(error),
    }
}
