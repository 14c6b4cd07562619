//! Chooses the voice for a language, and makes and runs its spec.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;
use booth_models::{Error, Model, Store};
use booth_protocol::{Cause, Language};
use booth_runtime::{Choice, Launch, Report};
use booth_voice::{OwnVoice, Synthesizer, Voice};
use serde::{Deserialize, Serialize};

use crate::cores::Cores;
use crate::memo::Memo;
use crate::spec::{Child, Location};
use crate::{CommandLine, Request, Spec, cause};

/// The voices that a request allows.
#[derive(Clone)]
pub struct Voices(Arc<Request>);

impl Voices {
    /// Fetches and runs nothing.
    pub fn new(request: &Request) -> Self {
        Self(Arc::new(request.clone()))
    }

    fn named(&self, language: Language) -> Option<&'static Voice> {
        self.0.voice.filter(|voice| voice.speaks(language))
    }

    /// In the order to try them.
    fn candidates(&self, language: Language) -> Vec<&'static Voice> {
        self.named(language).map_or_else(|| Voice::defaults(language), |voice| vec![voice])
    }

    fn models_of(&self, voice: &Voice) -> Vec<&'static Model> {
        voice.models(&self.0.places.libraries)
    }

    fn installed(&self, language: Language) -> Option<&'static Voice> {
        self.candidates(language).into_iter().find(|voice| self.0.models.missing(&self.models_of(voice)).is_empty())
    }

    /// The models of the best voice for `language` that is installed, or else of the best. The system's need none.
    pub fn models(&self, language: Language) -> Vec<&'static Model> {
        let voice = self.installed(language).or(self.candidates(language).first().copied());
        voice.map(|voice| self.models_of(voice)).unwrap_or_default()
    }

    /// The best voice for `language` that can be had, if booth has any of its own.
    pub fn fetch(&self, language: Language, report: Report) -> Result<Option<&'static Voice>, Error> {
        let (mut memo, installed, mut failure) = (Memo::open(&self.0.models.dir), self.installed(language), None);
        for voice in self.candidates(language) {
            // With no network, each try can cost half a minute, and a voice that is here would wait for it.
            if installed.is_some_and(|installed| installed != voice) && memo.is_unreachable(voice.name) {
                continue;
            }
            match self.0.models.fetch(&self.models_of(voice), report) {
                Ok(()) => return Ok(Some(voice)),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => failure = Some(error),
            }
            memo.set_unreachable(voice.name);
            tracing::info!("the voice {} cannot be fetched", voice.name);
        }
        failure.map_or(Ok(None), Err)
    }

    /// How to start the voice for each language. Which one that is depends on what can then be fetched.
    pub fn launcher(self, live: bool) -> Box<dyn Fn(Language) -> Launch> {
        Box::new(move |language| {
            let voices = self.clone();
            let choose = move |report: Report| {
                let spec = voices.spec(language, live, report).map_err(cause::of)?;
                Ok(Some(Choice { launch: spec.launch(voices.0.places.program.clone(), None), profile: None }))
            };
            Launch { prepare: Some(Arc::new(choose)), ..Launch::default() }
        })
    }

    /// The spec of the voice for `language`, which this fetches. A voice that the user has named is never replaced.
    pub fn spec(&self, language: Language, live: bool, report: Report) -> Result<Spec> {
        let is_named = self.named(language).is_some();
        let speaker = match self.0.voice_cmd.clone() {
            Some(CommandLine { program, args }) => Speaker::Command { program, args },
            None => match self.fetch(language, report) {
                Ok(Some(voice)) if is_named => Speaker::Only(self.own(voice)),
                Ok(Some(voice)) => {
                    Speaker::Best { voice: self.own(voice), budget: live.then(|| Cores::here().voice_budget()) }
                }
                Ok(None) => Speaker::System { missing: None },
                Err(error) if is_named || matches!(error, Error::Cancelled) => return Err(error.into()),
                Err(error) => {
                    tracing::debug!("{error}");
                    Speaker::System {
                        missing: self
                            .candidates(language)
                            .first()
                            .map(|voice| (voice.name.to_owned(), cause::of_download(&error))),
                    }
                }
            },
        };
        Ok(Spec(Child::Voice(VoiceSpec { language, speaker })))
    }

    fn own(&self, voice: &Voice) -> Own {
        Own {
            name: voice.name.to_owned(),
            models_dir: self.0.models.dir.clone().into(),
            lib_dir: self.0.places.libraries.clone().into(),
            threads: if voice.is_heavy() { Cores::here().for_heavy_voice() } else { NonZeroUsize::MIN },
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct VoiceSpec {
    language: Language,
    speaker: Speaker,
}

/// A [`Synthesizer`] as it goes to the child.
#[derive(Clone, Serialize, Deserialize)]
enum Speaker {
    Only(Own),
    Best { voice: Own, budget: Option<f64> },
    System { missing: Option<(String, Cause)> },
    Command { program: String, args: Vec<String> },
}

#[derive(Clone, Serialize, Deserialize)]
struct Own {
    name: String,
    models_dir: Location,
    lib_dir: Location,
    threads: NonZeroUsize,
}

impl Own {
    fn find(self) -> Result<OwnVoice> {
        let Self { name, models_dir, lib_dir, threads } = self;
        Ok(OwnVoice {
            voice: Voice::find(&name)?,
            store: Store::new(models_dir.into()),
            lib_dir: lib_dir.into(),
            threads,
        })
    }
}

impl VoiceSpec {
    pub fn run(self) -> Result<()> {
        let synthesizer = match self.speaker {
            Speaker::Only(voice) => Synthesizer::Only(voice.find()?),
            Speaker::Best { voice, budget } => Synthesizer::Best { voice: voice.find()?, budget },
            Speaker::System { missing } => Synthesizer::System { missing },
            Speaker::Command { program, args } => Synthesizer::Command { program, args },
        };
        Ok(booth_voice::run(synthesizer, self.language)?)
    }
}
