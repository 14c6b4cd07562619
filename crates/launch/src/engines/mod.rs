//! The engines. Each has a file here that says what it offers, and makes and runs its spec. This one lists them.

pub(crate) mod cascade;
pub(crate) mod hy_simulmt;
pub(crate) mod remote;
pub(crate) mod whisper;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use booth_core::{EngineProfile, OtherDirections, Pace, Settings};
use booth_models::Model;
use booth_protocol::{Cadence, Direction};
use booth_runtime::{Launch, Prepare};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

pub use self::cascade::recognizers;
use self::hy_simulmt::Installation;
use crate::auto::Auto;
use crate::spec::Child;
use crate::{CommandLine, Effort, Request, Spec, Usage, translation, unwatched};

/// What `--engine` can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[expect(missing_docs, reason = "they are those of docs/engines.md")]
pub enum EngineName {
    Auto,
    HySimulmt,
    Cascade,
    Whisper,
    Remote,
}

/// The engines that are part of this program.
#[derive(Debug, Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[expect(missing_docs, reason = "they are those of docs/engines.md")]
pub enum BuiltIn {
    Cascade,
    Whisper,
    Remote,
}

/// What is particular to one of those.
#[derive(Clone, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Parts {
    Cascade(cascade::Parts),
    Whisper(whisper::Parts),
    Remote(remote::Parts),
}

/// How any of them is run.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Mode {
    /// The first direction.
    pub direction: Direction,
    /// The first latency.
    pub latency: booth_protocol::Latency,
    /// Whether stdin carries frames, or else plain PCM.
    pub framed: bool,
    /// Whether someone is speaking now, so that it catches up rather than take a step for each block.
    pub live: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EngineSpec {
    parts: Parts,
    mode: Mode,
}

impl EngineSpec {
    pub fn name(&self) -> &'static str {
        (&self.parts).into()
    }

    pub fn run(self) -> Result<()> {
        match self.parts {
            Parts::Cascade(parts) => parts.run(self.mode),
            Parts::Whisper(parts) => Ok(booth_engines::run_whisper(parts.options(self.mode))?),
            Parts::Remote(parts) => parts.run(self.mode),
        }
    }
}

impl BuiltIn {
    /// The spec for running it by hand, with exactly the parts named, which this fetches.
    pub fn spec(self, request: &Request, mode: Mode, rescore: bool) -> Result<Spec> {
        let (parts, models) = match self {
            Self::Cascade => cascade::Cascade::find(request)?.as_named(request, rescore, mode.live)?,
            Self::Whisper => (Parts::Whisper(whisper::Parts::of(request)), vec![request.whisper_model]),
            Self::Remote => (Parts::Remote(remote::Parts::of(request)?), Vec::new()),
        };
        request.models.fetch(&models, &mut unwatched)?;
        Ok(Spec(Child::Engine(EngineSpec { parts, mode })))
    }
}

/// An engine that has been chosen.
#[derive(Clone)]
pub struct Engine {
    /// What it can do.
    pub profile: EngineProfile,
    /// What it needs from the store.
    pub models: Vec<&'static Model>,
    pub(crate) start: Start,
}

#[derive(Clone)]
pub(crate) enum Start {
    Program(Launch),
    BuiltIn { program: PathBuf, parts: Parts, live: bool, prepare: Prepare },
}

impl Engine {
    /// This program, as the framed engine of these parts.
    fn built_in(
        request: &Request,
        pace: Pace,
        profile: EngineProfile,
        parts: Parts,
        models: Vec<&'static Model>,
    ) -> Self {
        let (program, prepare) = (request.places.program.clone(), request.models.preparation(models.clone()));
        Self { profile, models, start: Start::BuiltIn { program, parts, live: pace != Pace::Unhurried, prepare } }
    }

    fn external(command: &CommandLine, default: Direction) -> Self {
        let mut directions = hy_simulmt::DIRECTIONS.to_vec();
        if !directions.contains(&default) {
            directions.push(default);
        }
        let name = Path::new(&command.program).file_name().unwrap_or_default().display().to_string();
        let args = command.args.iter().map(OsString::from).collect();
        Self {
            profile: EngineProfile {
                framed: false,
                other_directions: OtherDirections::Tried,
                ..EngineProfile::framed(&name, directions)
            },
            models: Vec::new(),
            start: Start::Program(Launch { program: command.program.clone().into(), args, ..Launch::default() }),
        }
    }

    /// With the same threads, but made to skip no step, and to translate as seldom as it ever would.
    pub(crate) fn for_timing(mut self) -> Self {
        if let Start::BuiltIn { parts, live, .. } = &mut self.start {
            *live = false;
            if let Parts::Cascade(cascade) = parts {
                cascade.cadence = Some(Cadence::Sentences);
            }
        }
        self
    }

    pub(crate) fn launch(&self, Settings { direction, latency }: Settings) -> Launch {
        match self.start.clone() {
            Start::Program(launch) => launch,
            Start::BuiltIn { program, parts, live, prepare } => {
                let mode = Mode { direction, latency, framed: true, live };
                Spec(Child::Engine(EngineSpec { parts, mode })).launch(program, Some(prepare))
            }
        }
    }
}

/// The engine of a request, which may be left open until it is started.
pub struct Engines(Choice);

enum Choice {
    Fixed(Box<Engine>),
    Open(Arc<Auto>),
}

impl Engines {
    /// Fetches and runs nothing.
    pub fn new(request: &Request, pace: Pace) -> Result<Self> {
        if request.remote.is_some() && request.engine != EngineName::Remote {
            tracing::warn!("--remote is used only with --engine remote");
        }
        let engines = Self::find(request, pace)?;
        if matches!(engines.0, Choice::Fixed(_)) && (request.recognizer.is_some() || request.translator.is_some()) {
            tracing::warn!("--recognizer and --translator are used only with --engine cascade or auto");
        }
        Ok(engines)
    }

    /// The same for a request whose idle settings have been warned of.
    pub fn find(request: &Request, pace: Pace) -> Result<Self> {
        let fixed = match (&request.engine_cmd, request.engine) {
            (Some(command), _) => Engine::external(command, request.direction),
            (None, EngineName::Auto | EngineName::Cascade) => return Ok(Self(Choice::Open(Auto::new(request, pace)?))),
            (None, EngineName::HySimulmt) => Installation::find(request).engine(request),
            (None, EngineName::Whisper) => whisper::engine(request, pace),
            (None, EngineName::Remote) => remote::engine(request, pace)?,
        };
        Ok(Self(Choice::Fixed(fixed.into())))
    }

    /// The engine that reads the subtitles in `file` in place of hearing speech, and translates them if it must.
    pub fn for_subtitles(request: &Request, file: &Path) -> Result<Self> {
        Ok(Self(Choice::Fixed(cascade::Cascade::find(request)?.reader(request, file)?.into())))
    }

    /// The engine for `direction`, with what it offers and why it was chosen.
    pub fn choose(&self, direction: Direction, effort: Effort) -> Result<Engine> {
        match &self.0 {
            Choice::Fixed(engine) => Ok(Engine::clone(engine)),
            Choice::Open(auto) => auto.choose(direction, effort),
        }
    }

    /// Refuses a request that must be translated and will not be, as far as that is known before any download.
    pub fn check_translation(&self, request: &Request) -> Result<()> {
        if !request.must_translate {
            return Ok(());
        }
        if !request.may_cascade() || request.has_no_translator() {
            let engine = self.choose(request.direction, Effort::Hopeful)?;
            translation::check_engine(request, &engine, request.direction).map_err(|why| Usage(why.to_string()))?;
        }
        translation::check_server(request).map(drop)
    }

    /// How to start the engine for these settings.
    pub fn launch(&self, settings: Settings) -> Launch {
        match &self.0 {
            Choice::Fixed(engine) => engine.launch(settings),
            Choice::Open(auto) => auto.clone().launch(settings),
        }
    }
}
