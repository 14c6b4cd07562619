//! Chooses the engine that the options call for, and is that engine when run as `booth engine`.

mod hy_simulmt;
mod remote;
mod whisper;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use booth_core::{Direction, EngineProfile, OtherDirections, Pace};
use booth_models::Model;
use booth_server::Launch;

use self::hy_simulmt::Installation;
use crate::cli::{self, BuiltIn, CommandLine, EngineName, Options};
use crate::setup;

pub struct Engine {
    pub profile: EngineProfile,
    pub launch: Launch,
    /// What it needs from the store.
    pub models: Vec<&'static Model>,
}

pub fn choose(options: &Options, pace: Pace) -> Result<Engine> {
    match (&options.engine_cmd, options.engine) {
        (Some(command), _) => Ok(external(command, options.direction)),
        (None, EngineName::Auto) => auto(options, pace),
        (None, EngineName::HySimulmt) => Ok(Installation::find(options)?.engine(options)),
        (None, EngineName::Whisper) => whisper::engine(options, pace),
        (None, EngineName::Remote) => remote::engine(options, pace),
    }
}

/// Never `remote`: audio leaves the machine only when the user says so.
fn auto(options: &Options, pace: Pace) -> Result<Engine> {
    if options.remote.is_some() {
        tracing::warn!("--remote is used only with --engine remote");
    }
    let installation = Installation::find(options)?;
    let unsuited = (!hy_simulmt::DIRECTIONS.contains(&options.direction)).then_some("it does only zh-en and en-zh");
    let Some(reason) = installation.lack().or(unsuited) else { return Ok(installation.engine(options)) };
    tracing::info!("using whisper, and passing over hy-simulmt because {reason}");
    whisper::engine(options, pace)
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
            name,
            framed: false,
            cuts_sentences: false,
            directions,
            other_directions: OtherDirections::Tried,
        },
        launch: Launch { program: command.program.clone().into(), args, prepare: None },
        models: Vec::new(),
    }
}

/// This program as the framed engine `name`.
fn built_in(options: &Options, name: &str, pace: Pace) -> Result<Launch> {
    let mut launch = setup::own_child(options, "engine")?;
    launch.args.extend([name.into(), "--framed".into()]);
    launch.args.extend((pace == Pace::Unhurried).then(|| "--every-block".into()));
    Ok(launch)
}

pub fn run_as_child(options: &Options, arguments: &cli::Engine) -> Result<()> {
    match arguments.name {
        BuiltIn::Whisper => whisper::run(options, arguments),
        BuiltIn::Remote => remote::run(options, arguments),
    }
}
