//! What can be wrong with a recording, in words that say how to mend it.

use std::io;
use std::time::Duration;

use symphonia::core::errors::Error as FormatError;

use crate::RateError;

const CONVERT: &str = "Convert it first: ffmpeg -i FILE -ac 1 sound.wav";

/// A fault in a recording. The message is complete: it names the file, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {cause}")]
pub struct Error {
    pub(crate) name: String,
    pub(crate) cause: Cause,
}

impl Error {
    /// Whether only a part of the recording is lost. The rest is good, so warn and keep reading.
    pub fn is_damage(&self) -> bool {
        matches!(self.cause, Cause::Gap { .. } | Cause::EndsEarly { .. } | Cause::Incomplete { .. })
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("there is no such file. Check its name and folder")]
    Missing,
    #[error("this is a folder. Name a recording in it")]
    Folder,
    #[error("this is a terminal. Pipe a recording in, or name a file")]
    Terminal,
    #[error("it cannot be read: {0}. Check its permissions and its disk")]
    Io(io::Error),
    #[error("it is empty. Record, copy or download it again")]
    Empty,
    #[error(
        "it is not audio in a format that booth reads (WAV, FLAC, MP3, Ogg, Opus, MP4, M4A, MKV, WebM, AIFF, CAF). \
         {CONVERT}"
    )]
    NotAudio,
    #[error("it has no sound track. Choose a file that was recorded with sound")]
    NoTrack,
    #[error("booth cannot decode its kind of sound ({0}). {CONVERT}")]
    Unsupported(String),
    #[error("it is damaged or incomplete ({0}). Copy or download it again")]
    Malformed(String),
    #[error("this MP4 or M4A cannot be read from a pipe, as its index comes last. Give the file's name instead")]
    Piped,
    #[error("{0}. If its header is right, resample it first: ffmpeg -i FILE -ar 16000 sound.wav")]
    Rate(#[from] RateError),
    #[error("the sound from {} to {} is damaged or missing, and is left out. Try another copy", clock(from), clock(to))]
    Gap { from: Duration, to: Duration },
    #[error("it is cut short or damaged at {}, and nothing later can be read. Try another copy", clock(at))]
    EndsEarly { at: Duration },
    #[error(
        "it is cut short or damaged: it holds {} of the {} that it should. Try another copy",
        clock(held),
        clock(stated)
    )]
    Incomplete { held: Duration, stated: Duration },
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::UnexpectedEof => Self::Malformed("it ends too soon".into()),
            _ if error.raw_os_error().is_some() => Self::Io(error),
            // The decoders report bad data this way too.
            _ => Self::Malformed(error.to_string()),
        }
    }
}

impl From<FormatError> for Cause {
    fn from(error: FormatError) -> Self {
        match error {
            FormatError::IoError(error) => error.into(),
            FormatError::Unsupported(what) if what.contains("probe") => Self::NotAudio,
            FormatError::Unsupported(what) if !what.contains("missing") => Self::Unsupported(what.into()),
            FormatError::Unsupported(what) | FormatError::DecodeError(what) => Self::Malformed(what.into()),
            other => Self::Malformed(other.to_string()),
        }
    }
}

fn clock(time: &Duration) -> String {
    format!("{}:{:02}.{}", time.as_secs() / 60, time.as_secs() % 60, time.subsec_millis() / 100)
}
