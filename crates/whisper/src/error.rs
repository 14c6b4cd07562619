//! What can go wrong.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a model cannot be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file of the model is missing, or is not what it should be.
    #[error("cannot read {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// ONNX Runtime's shared library did not load.
    #[error("cannot load ONNX Runtime from {}: {cause}", path.display())]
    Library {
        /// The library.
        path: PathBuf,
        /// What the loader said.
        cause: String,
    },
    /// The model has no token for this language or task.
    #[error("this Whisper model does not know {0}")]
    UnknownToken(String),
    /// ONNX Runtime refused a graph or its input.
    #[error("ONNX Runtime failed: {0}")]
    Runtime(String),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

impl<R> From<ort::Error<R>> for Error {
    fn from(error: ort::Error<R>) -> Self {
        Self::Runtime(error.to_string())
    }
}
