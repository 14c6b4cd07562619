//! Turns the options into what a session runs on.

use std::iter::once;

use anyhow::Result;
use booth_core::{Config, MIN_BACKLOG, Pace, Settings};
use booth_protocol::Latency;
use booth_runtime::{Launch, Setup};

use crate::cli::{CommandLine, EngineName, Options, Original, bad_usage};
use crate::engine::{Effort, Engine, Engines};
use crate::{glossary, places, store, voice};

/// For asking what `booth serve` would do.
pub const LIVE: Pace = Pace::Live { max_backlog: MIN_BACKLOG };

pub fn setup(options: &Options, pace: Pace, with_voice: bool) -> Result<Setup> {
    let glossary = glossary::read(options)?;
    let engines = Engines::new(options, pace)?;
    // What to tell clients until the engine has really been chosen.
    let Engine { mut profile, models, .. } = engines.choose(options.direction, Effort::Hopeful)?;
    if !std::mem::take(&mut profile.choices).is_empty() && options.engine == EngineName::Auto {
        "auto".clone_into(&mut profile.name);
    }
    let direction = options.direction;
    if !profile.hears(direction) {
        let offered: Vec<_> = profile.directions.iter().take(4).map(ToString::to_string).collect();
        let problem = format!("the {} engine cannot do {direction}, only such as {}", profile.name, offered.join(", "));
        return Err(bad_usage(problem).into());
    }
    if let Some(named) = options.voice.filter(|named| with_voice && !named.speaks(direction.target)) {
        tracing::warn!("the voice {} speaks {}, so it is not used for {direction}", named.name, named.language.name());
    }
    let (latency, dump) = match pace {
        Pace::Live { .. } => (Latency::Balanced, places::dumps(options)?),
        // A recording is its own dump.
        Pace::Unhurried => (Latency::Sentence, None),
    };
    let config = Config {
        engine: profile,
        defaults: Settings { direction, latency: options.latency.unwrap_or(latency) },
        glossary,
        pace,
        voice: with_voice,
        dump: dump.map(|folder| folder.display().to_string()),
        history: (!options.no_history).then(|| places::history(options)).transpose()?,
        mutes_original: matches!(options.original, Original::Mute) && options.capture_cmd.is_none(),
    };
    let missing = store::missing(&store::open(options)?, &models);
    let engine = Box::new(move |direction| engines.launch(direction));
    Ok(Setup { config, engine, missing, voice: voice::launcher(options)?, sound: sound(options)? })
}

pub fn sound(options: &Options) -> Result<booth_devices::Options> {
    let guard = own_child(options, "restore-sound")?;
    let words = |command: CommandLine| once(command.program).chain(command.args).map(Into::into).collect();
    Ok(booth_devices::Options {
        original: match options.original {
            Original::Mute => booth_devices::Original::Mute,
            Original::Duck => booth_devices::Original::Duck,
            Original::Keep => booth_devices::Original::Keep,
        },
        capture_cmd: options.capture_cmd.clone().map(words),
        output_device: options.output_device.clone().filter(|name| !name.is_empty()),
        // With no home there is no data folder, which only ducking on Windows would miss.
        state_folder: places::data(options).unwrap_or_else(|_| std::env::temp_dir()).join("sound"),
        guard_cmd: once(guard.program).chain(guard.args).collect(),
    })
}

/// This program as a child that runs `command`, and finds the same files.
pub fn own_child(options: &Options, command: &str) -> Result<Launch> {
    let mut args = vec![command.into(), "--models-dir".into(), places::models(options)?.into()];
    args.extend(options.config.iter().flat_map(|file| ["--config".into(), file.into()]));
    Ok(Launch { program: places::program()?.into(), args, prepare: None })
}
