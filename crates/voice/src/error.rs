//! What can go wrong, in words that say how to mend it. Each message is complete: none has a source to print.

use std::io;
use std::path::{Path, PathBuf};

use booth_protocol::{Cause, Language, Why};

/// Why there is no speech.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the fields")]
pub enum Error {
    /// There is no such voice.
    #[error("there is no voice called {name:?}; the voices are {known}")]
    Unknown { name: String, known: String },

    /// The voice was asked for a language that is not its own.
    #[error("the voice {voice} does not speak {}. Choose another with --voice, or use --voice-cmd", language.name())]
    Language { voice: &'static str, language: Language },

    /// A model's files are absent, or known to be wrong.
    #[error("{model} lacks {}. Run: booth models fetch {model}", files.join(", "))]
    Missing { model: &'static str, files: Vec<String> },

    /// A model's files are there, and cannot be used.
    #[error("{model} cannot be loaded: {cause}. Run `booth models remove {model}`, and booth will download it again")]
    Model { model: &'static str, cause: String },

    /// A fault of the file system.
    #[error("cannot use {}: {cause}. Check its permissions, and that the disk has room", path.display())]
    Disk { path: PathBuf, cause: io::Error },

    /// A program that the voice works with is not installed.
    #[error("this voice needs the program {program}. Install it: {}", installing(program))]
    NoHelper { program: &'static str },

    /// Neither booth nor the system speaks the language.
    #[error("booth has no voice for {}: give it one with --voice-cmd", language.name())]
    NoVoice { language: Language },

    /// The user's synthesizer is not installed.
    #[error("{program:?} is not a program that can be run. Install it, or give its full path in --voice-cmd")]
    NoProgram { program: String },

    /// espeak-ng or the user's synthesizer did not do its job.
    #[error("{program} {fault}. Check that it works from a terminal{}", ending(stderr))]
    Program { program: String, fault: String, stderr: String },

    /// sherpa-onnx refused a phrase, and logged why.
    #[error("the voice gave no sound for this phrase. booth's log has the reason")]
    Synthesis,

    /// A phrase is past a limit.
    #[error("the phrase is too long to say: the limit is {limit}")]
    TooLong { limit: String },

    /// A line of stdin is not a job.
    #[error("cannot read a job: {0}. Each line must be like {{\"id\": 1, \"text\": \"Hello.\", \"speed\": 1}}")]
    Job(serde_json::Error),

    /// Stdin or stdout is broken.
    #[error("the voice lost its link to booth: {0}")]
    Pipe(io::Error),
}

fn installing(program: &str) -> String {
    match std::env::consts::OS {
        "macos" => format!("brew install {program}"),
        "windows" => "winget install eSpeak-NG.eSpeak-NG, or add the language's speech in Windows's settings".into(),
        _ => format!("sudo apt-get install {program}"),
    }
}

fn ending(stderr: &str) -> String {
    if stderr.is_empty() { String::new() } else { format!(". It said: {stderr}") }
}

impl Error {
    /// For a page to word.
    pub(crate) fn cause(&self) -> Cause {
        let why = match self {
            Self::Language { language, .. } | Self::NoVoice { language } => Why::NoVoice { language: *language },
            Self::Unknown { name, .. } => Why::ModelMissing { model: name.clone() },
            Self::Missing { model, .. } => Why::ModelMissing { model: model.to_string() },
            Self::Model { model, .. } => Why::ModelDamaged { path: model.to_string() },
            Self::Disk { path, cause } => Why::of_file(path, cause),
            Self::NoHelper { program } => Why::ProgramMissing { program: program.to_string() },
            Self::NoProgram { program } => Why::ProgramMissing { program: program.clone() },
            Self::Program { program, stderr, .. } => {
                Why::ProgramFailed { program: program.clone(), said: stderr.clone() }
            }
            Self::Synthesis | Self::TooLong { .. } => Why::PhraseFailed,
            Self::Job(_) | Self::Pipe(_) => Why::Ended { said: String::new() },
        };
        why.worded(self)
    }

    /// For `map_err` on any file operation at `path`.
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Disk { path: path.to_owned(), cause }
    }
}
