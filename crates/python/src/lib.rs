//! `betaturn._native`: what the Python package calls.

mod estimators;
mod metrics;
mod prediction;
mod predictor;
mod structure;
mod work;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("TURN_TYPES", betaturn_chain::TurnType::ALL.map(betaturn_chain::TurnType::name))?;
    module.add_class::<predictor::Predictor>()?;
    module.add_class::<prediction::Prediction>()?;
    module.add_class::<structure::Assignment>()?;
    module.add_class::<estimators::Svm>()?;
    module.add_class::<estimators::Polynomials>()?;
    module.add_function(wrap_pyfunction!(structure::assign, module)?)?;
    module.add_function(wrap_pyfunction!(metrics::measures, module)?)?;
    module.add_function(wrap_pyfunction!(metrics::roc, module)?)?;
    module.add_function(wrap_pyfunction!(metrics::intervals, module)?)
}
