//! The errors of a start, for a page to word.

use std::path::Path;

use booth_models::Error;
use booth_protocol::{Cause, Why};

pub fn of(error: anyhow::Error) -> Cause {
    match error.downcast_ref::<Error>() {
        Some(error) => of_download(error),
        None => error.downcast().unwrap_or_else(Cause::quoted),
    }
}

pub fn of_download(error: &Error) -> Cause {
    let name = |path: &Path| path.display().to_string();
    let why = match error {
        Error::Unknown { id: model, .. } | Error::Busy { model } => Why::ModelMissing { model: model.clone() },
        Error::WrongFile { path, .. } => Why::WrongFile { path: name(path) },
        Error::Download { model, failures, folder, .. } => Why::DownloadFailed {
            model: model.clone(),
            path: name(folder),
            said: Vec::from_iter(failures.iter().map(booth_models::Failure::as_said)).join("\n"),
        },
        Error::Cancelled => Why::DownloadCancelled,
        Error::DiskFull { path } => Why::DiskFull { path: name(path) },
        Error::NoRoom { folder, needed, free, .. } => {
            Why::NoRoom { path: name(folder), needed: *needed, present: *free }
        }
        Error::NoMemory { model, needed, present } => {
            Why::NoMemory { model: model.clone(), needed: *needed, present: *present }
        }
        Error::Disk { path, cause } => Why::of_file(path, cause),
    };
    why.worded(error)
}
