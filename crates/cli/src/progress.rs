//! Progress and notes, on standard error: a bar on a terminal, and a line now and then in a log.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    sync::Mutex,
    time::{Duration, Instant},
};

use betaturn_methods::{Step, Unit};
use indicatif::{ProgressBar, ProgressStyle};

/// Work that ends sooner shows nothing, but downloads and waits are announced at once.
const PATIENCE: Duration = Duration::from_secs(1);
const LOG_INTERVAL: Duration = Duration::from_secs(15);

struct Meter {
    task: String,
    bar: Option<ProgressBar>,
    /// When something is next shown.
    due: Instant,
}

static METER: Mutex<Option<Meter>> = Mutex::new(None);

/// Shows a step; `&progress::show` is what the libraries take. A `total` of 0 means that it is not known.
pub fn show(step: Step<'_>) {
    let Ok(mut meter) = METER.lock() else { return };
    let (now, is_terminal) = (Instant::now(), io::stderr().is_terminal());
    let meter = meter.get_or_insert_with(|| Meter { task: String::new(), bar: None, due: now + PATIENCE });
    if meter.task != step.task {
        meter.task = step.task.into();
        meter.bar.take().inspect(|bar| bar.finish_and_clear());
        if step.unit != Unit::Items {
            meter.due = now;
        }
    }
    if now < meter.due {
        return;
    }
    if is_terminal {
        let bar = meter.bar.get_or_insert_with(|| new_bar(step));
        bar.set_length(step.total as u64);
        bar.set_position(step.done as u64);
    } else {
        meter.due = now + LOG_INTERVAL;
        let share = (100 * step.done).checked_div(step.total).map(|percent| format!("{percent}%"));
        writeln!(io::stderr(), "{}: {}", step.task, share.unwrap_or_else(|| step.done.to_string())).ok();
    }
}

fn new_bar(step: Step<'_>) -> ProgressBar {
    let template = match (step.unit, step.total) {
        (Unit::Wait, _) => "{msg}",
        (_, 0) => "{msg}: {human_pos} ({elapsed})",
        (Unit::Bytes, _) => "{msg} {wide_bar} {decimal_bytes}, {eta} left",
        (_, _) => "{msg} {wide_bar} {percent}%, {eta} left",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    ProgressBar::new(step.total as u64)
        .with_style(style)
        .with_message(step.task.to_owned())
        .with_position(step.done as u64)
}

/// Takes the bar off the terminal, before something is printed. The next step brings it back.
pub fn clear() {
    if let Some(bar) = METER.lock().ok().and_then(|mut meter| meter.as_mut()?.bar.take()) {
        bar.finish_and_clear();
    }
}

/// Prints a line to standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(message: impl Display) {
    clear();
    writeln!(io::stderr(), "{message}").ok();
}
