//! The `whisper` engine: what it offers, and how it is started.

use anyhow::Result;
use booth_core::{Direction, EngineProfile, Language, OtherDirections, Pace};
use booth_engines::WhisperOptions;

use super::Engine;
use crate::cli::{self, Options};
use crate::{places, store};

/// Whether it gives all that `direction` asks for.
pub fn serves(direction: Direction) -> bool {
    // Only large-v3 knows Cantonese as a language of its own.
    direction.source.is_none_or(|source| source.code() != "yue")
        && (direction.target == Language::EN || direction.is_captions())
}

pub fn directions() -> Vec<Direction> {
    let spoken = || Language::all().chain([Language::ZH_TW]);
    let into_english = spoken().map(Some).chain([None]).map(|source| Direction { source, target: Language::EN });
    let captions =
        spoken().filter(|&target| target != Language::EN).map(|target| Direction { source: Some(target), target });
    into_english.chain(captions).filter(|&direction| serves(direction)).collect()
}

pub fn engine(options: &Options, pace: Pace) -> Result<Engine> {
    let profile = EngineProfile {
        cuts_sentences: true,
        other_directions: OtherDirections::Captioned,
        ..EngineProfile::framed("whisper", directions())
    };
    let models = vec![options.whisper_model];
    let mut launch = super::built_in(options, "whisper", pace)?;
    launch.prepare = Some(store::preparation(store::open(options)?, models.clone()));
    Ok(Engine { profile, launch, models })
}

pub fn child_options(options: &Options, arguments: &cli::Engine) -> Result<WhisperOptions> {
    let store = store::open(options)?;
    store::fetch(&store, &[options.whisper_model], &mut |_, _| {})?;
    Ok(WhisperOptions {
        model_dir: store.folder(options.whisper_model),
        lib_dir: places::libraries()?,
        direction: options.direction,
        latency: options.latency.unwrap_or_default(),
        framed: arguments.framed,
        catch_up: !arguments.every_block,
        threads: options.threads,
    })
}
