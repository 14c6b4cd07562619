//! Why something is wrong: in English, and as values that a page can word in any language.

#![expect(missing_docs, reason = "static/strings/en.js has the words for each kind")]

use std::fmt::Display;
use std::path::Path;

use serde::{Deserialize, Serialize};
use strum::{EnumDiscriminants, EnumIter, IntoStaticStr};

use crate::Language;

/// A fault, with its cure.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{text}")]
pub struct Cause {
    /// In English.
    #[serde(rename = "cause")]
    pub text: String,
    /// `None` if the text is another program's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Box<Why>>,
}

impl Cause {
    /// Another program's own words.
    pub fn quoted(text: impl Display) -> Self {
        Self { text: text.to_string(), why: None }
    }

    /// The same fault in other words.
    pub fn worded(self, text: impl Display) -> Self {
        Self { text: text.to_string(), ..self }
    }
}

/// A kind of fault, and its values. Each has words in `static/strings`, in which `said` follows as it is: it is what
/// another program has printed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, EnumDiscriminants)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum_discriminants(name(WhyKind), derive(EnumIter, IntoStaticStr))]
#[strum_discriminants(strum(serialize_all = "snake_case"), doc = "A [`Why`] without its values.")]
pub enum Why {
    // Programs
    Ended { said: String },
    NotLoading,
    NotAnswering,
    CannotRun { program: String, said: String },
    ProgramFailed { program: String, said: String },
    ProgramMissing { program: String },
    NotBuilt,
    BadInstallation { path: String },

    // Downloads and the disk
    DownloadFailed { model: String, path: String, said: String },
    DownloadCancelled,
    WrongFile { path: String },
    NoRoom { path: String, needed: u64, present: u64 },
    NoMemory { model: String, needed: u64, present: u64 },
    DiskFull { path: String },
    Unwritable { path: String, said: String },

    // Models
    ModelMissing { model: String },
    ModelDamaged { path: String },
    ModelFailed { said: String },
    NoSuchFile { path: String, flag: String },
    OtherLanguages,
    NoCantonese,
    TooSlow,
    FailedCheck,

    // Translators
    ServerUnreachable { url: String, said: String },
    ServerWantsKey { url: String, variable: String },
    ServerRefuses { url: String, said: String },
    ServerSlow,
    TranslatorSlow,
    NoTranslation,

    // Voices
    NoVoice { language: Language },
    PhraseFailed,

    // The computer's sound
    NoSoundServer,
    SoundServerLocked,
    SoundSystemFailed { said: String },
    OtherBooth,
    OldSystem,
    CaptureFinished,
    NoOutputDevice,
    OutputUnusable { device: String },

    // Recordings
    NotARecording,
    NoSound,
    NoSpeech,
    RecordingDamaged,
    Incomplete,

    // The history
    HistoryNewer { path: String },
    HistoryBusy { path: String },
    HistoryDamaged { path: String },

    // Glossaries. A list of terms has no lines, and so has 0.
    TooManyTerms,
    NoTerm { line: u64, translation: String },
    TermTooLong { line: u64, term: String },
    TermConflict { line: u64, term: String, first: String, second: String },
    TooManyColumns { line: u64 },
    OpenQuote { line: u64 },
    TermOrPair { line: u64 },
    LostCharacters { line: u64 },
    NotUnicode,
    BadWorkbook,
}

impl Why {
    /// With its English words.
    pub fn worded(self, text: impl Display) -> Cause {
        Cause { text: text.to_string(), why: Some(self.into()) }
    }

    /// For a fault of the file system at `path`.
    pub fn of_file(path: &Path, error: &std::io::Error) -> Self {
        use std::io::ErrorKind::{QuotaExceeded, StorageFull};
        let path = path.display().to_string();
        match error.kind() {
            StorageFull | QuotaExceeded => Self::DiskFull { path },
            _ => Self::Unwritable { path, said: error.to_string() },
        }
    }
}
