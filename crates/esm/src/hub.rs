//! Files from the Hugging Face hub, through its client and its cache.

use std::{
    env,
    error::Error,
    fs,
    path::PathBuf,
    sync::mpsc::{self, Sender},
    thread,
};

use hf_hub::{
    HFClientSync,
    progress::{DownloadEvent, ProgressEvent, ProgressHandler},
};

use crate::Event;

pub(crate) const OWNER: &str = "facebook";

/// The path of a model's file in the cache, downloaded if need be.
pub(crate) fn fetch(model: &str, file: &str, progress: &dyn Fn(Event)) -> Result<PathBuf, Box<dyn Error>> {
    let repository = HFClientSync::new()?.model(OWNER, model);
    let request = || repository.download_file().filename(file);
    if let Ok(path) = request().local_files_only(true).send() {
        return Ok(path);
    }
    let offline = env::var("HF_HUB_OFFLINE").unwrap_or_default().to_uppercase();
    if ["1", "ON", "YES", "TRUE"].contains(&offline.as_str()) {
        return Err("HF_HUB_OFFLINE is set".into());
    }
    let ((sender, events), mut total) = (mpsc::channel(), 0);
    let path = thread::scope(|scope| {
        let download = scope.spawn(|| request().progress(Relay(sender)).send());
        for event in events {
            let done = match event {
                DownloadEvent::Start { total_bytes, .. } => {
                    total = total_bytes;
                    0
                }
                DownloadEvent::AggregateProgress { bytes_completed, .. } => bytes_completed,
                DownloadEvent::Progress { files } => files.iter().map(|file| file.bytes_completed).sum(),
                DownloadEvent::Complete => break,
            };
            progress(Event::Downloading { done: done as usize, total: total as usize });
        }
        download.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    // The client caches whatever the server answers, even an error page.
    let length = fs::metadata(&path)?.len();
    if total > 0 && length != total {
        fs::remove_file(fs::canonicalize(&path)?)?;
        return Err(format!("the server sent {length} of the {total} bytes of {file}; try again").into());
    }
    Ok(path)
}

/// Passes the client's events to the calling thread.
struct Relay(Sender<DownloadEvent>);

impl ProgressHandler for Relay {
    fn on_progress(&self, event: &ProgressEvent) {
        if let ProgressEvent::Download(event) = event {
            self.0.send(event.clone()).ok();
        }
    }
}
