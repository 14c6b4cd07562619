//! The `whisper` engine: what it offers, and how it is started.

use std::num::NonZeroUsize;

use booth_core::{EngineProfile, OtherDirections, Pace};
use booth_engines::WhisperOptions;
use booth_models::{Model, Role};
use booth_protocol::{Direction, Language};
use serde::{Deserialize, Serialize};

use super::{Engine, Mode};
use crate::Request;
use crate::spec::Location;

#[derive(Clone, Serialize, Deserialize)]
pub struct Parts {
    model_dir: Location,
    lib_dir: Location,
    threads: Option<NonZeroUsize>,
}

impl Parts {
    pub fn of(request: &Request) -> Self {
        let model_dir = request.models.store.folder(request.whisper_model).into();
        Self { model_dir, lib_dir: request.places.libraries.clone().into(), threads: request.threads }
    }

    /// Unless the user has given a number.
    pub fn or_threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: self.threads.or(Some(threads)), ..self }
    }

    pub fn options(self, Mode { direction, latency, framed, live }: Mode) -> WhisperOptions {
        let (model_dir, lib_dir) = (self.model_dir.into(), self.lib_dir.into());
        WhisperOptions { model_dir, lib_dir, direction, latency, framed, catch_up: live, threads: self.threads }
    }
}

/// Whether it knows the spoken languages. Cantonese is the one that only some sizes have, as the catalogue says.
pub fn hears(model: &Model, direction: Direction) -> bool {
    let has_cantonese = model.languages.iter().any(|code| code == Language::YUE.code());
    has_cantonese || direction.ways().all(|way| way.source != Some(Language::YUE))
}

/// Whether it gives all that `direction` asks for.
pub fn serves(model: &Model, direction: Direction) -> bool {
    hears(model, direction) && direction.ways().all(|way| way.target == Language::EN || way.is_captions())
}

pub fn directions(model: &Model) -> Vec<Direction> {
    let spoken = || Language::all().chain([Language::ZH_TW]);
    let into_english = spoken().map(Some).chain([None]).map(|source| Direction::new(source, Language::EN));
    let captions = spoken().filter(|&target| target != Language::EN).map(Direction::captions);
    into_english.chain(captions).filter(|&direction| serves(model, direction)).collect()
}

/// The next smaller Whisper.
pub fn smaller(model: &Model) -> Option<&'static Model> {
    Model::with_role(Role::Whisper).filter(|other| other.bytes() < model.bytes()).max_by_key(|other| other.bytes())
}

/// The flag for it.
pub fn lighter(model: &Model) -> Option<String> {
    Some(format!("--whisper-model {}", smaller(model)?.id.trim_start_matches("whisper-")))
}

pub fn engine(request: &Request, pace: Pace) -> Engine {
    let profile = EngineProfile {
        uses_glossary: true,
        both_ways: true,
        other_directions: OtherDirections::Captioned,
        lighter: lighter(request.whisper_model),
        ..EngineProfile::framed("whisper", directions(request.whisper_model))
    };
    Engine::built_in(request, pace, profile, super::Parts::Whisper(Parts::of(request)), vec![request.whisper_model])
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
        let no_larger = Model::with_role(Role::Whisper).filter(|model| model.bytes() <= bytes[0]).count();
        assert!(bytes.len() == no_larger && bytes.is_sorted_by(|a, b| a > b), "{bytes:?}");
    }
}
