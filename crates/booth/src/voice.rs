//! Chooses the voice for a language, and is that voice when run as `booth voice`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use booth_models::Store;
use booth_protocol::Language;
use booth_runtime::{Launch, Prepare};
use booth_voice::{Synthesizer, Voice};

use crate::cli::{CommandLine, Options};
use crate::store::Report;
use crate::{places, setup, store};

/// The built-in voices as the options see them.
#[derive(Clone)]
pub struct Voices {
    named: Option<&'static Voice>,
    store: Store,
    lib_dir: PathBuf,
}

impl Voices {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self { named: options.voice, store: store::open(options)?, lib_dir: places::libraries()? })
    }

    /// In the order to try them. One that is installed is taken, so that a start needs no network.
    fn candidates(&self, language: Language) -> Vec<&'static Voice> {
        let named = self.named.filter(|voice| voice.speaks(language));
        let all = named.map_or_else(|| Voice::defaults(language), |voice| vec![voice]);
        all.iter().find(|voice| self.missing_of(voice).is_empty()).map_or_else(|| all.clone(), |&voice| vec![voice])
    }

    fn missing_of(&self, voice: &Voice) -> Vec<String> {
        store::missing(&self.store, &voice.models(&self.lib_dir))
    }

    /// The files that the first choice for `language` still needs.
    pub fn missing(&self, language: Language) -> Result<Vec<String>> {
        self.candidates(language).first().map(|voice| self.missing_of(voice)).ok_or_else(|| no_voice(language))
    }

    /// The best voice for `language` that can be had.
    pub fn fetch(&self, language: Language, report: Report) -> Result<&'static Voice> {
        let mut failure = no_voice(language);
        for voice in self.candidates(language) {
            match store::fetch(&self.store, &voice.models(&self.lib_dir), report) {
                Ok(()) => return Ok(voice),
                Err(error) => failure = error.into(),
            }
            tracing::info!("the voice {} cannot be fetched", voice.name);
        }
        Err(failure)
    }
}

fn no_voice(language: Language) -> anyhow::Error {
    anyhow!("booth has no voice for {}: give it one with --voice-cmd", language.name())
}

pub fn launcher(options: &Options) -> Result<Box<dyn Fn(Language) -> Launch>> {
    let mut launch = setup::own_child(options, "voice")?;
    let voices = options.voice_cmd.is_none().then(|| Voices::new(options)).transpose()?;
    launch.args.extend(match (&options.voice_cmd, options.voice) {
        (Some(command), _) => Some(format!("--voice-cmd={}", command.text).into()),
        (None, named) => named.map(|voice| format!("--voice={}", voice.name).into()),
    });
    Ok(Box::new(move |language| {
        let mut launch = launch.clone();
        launch.args.push(format!("--direction=auto:{language}").into());
        launch.prepare = voices.clone().map(|voices| -> Prepare {
            Arc::new(move |report| voices.fetch(language, report).map(|_| None).map_err(|error| error.to_string()))
        });
        launch
    }))
}

pub fn run_as_child(options: &Options) -> Result<()> {
    let language = options.direction.target;
    let synthesizer = match options.voice_cmd.clone() {
        Some(CommandLine { program, args, .. }) => Synthesizer::Command { program, args },
        None => {
            let voices = Voices::new(options)?;
            let voice = voices.fetch(language, &mut |_, _| {})?;
            Synthesizer::Voice { voice, store: voices.store, lib_dir: voices.lib_dir }
        }
    };
    Ok(booth_voice::run(synthesizer, language)?)
}
