//! Chooses the engine that the options call for, and is that engine when run as `booth engine`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use booth_core::{Direction, EngineProfile, Language, Pace};
use booth_engines::WhisperOptions;
use booth_models::Model;
use booth_server::Launch;

use crate::cli::{self, CommandLine, Options};
use crate::{places, setup, store};

/// The models that the engine needs.
pub fn models(options: &Options) -> Vec<&'static Model> {
    if options.engine_cmd.is_some() { Vec::new() } else { vec![options.whisper_model] }
}

pub fn choose(options: &Options, pace: Pace) -> Result<(EngineProfile, Launch)> {
    match &options.engine_cmd {
        Some(command) => Ok(external(command, options.direction)),
        None => whisper(options, pace),
    }
}

fn external(command: &CommandLine, default: Direction) -> (EngineProfile, Launch) {
    let mut directions = vec![Direction::ZH_EN, Direction { source: Some(Language::EN), target: Language::ZH }];
    if !directions.contains(&default) {
        directions.push(default);
    }
    let name = Path::new(&command.program).file_name().unwrap_or_default().display().to_string();
    let args = command.args.iter().map(OsString::from).collect();
    (
        EngineProfile { name, framed: false, directions, takes_any_direction: true },
        Launch { program: command.program.clone().into(), args, prepare: None },
    )
}

fn whisper(options: &Options, pace: Pace) -> Result<(EngineProfile, Launch)> {
    // Only large-v3 knows Cantonese as a language of its own.
    let spoken = || Language::all().filter(|language| language.code() != "yue").chain([Language::ZH_TW]).map(Some);
    let into_english = spoken().chain([None]).map(|source| Direction { source, target: Language::EN });
    let captions = spoken().filter_map(|source| Some(Direction { source, target: source? }));
    let directions = into_english.chain(captions.filter(|direction| direction.target != Language::EN)).collect();

    let (store, model) = (store::open(options)?, options.whisper_model);
    let mut launch = setup::own_child(options, "engine")?;
    launch.args.extend(["whisper", "--framed", "--whisper-model", &model.id].map(OsString::from));
    launch.args.extend(options.threads.map(|threads| format!("--threads={threads}").into()));
    launch.args.extend((pace == Pace::Unhurried).then(|| "--every-block".into()));
    launch.prepare =
        Some(Arc::new(move |report| store::fetch(&store, &[model], report).map_err(|error| error.to_string())));
    Ok((EngineProfile { name: "whisper".to_owned(), framed: true, directions, takes_any_direction: false }, launch))
}

pub fn run_as_child(options: &Options, arguments: &cli::Engine) -> Result<()> {
    let store = store::open(options)?;
    store::fetch(&store, &[options.whisper_model], &mut |_, _| {})?;
    Ok(booth_engines::run_whisper(WhisperOptions {
        model_dir: store.folder(options.whisper_model),
        lib_dir: places::libraries()?,
        direction: options.direction,
        latency: options.latency.unwrap_or_default(),
        framed: arguments.framed,
        catch_up: !arguments.every_block,
        threads: options.threads,
    })?)
}
