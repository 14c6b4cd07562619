//! Turns the options into what a session runs on.

use std::iter::once;
use std::rc::Rc;

use anyhow::Result;
use booth_core::{Config, MIN_BACKLOG, Pace, Settings};
use booth_devices::Mouthpiece;
use booth_launch::{CommandLine, Effort, Engine, EngineName, Engines, Models, Request, Voices};
use booth_protocol::Latency;
use booth_protocol::wire::{Given, Source};
use booth_runtime::{Launch, Setup};

use crate::cli::{Options, Original, bad_usage};
use crate::{glossary, places, terminal};

/// The command of the child that undoes a killed booth's changes to the sound.
pub const GUARD_COMMAND: &str = "restore-sound";
/// For asking what `booth serve` would do.
pub const LIVE: Pace = Pace::Live { max_backlog: MIN_BACKLOG };

pub fn setup(options: &Options, pace: Pace, with_voice: bool) -> Result<Setup> {
    let request = request(options)?;
    setup_for(&request, Engines::new(&request, pace)?, options, pace, with_voice)
}

/// For the files that are sent to a server, which get an engine of their own.
pub fn for_uploads(live: &Setup, options: &Options) -> Result<Setup> {
    let engines = Engines::find(&request(options)?, Pace::Unhurried)?;
    let defaults = Settings { latency: Latency::Sentence, ..live.config.defaults };
    Ok(Setup {
        config: Config { defaults, pace: Pace::Unhurried, voice: false, dump: None, ..live.config.clone() },
        engine: Rc::new(move |settings| Launch { gives_way: true, ..engines.launch(settings) }),
        ..live.clone()
    })
}

pub fn setup_for(
    request: &Request,
    engines: Engines,
    options: &Options,
    pace: Pace,
    with_voice: bool,
) -> Result<Setup> {
    let (glossary, direction) = (glossary::read(options)?, request.direction);
    // What to tell clients until the engine has really been chosen.
    let Engine { mut profile, models, .. } = engines.choose(direction, Effort::Hopeful)?;
    profile.reasons.clear();
    if !std::mem::take(&mut profile.choices).is_empty() && options.engine == EngineName::Auto {
        "auto".clone_into(&mut profile.name);
    }
    if !profile.hears(direction) {
        return Err(bad_usage(profile.refusal(direction)).into());
    }
    engines.check_translation(request)?;
    if let Some(named) =
        options.voice.filter(|named| with_voice && !direction.ways().any(|way| named.speaks(way.target)))
    {
        tracing::warn!("the voice {} speaks {}, so it is not used for {direction}", named.name, named.language.name());
    }
    let (latency, dump) = match pace {
        Pace::Live { .. } | Pace::Held => (Latency::Balanced, places::dumps(options)?),
        // A recording is its own dump.
        Pace::Unhurried => (Latency::Sentence, None),
    };
    let config = Config {
        engine: profile,
        defaults: Settings { direction, latency: options.latency.unwrap_or(latency) },
        given: Given {
            run: booth_history::new_session_id(),
            direction: options.direction_is_given,
            latency: options.latency.is_some(),
        },
        glossary,
        pace,
        voice: with_voice,
        speaks_all: false,
        captures: Source::System,
        dump: dump.map(|folder| folder.display().to_string()),
        history: (!options.no_history).then(|| places::history(options)).transpose()?,
    };
    let missing = request.models.missing(&models);
    let engine = Rc::new(move |settings| engines.launch(settings));
    Ok(Setup {
        config,
        engine,
        missing,
        voice: Voices::new(request).launcher(pace != Pace::Unhurried).into(),
        sound: sound(options)?,
    })
}

pub fn sound(options: &Options) -> Result<booth_devices::Options> {
    let words = |command: CommandLine| once(command.program).chain(command.args).map(Into::into).collect();
    Ok(booth_devices::Options {
        original: match options.original {
            Original::Mute => booth_devices::Original::Mute,
            Original::Duck => booth_devices::Original::Duck,
            Original::Keep => booth_devices::Original::Keep,
        },
        capture_cmd: options.capture_cmd.clone().map(words),
        output_device: options.output_device.clone().filter(|name| !name.is_empty()),
        mouthpiece: None,
        // With no home there is no data folder, which only ducking on Windows would miss.
        state_folder: places::data(options).unwrap_or_else(|_| std::env::temp_dir()).join("sound"),
        guard_cmd: vec![places::installation()?.program.into(), GUARD_COMMAND.into()],
    })
}

pub fn mouthpiece(options: &Options) -> Mouthpiece {
    let [microphone, cable] =
        [&options.input_device, &options.virtual_mic].map(|name| name.clone().filter(|name| !name.is_empty()));
    Mouthpiece { microphone, cable }
}

pub fn request(options: &Options) -> Result<Request> {
    let places = places::installation()?;
    let models = Models::new(places::models(options)?, options.models_dir.is_some(), terminal::download_meter);
    let Options {
        direction,
        engine,
        engine_cmd,
        recognizer,
        translator,
        translator_model,
        policy,
        whisper_model,
        hy_model,
        hy_mmproj,
        hy_args,
        hy_binary,
        remote,
        remote_model,
        threads,
        voice,
        voice_cmd,
        ..
    } = options.clone();
    Ok(Request {
        direction,
        engine,
        engine_cmd,
        recognizer,
        translator,
        translator_model,
        policy,
        whisper_model,
        hy_model,
        hy_mmproj,
        hy_args,
        hy_binary,
        remote,
        remote_model,
        threads,
        voice,
        voice_cmd,
        must_translate: false,
        places,
        models,
    })
}
