//! Why a recogniser cannot be used.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use booth_protocol::{Cause, Why};

/// Its text names the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Neither model was given.
    #[error("there is no model to recognise with. Run `booth models fetch xasr`")]
    NoModel,
    /// A model's folder lacks a file.
    #[error("{} has no {pattern}. Put the model's file there, or move the folder away", folder.display())]
    Missing {
        /// Where it was looked for.
        folder: PathBuf,
        /// What it would be called.
        pattern: String,
    },
    /// More than one file could be meant.
    #[error("{} has {}. Keep one, and move the rest away", folder.display(), names.join(" and "))]
    Several {
        /// Where they are.
        folder: PathBuf,
        /// What they are called.
        names: Vec<String>,
    },
    /// A file cannot be read, or is not what its name says.
    #[error("cannot use {}: {cause}. Remove the model and get it again", path.display())]
    Unusable {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The model does not know the language spoken.
    #[error("the model in {} cannot recognise {wanted}. Choose another model, or `--recognizer whisper`", folder.display())]
    Language {
        /// The model.
        folder: PathBuf,
        /// The language's name.
        wanted: &'static str,
    },
    /// The hotwords' vocabulary cannot be handed over.
    #[error("cannot write a temporary file: {0}. Free some disk space, or set TMPDIR")]
    Temporary(#[source] std::io::Error),
}

impl Error {
    /// For a page to word.
    pub fn cause(&self) -> Cause {
        let why = match self {
            Self::NoModel => Why::ModelMissing { model: "xasr".into() },
            Self::Missing { folder: path, .. } | Self::Several { folder: path, .. } | Self::Unusable { path, .. } => {
                Why::ModelDamaged { path: path.display().to_string() }
            }
            Self::Language { .. } => Why::OtherLanguages,
            Self::Temporary(error) => Why::of_file(&std::env::temp_dir(), error),
        };
        why.worded(self)
    }

    pub(crate) fn unusable(path: &Path, cause: impl Display) -> Self {
        Self::Unusable { path: path.to_owned(), cause: cause.to_string() }
    }
}
