//! How the program ends: its message and its exit status.

use std::{fmt, io, process::ExitCode};

use betaturn_methods::Error;

use crate::progress::note;

const FAILED: u8 = 1;
const PARTLY_FAILED: u8 = 3;
const NO_LANGUAGE_MODEL: u8 = 4;
const INTERRUPTED: i32 = 130;

/// Some inputs of a batch failed. Each has been reported, and the rest are written.
#[derive(Debug)]
pub struct PartlyFailed(pub String);

impl fmt::Display for PartlyFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for PartlyFailed {}

/// Prints the error, if there is one, and gives the exit status.
pub fn report(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    // The reader, such as `head`, has all that it wants.
    if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    note(format_args!("error: {error:#}"));
    if error.downcast_ref().is_some_and(Error::is_download) {
        note(
            "Without a network, use `--model fast`, which needs no download, or name a copy of the weights with `--weights DIR`.",
        );
        return NO_LANGUAGE_MODEL.into();
    }
    if error.is::<PartlyFailed>() { PARTLY_FAILED } else { FAILED }.into()
}

/// Makes Ctrl-C, a polite kill or a hangup end the program with no unfinished file left.
#[allow(unsafe_code, reason = "ctrlc has no way to leave an ignored signal alone")]
pub fn catch_signals() -> Result<(), ctrlc::Error> {
    // SAFETY: ignoring a signal runs no code of ours.
    #[cfg(unix)]
    let ignore_hangups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN };
    #[cfg(not(unix))]
    let ignore_hangups = || false;
    let is_under_nohup = ignore_hangups();
    ctrlc::set_handler(|| {
        betaturn_files::discard_drafts();
        std::process::exit(INTERRUPTED);
    })?;
    is_under_nohup.then(ignore_hangups);
    Ok(())
}
