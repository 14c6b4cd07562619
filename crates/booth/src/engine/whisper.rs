//! The `whisper` engine: what it offers, and how it is started.

use anyhow::Result;
use booth_core::{EngineProfile, OtherDirections, Pace};
use booth_engines::WhisperOptions;
use booth_models::Model;
use booth_protocol::{Direction, Language};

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

/// The flag for the next smaller Whisper.
pub fn lighter(model: &Model) -> Option<String> {
    let size = match model.id.as_str() {
        "whisper-small" => "base",
        "whisper-base" => "tiny",
        _ => return None,
    };
    Some(format!("--whisper-model {size}"))
}

pub fn engine(options: &Options, pace: Pace) -> Result<Engine> {
    let profile = EngineProfile {
        uses_glossary: true,
        other_directions: OtherDirections::Captioned,
        lighter: lighter(options.whisper_model),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_to_a_slow_machine_leads_through_ever_smaller_models_that_exist() {
        let advised = |model: &&Model| {
            let size = lighter(model)?.replace("--whisper-model ", "whisper-");
            Some(Model::find(&size).unwrap())
        };
        let models = std::iter::successors(Model::find("whisper-small").ok(), advised).take(9);
        let bytes: Vec<u64> = models.map(|model| model.files.iter().map(|file| file.bytes).sum()).collect();
        assert!(bytes.len() == 3 && bytes.is_sorted_by(|a, b| a > b), "{bytes:?}");
    }
}
