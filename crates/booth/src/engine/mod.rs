//! Chooses the engine that the options call for, and is that engine when run as `booth engine`.

mod auto;
mod cascade;
mod hy_simulmt;
mod remote;
pub mod self_check;
mod whisper;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use booth_core::{EngineProfile, OtherDirections, Pace};
use booth_models::Model;
use booth_protocol::Direction;
use booth_runtime::Launch;

use self::auto::Auto;
pub use self::auto::Effort;
use self::hy_simulmt::Installation;
use crate::cli::{self, BuiltIn, CommandLine, EngineName, Options};
use crate::setup;

#[derive(Clone)]
pub struct Engine {
    pub profile: EngineProfile,
    pub launch: Launch,
    /// What it needs from the store.
    pub models: Vec<&'static Model>,
}

/// What the options leave open.
pub enum Engines {
    Fixed(Box<Engine>),
    Open(Arc<Auto>),
}

impl Engines {
    pub fn new(options: &Options, pace: Pace) -> Result<Self> {
        if options.remote.is_some() && options.engine != EngineName::Remote {
            tracing::warn!("--remote is used only with --engine remote");
        }
        let fixed = match (&options.engine_cmd, options.engine) {
            (Some(command), _) => external(command, options.direction),
            (None, EngineName::Auto | EngineName::Cascade) => return Auto::new(options, pace).map(Self::Open),
            (None, EngineName::HySimulmt) => Installation::find(options)?.engine(options),
            (None, EngineName::Whisper) => whisper::engine(options, pace)?,
            (None, EngineName::Remote) => remote::engine(options, pace)?,
        };
        if options.recognizer.is_some() || options.translator.is_some() {
            tracing::warn!("--recognizer and --translator are used only with --engine cascade or auto");
        }
        Ok(Self::Fixed(fixed.into()))
    }

    pub fn choose(&self, direction: Direction, effort: Effort) -> Result<Engine> {
        match self {
            Self::Fixed(engine) => Ok(Engine::clone(engine)),
            Self::Open(auto) => auto.choose(direction, effort),
        }
    }

    /// The next choice tries every download and every check again.
    pub fn forget(&self) {
        if let Self::Open(auto) = self {
            auto.forget();
        }
    }

    pub fn launch(&self, direction: Direction) -> Launch {
        match self {
            Self::Fixed(engine) => engine.launch.clone(),
            Self::Open(auto) => auto.clone().launch(direction),
        }
    }
}

fn external(command: &CommandLine, default: Direction) -> Engine {
    let mut directions = hy_simulmt::DIRECTIONS.to_vec();
    if !directions.contains(&default) {
        directions.push(default);
    }
    let name = Path::new(&command.program).file_name().unwrap_or_default().display().to_string();
    let args = command.args.iter().map(OsString::from).collect();
    Engine {
        profile: EngineProfile {
            framed: false,
            other_directions: OtherDirections::Tried,
            ..EngineProfile::framed(&name, directions)
        },
        launch: Launch { program: command.program.clone().into(), args, prepare: None },
        models: Vec::new(),
    }
}

/// This program as the framed engine `name`.
fn built_in(options: &Options, name: &str, pace: Pace) -> Result<Launch> {
    let mut launch = setup::own_child(options, "engine")?;
    launch.args.extend([name, "--framed", "--whisper-model", &options.whisper_model.id].map(OsString::from));
    launch.args.extend(options.threads.map(|threads| format!("--threads={threads}").into()));
    launch.args.extend((pace == Pace::Unhurried).then(|| "--every-block".into()));
    Ok(launch)
}

pub fn run_as_child(options: &Options, arguments: &cli::Engine) -> Result<()> {
    match arguments.name {
        BuiltIn::Cascade => cascade::run(options, arguments),
        BuiltIn::Whisper => Ok(booth_engines::run_whisper(whisper::child_options(options, arguments)?)?),
        BuiltIn::Remote => remote::run(options, arguments),
    }
}
