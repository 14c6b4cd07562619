//! The one value that a child of booth's own is given.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use booth_runtime::{Launch, Prepare};
use serde::{Deserialize, Serialize};

use crate::engines::EngineSpec;
use crate::voice::VoiceSpec;

/// The spec goes in the environment, because it may hold a key, and any user of the machine can read a command line.
const VARIABLE: &str = "BOOTH_CHILD_SPEC";
/// The child's last argument. The variable alone would also reach any booth that the child runs.
const FLAG: &str = "--from-spec";

/// All that a child needs to know.
#[derive(Clone, Serialize, Deserialize)]
pub struct Spec(pub(crate) Child);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Child {
    Engine(EngineSpec),
    Voice(VoiceSpec),
}

impl Spec {
    /// The spec that this process was started with, if it is a child.
    pub fn given() -> Option<Result<Self>> {
        let text = env::var(VARIABLE).ok().filter(|_| env::args_os().next_back().is_some_and(|last| last == FLAG))?;
        Some(serde_json::from_str(&text).context("another version of booth has been installed: start booth again"))
    }

    /// Is that child, on stdin and stdout, until stdin closes.
    pub fn run(self) -> Result<()> {
        match self.0 {
            Child::Engine(engine) => engine.run(),
            Child::Voice(voice) => voice.run(),
        }
    }

    /// How to start `program` as that child. Its other arguments only name it in a list of processes.
    pub(crate) fn launch(&self, program: PathBuf, prepare: Option<Prepare>) -> Launch {
        let name = match &self.0 {
            Child::Engine(engine) => vec!["engine", engine.name()],
            Child::Voice(_) => vec!["voice"],
        };
        let args = name.into_iter().chain([FLAG]).map(OsString::from).collect();
        Launch {
            program: program.into(),
            args,
            env: vec![(VARIABLE, booth_protocol::json(self))],
            prepare,
            gives_way: false,
        }
    }
}

/// A path that comes through JSON whole, even if it is not Unicode.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Location(OsString);

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        Self(path.into())
    }
}

impl From<Location> for PathBuf {
    fn from(location: Location) -> Self {
        location.0.into()
    }
}
