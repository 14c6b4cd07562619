//! What can be wrong with a recording, in words that say how to mend it.

use std::io;
use std::time::Duration;

use booth_protocol::Why;
use symphonia::core::errors::Error as FormatError;

use crate::RateError;

const GET_FFMPEG: &str = if cfg!(target_os = "macos") {
    "Install it with: brew install ffmpeg"
} else if cfg!(windows) {
    "Install it with: winget install ffmpeg"
} else {
    "Install it with your package manager, as in: sudo apt install ffmpeg"
};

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

    /// For a page to word.
    pub fn why(&self) -> Why {
        match &self.cause {
            Cause::Unsupported(_) | Cause::NoFfmpeg => Why::ProgramMissing { program: "ffmpeg".into() },
            Cause::Ffmpeg(said) => Why::ProgramFailed { program: "ffmpeg".into(), said: said.clone() },
            Cause::Empty | Cause::NoTrack => Why::NoSound,
            Cause::Malformed(_) | Cause::Rate(_) => Why::RecordingDamaged,
            _ if self.is_damage() => Why::RecordingDamaged,
            _ => Why::NotARecording,
        }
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
    #[error("it is not audio in a format that booth reads. Choose a recording or a video")]
    NotAudio,
    #[error("it is not audio in a format that booth reads by itself, and any other needs ffmpeg. {GET_FFMPEG}")]
    NoFfmpeg,
    #[error("it has no sound track. Choose a file that was recorded with sound")]
    NoTrack,
    #[error("it has no sound track {wanted:?}. Give --track one of these: {tracks}")]
    NoSuchTrack { wanted: String, tracks: String },
    #[error("booth needs ffmpeg to read {0}. {GET_FFMPEG}")]
    Unsupported(String),
    #[error("booth cannot read {0} from a pipe. Give the file's name instead")]
    UnsupportedInPipe(String),
    #[error("ffmpeg cannot read it ({0}). Try a newer ffmpeg, or another copy")]
    Ffmpeg(String),
    #[error("booth needs ffmpeg to write a video. {GET_FFMPEG}")]
    NoFfmpegToWrite,
    #[error("it has no picture. Write a .wav or an .srt instead")]
    NoPicture,
    #[error("ffmpeg cannot copy its picture into this kind of file ({0}). Write an .mkv, and check the free space")]
    Uncopied(String),
    #[error("it is not Unicode text. Save it as UTF-8")]
    NotUnicode,
    #[error("it has no subtitles. Each needs a line such as 00:00:01,000 --> 00:00:03,500, and its text below")]
    NoCues,
    #[error(
        "the times on line {0} cannot be read, or end before they start. Write them as 00:00:01,000 --> 00:00:03,500"
    )]
    BadTimes(usize),
    #[error("it is larger than {0} MB, which no subtitles are. Choose another file")]
    TooLarge(u64),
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

impl Cause {
    pub(crate) fn of(self, name: impl ToString) -> Error {
        Error { name: name.to_string(), cause: self }
    }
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
            FormatError::Unsupported(what) if !what.contains("missing") => {
                Self::Unsupported(format!("its kind of sound ({what})"))
            }
            FormatError::Unsupported(what) | FormatError::DecodeError(what) => Self::Malformed(what.into()),
            other => Self::Malformed(other.to_string()),
        }
    }
}

pub(crate) fn clock(time: &Duration) -> String {
    format!("{}:{:02}.{}", time.as_secs() / 60, time.as_secs() % 60, time.subsec_millis() / 100)
}
