//! Chooses the engine that the options call for, and is that engine when run as `booth engine`.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use booth_core::{Config, Direction, EngineProfile, Language, Latency, Pace, Settings};
use booth_engines::WhisperOptions;
use booth_models::Model;
use booth_server::{Launch, Setup};

use crate::cli::{self, CommandLine, Options, bad_usage};
use crate::{places, store};

/// The models that the engine needs.
pub fn models(options: &Options) -> Vec<&'static Model> {
    if options.engine_cmd.is_some() { Vec::new() } else { vec![options.whisper_model] }
}

pub fn setup(options: &Options, pace: Pace) -> Result<Setup> {
    let (profile, engine) = match &options.engine_cmd {
        Some(command) => external(command, options.direction),
        None => whisper(options, pace)?,
    };
    if !profile.hears(options.direction) {
        let problem = format!("the {} engine cannot do {}: try auto-en", profile.name, options.direction);
        return Err(bad_usage(problem).into());
    }
    let (latency, dump) = match pace {
        Pace::Live { .. } => (Latency::Balanced, places::dumps(options)?),
        // A recording is its own dump.
        Pace::Unhurried => (Latency::Sentence, None),
    };
    let config = Config {
        engine: profile,
        defaults: Settings { direction: options.direction, latency: options.latency.unwrap_or(latency) },
        pace,
        dump: dump.map(|folder| folder.display().to_string()),
    };
    Ok(Setup { config, engine, missing: store::missing(&store::open(options)?, &models(options)) })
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

    let mut args: Vec<OsString> = vec!["engine".into(), "whisper".into(), "--framed".into()];
    args.extend(["--whisper-model".into(), options.whisper_model.id.clone().into()]);
    args.extend(["--models-dir".into(), places::models(options)?.into()]);
    args.extend(options.threads.map(|threads| format!("--threads={threads}").into()));
    args.extend((pace == Pace::Unhurried).then(|| "--every-block".into()));
    let prepare = Some(store::preparation(store::open(options)?, options.whisper_model));
    Ok((
        EngineProfile { name: "whisper".to_owned(), framed: true, directions, takes_any_direction: false },
        Launch { program: places::program()?.into(), args, prepare },
    ))
}

pub fn run_as_child(options: &Options, arguments: &cli::Engine) -> Result<()> {
    let store = store::open(options)?;
    store::fetch(&store, options.whisper_model, |_| {})?;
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
