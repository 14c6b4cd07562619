//! Why an engine stops.

use std::io;
use std::path::PathBuf;

use booth_protocol::{Cause, Why};

/// A fault that ends the child. Its text names the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The Whisper model cannot be loaded or run.
    #[error("{0}. {fix}", fix = whisper_fix(.0))]
    Whisper(#[from] booth_whisper::Error),
    /// The streaming recogniser cannot be used.
    #[error(transparent)]
    Recognizer(#[from] booth_recognizer::Error),
    /// The speech detector cannot be loaded or run.
    #[error("the speech detector {} failed: {cause}. {REINSTALL}", path.display())]
    Vad {
        /// Its model.
        path: PathBuf,
        /// What ONNX Runtime said.
        cause: String,
    },
    /// The remote server cannot be used, and waiting would not help.
    #[error("{0}")]
    Remote(Cause),
    /// The translator cannot be loaded or used.
    #[error("{0}")]
    Translator(Cause),
    /// The input breaks the protocol.
    #[error("bad input: {0}. With --framed, send frames as docs/engine-protocol.md describes; without it, plain PCM")]
    Input(String),
    /// The output is closed.
    #[error("cannot write the engine's output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    /// For a page to word.
    pub fn cause(&self) -> Cause {
        use booth_whisper::Error::{File, Library, Runtime, UnknownToken};
        let why = match self {
            Self::Whisper(File { path, .. }) => Why::ModelDamaged { path: path.display().to_string() },
            Self::Whisper(Library { path, .. }) | Self::Vad { path, .. } => {
                Why::BadInstallation { path: path.display().to_string() }
            }
            Self::Whisper(UnknownToken(_)) => Why::OtherLanguages,
            Self::Whisper(Runtime(said)) => Why::ModelFailed { said: said.clone() },
            Self::Recognizer(error) => return error.cause(),
            Self::Remote(cause) | Self::Translator(cause) => return cause.clone(),
            Self::Input(_) | Self::Output(_) => Why::Ended { said: String::new() },
        };
        why.worded(self)
    }
}

const REINSTALL: &str = "Install booth again, or in a checkout run scripts/setup";

fn whisper_fix(error: &booth_whisper::Error) -> String {
    let fix = match error {
        booth_whisper::Error::File { path, .. } => {
            let model = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default().display();
            return format!("Run `booth models remove {model}`, then `booth models fetch {model}`");
        }
        booth_whisper::Error::Library { .. } => REINSTALL,
        booth_whisper::Error::UnknownToken(_) => "Choose another direction, or a larger model",
        booth_whisper::Error::Runtime(_) => "Check that memory is free, and that the model's files belong together",
    };
    fix.to_owned()
}
