//! Running Rust work while Python's other threads go on and Ctrl-C is heard.

use std::{
    error::Error,
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
};
use rayon::{ThreadPool, ThreadPoolBuilder};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Whether anyone still waits for the work. Long work looks between its steps.
#[derive(Clone, Default)]
pub struct Interest(Arc<AtomicBool>);

impl Interest {
    pub fn is_lost(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Runs `work` on this process's threads, and waits for it without the GIL.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Interest) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (interest, (sender, receiver)) = (Interest::default(), mpsc::channel());
    let watched = interest.clone();
    pool()?.spawn(move || drop(sender.send(work(&watched))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("betaturn failed; please report this"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| interest.0.store(true, Ordering::Relaxed))?;
                }
            }
        }
    })
}

/// Runs short work that borrows its data, without the GIL, and then looks for Ctrl-C.
pub fn run_borrowed<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = pool()?;
    let result = py.detach(|| pool.install(work));
    py.check_signals().map(|()| result)
}

/// Threads do not survive a fork, so each process of `multiprocessing` makes its own. Callers hold the GIL, as a fork
/// does, so no child finds the lock taken.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    if let Some((_, pool)) = known.filter(|&(process, _)| process == std::process::id()) {
        return Ok(pool);
    }
    let pool = Box::leak(Box::new(ThreadPoolBuilder::new().panic_handler(drop).build().map_err(invalid)?));
    Ok(known.insert((std::process::id(), pool)).1)
}

/// A library's error as a `ValueError`.
pub fn invalid(error: impl Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// A failure to read a file as the `OSError` of its kind, with a message that names the file.
pub fn unreadable(cause: &io::Error, message: impl ToString) -> PyErr {
    io::Error::new(cause.kind(), message.to_string()).into()
}
