//! Chooses the voice for a language, and makes and runs its spec.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use booth_models::{Model, Store};
use booth_protocol::Language;
use booth_runtime::{Choice, Launch};
use booth_voice::{Synthesizer, Voice};
use serde::{Deserialize, Serialize};

use crate::spec::{Child, Location};
use crate::store::Report;
use crate::{CommandLine, Request, Spec};

/// The voices that a request allows.
#[derive(Clone)]
pub struct Voices(Arc<Request>);

impl Voices {
    /// Fetches and runs nothing.
    pub fn new(request: &Request) -> Self {
        Self(Arc::new(request.clone()))
    }

    /// In the order to try them. One that is installed is taken, so that a start needs no network.
    fn candidates(&self, language: Language) -> Vec<&'static Voice> {
        let named = self.0.voice.filter(|voice| voice.speaks(language));
        let all = named.map_or_else(|| Voice::defaults(language), |voice| vec![voice]);
        all.iter().find(|voice| self.missing_of(voice).is_empty()).map_or_else(|| all.clone(), |&voice| vec![voice])
    }

    fn missing_of(&self, voice: &Voice) -> Vec<String> {
        self.0.models.missing(&voice.models(&self.0.places.libraries))
    }

    /// The models of the first choice for `language`.
    pub fn models(&self, language: Language) -> Result<Vec<&'static Model>> {
        let first = self.candidates(language).first().copied().ok_or_else(|| no_voice(language))?;
        Ok(first.models(&self.0.places.libraries))
    }

    /// The best voice for `language` that can be had.
    pub fn fetch(&self, language: Language, report: Report) -> Result<&'static Voice> {
        let mut failure = no_voice(language);
        for voice in self.candidates(language) {
            match self.0.models.fetch(&voice.models(&self.0.places.libraries), report) {
                Ok(()) => return Ok(voice),
                Err(error) => failure = error.into(),
            }
            tracing::info!("the voice {} cannot be fetched", voice.name);
        }
        Err(failure)
    }

    /// How to start the voice for each language. Which one that is depends on what can then be fetched.
    pub fn launcher(self) -> Box<dyn Fn(Language) -> Launch> {
        Box::new(move |language| {
            let voices = self.clone();
            let choose = move |report: Report| {
                let spec = voices.spec(language, report).map_err(|error| error.to_string())?;
                Ok(Some(Choice { launch: spec.launch(voices.0.places.program.clone(), None), profile: None }))
            };
            Launch { prepare: Some(Arc::new(choose)), ..Launch::default() }
        })
    }

    /// The spec of the voice for `language`, which this fetches.
    pub fn spec(&self, language: Language, report: Report) -> Result<Spec> {
        let Request { voice_cmd, models, places, .. } = &*self.0;
        let speaker = match voice_cmd.clone() {
            Some(CommandLine { program, args }) => Speaker::Command { program, args },
            None => Speaker::BuiltIn {
                name: self.fetch(language, report)?.name.to_owned(),
                models_dir: models.dir.clone().into(),
                lib_dir: places.libraries.clone().into(),
            },
        };
        Ok(Spec(Child::Voice(VoiceSpec { language, speaker })))
    }
}

fn no_voice(language: Language) -> anyhow::Error {
    anyhow!("booth has no voice for {}: give it one with --voice-cmd", language.name())
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct VoiceSpec {
    language: Language,
    speaker: Speaker,
}

#[derive(Clone, Serialize, Deserialize)]
enum Speaker {
    BuiltIn { name: String, models_dir: Location, lib_dir: Location },
    Command { program: String, args: Vec<String> },
}

impl VoiceSpec {
    pub fn run(self) -> Result<()> {
        let synthesizer = match self.speaker {
            Speaker::Command { program, args } => Synthesizer::Command { program, args },
            Speaker::BuiltIn { name, models_dir, lib_dir } => Synthesizer::Voice {
                voice: Voice::find(&name)?,
                store: Store::new(models_dir.into()),
                lib_dir: lib_dir.into(),
            },
        };
        Ok(booth_voice::run(synthesizer, self.language)?)
    }
}
