//! What can go wrong, in words that say how to mend it. Each message is complete: none has a source to print.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Why the store could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the fields")]
pub enum Error {
    /// The catalogue has no such model.
    #[error("there is no model called {id:?}; the models are {}", known.join(", "))]
    Unknown { id: String, known: Vec<&'static str> },

    /// A file in the model's folder is not the catalogue's. It is left as it is.
    #[error(
        "{} is not the file that {model} needs: {difference}. Replace it with {url}, or move it away and booth will \
         download it",
        path.display()
    )]
    WrongFile { model: String, path: PathBuf, difference: String, url: String },

    /// No host gave the right file.
    #[error(
        "could not download {model}:\n  {}\nTry again (the download resumes), set HTTPS_PROXY, or set HF_ENDPOINT to a \
         mirror that you can reach. Or download these files by hand and put them in {}:\n  {}",
        Vec::from_iter(failures.iter().map(Failure::to_string)).join("\n  "), folder.display(), urls.join("\n  ")
    )]
    Download { model: String, failures: Vec<Failure>, folder: PathBuf, urls: Vec<String> },

    /// Whoever was told of the progress wanted no more.
    #[error("the download was cancelled. It goes on from where it was when you start again")]
    Cancelled,

    /// The disk or the user's quota is full.
    #[error(
        "the disk is full: cannot write {}. Free some space and try again (the download resumes), or choose another \
         folder with --models-dir",
        path.display()
    )]
    DiskFull { path: PathBuf },

    /// The download would fill the disk.
    #[error(
        "{model} needs {} more in {}, and {} is free. Free some space, or choose another folder with --models-dir",
        gigabytes(*needed), folder.display(), gigabytes(*free)
    )]
    NoRoom { model: String, folder: PathBuf, needed: u64, free: u64 },

    /// The model would not run here.
    #[error(
        "{model} needs {} of memory, and this machine has {}. Choose another engine or, if a GPU will hold it, run: \
         booth models fetch --force {model}",
        gigabytes(*needed), gigabytes(*present)
    )]
    NoMemory { model: String, needed: u64, present: u64 },

    /// Any other fault of the file system.
    #[error("cannot use {}: {cause}. Check its permissions, or choose another folder with --models-dir", path.display())]
    Disk { path: PathBuf, cause: io::Error },

    /// A model cannot be removed during its download.
    #[error("another booth is downloading {model}; stop it, or wait until it has finished")]
    Busy { model: String },
}

/// A request that did not give the file.
#[derive(Debug, thiserror::Error)]
#[error("{url}: {why}")]
pub struct Failure {
    pub(crate) url: String,
    pub(crate) why: String,
    /// The host's status or the system's error, if that is the reason.
    pub(crate) said: String,
}

impl Failure {
    /// With no words of booth's.
    pub fn as_said(&self) -> String {
        format!("{} {}", self.url, self.said)
    }
}

impl Error {
    /// For `map_err` on any file operation at `path`.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| match cause.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull { path: path.to_owned() },
            _ => Self::Disk { path: path.to_owned(), cause },
        }
    }
}

fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}
