//! What the user has asked for, and where booth's files are.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use booth_models::Model;
use booth_protocol::{Cadence, Direction};
use booth_voice::Voice;

use crate::{EngineName, Models};

/// The settings that bear on the engine and the voice. It is made once, so nothing that changes later affects a restart.
#[derive(Clone)]
#[expect(missing_docs, reason = "the plain fields are the settings of docs/command-line.md")]
pub struct Request {
    pub direction: Direction,
    pub engine: EngineName,
    pub engine_cmd: Option<CommandLine>,
    /// One of [`crate::recognizers`], in any letter case.
    pub recognizer: Option<String>,
    pub translator: Option<String>,
    pub translator_model: Option<String>,
    pub policy: Option<Cadence>,
    pub whisper_model: &'static Model,
    pub hy_model: Option<PathBuf>,
    pub hy_mmproj: Option<PathBuf>,
    pub hy_args: Option<CommandLine>,
    pub hy_binary: Option<PathBuf>,
    pub remote: Option<String>,
    pub remote_model: Option<String>,
    pub threads: Option<NonZeroUsize>,
    pub voice: Option<&'static Voice>,
    pub voice_cmd: Option<CommandLine>,
    /// Whether to fail rather than give the spoken words alone.
    pub must_translate: bool,
    pub places: Places,
    pub models: Models,
}

impl Request {
    /// Whether `--translator none` is in force.
    pub fn has_no_translator(&self) -> bool {
        self.may_cascade() && self.translator.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("none"))
    }

    /// Whether the engine is left to be chosen, so that the cascade's settings count.
    pub(crate) fn may_cascade(&self) -> bool {
        self.engine_cmd.is_none() && matches!(self.engine, EngineName::Auto | EngineName::Cascade)
    }
}

/// Where booth itself is installed.
#[derive(Debug, Clone)]
pub struct Places {
    /// This program. Once another has been installed over it, the system can no longer say where it was.
    pub program: PathBuf,
    /// The folder of native libraries.
    pub libraries: PathBuf,
}

/// A program and its arguments.
#[derive(Debug, Clone)]
pub struct CommandLine {
    /// A path, or a name to look for on `PATH`.
    pub program: String,
    /// What follows it.
    pub args: Vec<String>,
}

/// A request that makes no sense, as against one that failed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
