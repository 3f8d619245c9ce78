//! `assign` and `Assignment`.

use std::{ffi::CString, path::PathBuf};

use betaturn_chain::Letter;
use betaturn_structure::{Chain, Error, Residue, Structure};
use numpy::{PyArray1, ToPyArray};
use pyo3::{
    exceptions::{PyUserWarning, PyValueError},
    prelude::*,
};

use crate::{
    prediction::turns_of,
    work::{self, unreadable},
};

/// Labels each protein chain of a PDB, mmCIF or classic DSSP file. Residues that must be left out raise a warning.
#[pyfunction]
pub fn assign(py: Python<'_>, path: PathBuf) -> PyResult<Vec<Assignment>> {
    let name = path.display().to_string();
    let structure = work::run(py, move |_| Ok(Structure::read(&path)))?.map_err(|error| match &error {
        Error::Io(cause) => unreadable(cause, format!("{name}: {error}")),
        _ => PyValueError::new_err(format!("{name}: {error}")),
    })?;
    for omission in structure.omissions {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(format!("{name}: {omission}"))?, 1)?;
    }
    Ok(structure.chains.into_iter().map(Assignment).collect())
}

/// What a structure shows of one chain. Undefined numbers are NaN.
#[pyclass(frozen, module = "betaturn")]
pub struct Assignment(Chain);

#[pymethods]
impl Assignment {
    /// The file's name and the author's chain id.
    #[getter]
    fn id(&self) -> &str {
        &self.0.annotation.id
    }

    /// The author's chain id.
    #[getter]
    fn chain(&self) -> Option<&str> {
        self.0.annotation.chain.as_deref()
    }

    /// The residues that have N, CA, C and O.
    #[getter]
    fn sequence(&self) -> &str {
        &self.0.annotation.sequence
    }

    /// Whether each residue lies in a turn.
    #[getter]
    fn turn<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        self.0.annotation.turn.to_pyarray(py)
    }

    /// The turns, as the index of the first residue and the type.
    #[getter]
    fn turns(&self) -> Option<Vec<(usize, &'static str)>> {
        turns_of(&self.0.annotation)
    }

    /// H, E or C for each residue.
    #[getter]
    fn secondary(&self) -> String {
        Letter::spell(&self.0.annotation.secondary)
    }

    /// A shape letter for each residue.
    #[getter]
    fn shape(&self) -> String {
        Letter::spell(&self.0.annotation.shape)
    }

    /// The indices of the residues that follow a gap.
    #[getter]
    fn breaks(&self) -> Vec<usize> {
        self.0.annotation.breaks.clone()
    }

    /// The author's number and insertion code of each residue, such as "52A".
    #[getter]
    fn numbers(&self) -> Vec<String> {
        self.0.residues.iter().map(|residue| format!("{}{}", residue.number, residue.insertion)).collect()
    }

    /// φ in degrees.
    #[getter]
    fn phi<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.values(py, |residue| residue.phi)
    }

    /// ψ in degrees.
    #[getter]
    fn psi<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.values(py, |residue| residue.psi)
    }

    /// ω of the bond before each residue, in degrees.
    #[getter]
    fn omega<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.values(py, |residue| residue.omega)
    }

    /// The confidence of a predicted structure.
    #[getter]
    fn plddt<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.values(py, |residue| residue.plddt)
    }

    fn __len__(&self) -> usize {
        self.0.residues.len()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Assignment {:?}: {} residues, {} turns>",
            self.id(),
            self.__len__(),
            self.turns().unwrap_or_default().len()
        )
    }
}

impl Assignment {
    fn values<'py>(&self, py: Python<'py>, get: fn(&Residue) -> Option<f32>) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_iter(py, self.0.residues.iter().map(|residue| get(residue).unwrap_or(f32::NAN)))
    }
}
