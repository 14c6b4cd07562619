//! The `whisper` engine: what it offers, and how it is started.

use std::sync::Arc;

use anyhow::Result;
use booth_core::{Direction, EngineProfile, Language, OtherDirections, Pace};
use booth_engines::WhisperOptions;

use super::Engine;
use crate::cli::{self, Options};
use crate::{places, store};

pub fn engine(options: &Options, pace: Pace) -> Result<Engine> {
    // Only large-v3 knows Cantonese as a language of its own.
    let spoken = || Language::all().filter(|language| language.code() != "yue").chain([Language::ZH_TW]);
    let into_english = spoken().map(Some).chain([None]).map(|source| Direction { source, target: Language::EN });
    let captions =
        spoken().filter(|&target| target != Language::EN).map(|target| Direction { source: Some(target), target });
    let profile = EngineProfile {
        name: "whisper".to_owned(),
        framed: true,
        cuts_sentences: true,
        directions: into_english.chain(captions).collect(),
        other_directions: OtherDirections::Captioned,
    };

    let (store, model) = (store::open(options)?, options.whisper_model);
    let mut launch = super::built_in(options, "whisper", pace)?;
    launch.args.push(format!("--whisper-model={}", model.id).into());
    launch.args.extend(options.threads.map(|threads| format!("--threads={threads}").into()));
    launch.prepare =
        Some(Arc::new(move |report| store::fetch(&store, &[model], report).map_err(|error| error.to_string())));
    Ok(Engine { profile, launch, models: vec![model] })
}

pub fn run(options: &Options, arguments: &cli::Engine) -> Result<()> {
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
