//! The `cascade` engine: where its parts are, and how it is started.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use booth_core::{EngineProfile, OtherDirections, Pace};
use booth_engines::{CascadeOptions, Recognizer, RemoteUrl, Translator, ZipformerOptions};
use booth_models::{Model, Store};
use booth_protocol::{Direction, Language};

use super::auto::plan::Recognition;
use super::{Engine, remote, whisper};
use crate::cli::{self, Options, RecognizerName, bad_usage};
use crate::{places, store};

const KEY_VARIABLE: &str = "BOOTH_TRANSLATOR_KEY";
const TRANSLATORS: [&str; 1] = ["hymt2"];
/// Offered for Chinese and English speech. The translator is left to try any other that a client asks for.
const TARGETS: [&str; 16] =
    ["zh", "en", "ja", "ko", "fr", "de", "es", "pt", "it", "ru", "ar", "hi", "id", "th", "tr", "vi"];

/// Where one part is.
#[derive(Clone)]
pub enum Place {
    Catalogue(&'static Model),
    Path(PathBuf),
    Url(RemoteUrl),
}

impl Place {
    /// A model's folder, or its file if it has only one.
    pub fn path(&self, store: &Store) -> Option<PathBuf> {
        match self {
            Self::Catalogue(model) => Some(match &model.files[..] {
                [only] => store.folder(model).join(only.name()),
                _ => store.folder(model),
            }),
            Self::Path(path) => Some(path.clone()),
            Self::Url(_) => None,
        }
    }

    fn translator(name: &str) -> Result<Self> {
        if name.contains("://") {
            return Ok(Self::Url(name.parse().map_err(|error| bad_usage(format!("--translator: {error}")))?));
        }
        if TRANSLATORS.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(Self::Catalogue(Model::find(name)?));
        }
        if name.to_lowercase().ends_with(".gguf") || Path::new(name).is_file() {
            return Ok(Self::Path(name.into()));
        }
        let known = TRANSLATORS.join(", ");
        Err(bad_usage(format!("--translator takes {known}, a .gguf file, an http:// address or none")).into())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Catalogue(model) => f.write_str(&model.id),
            Self::Path(path) => path.file_name().unwrap_or_default().display().fmt(f),
            Self::Url(url) => url.fmt(f),
        }
    }
}

/// The parts that the options point to.
pub struct Cascade {
    pub stream: Place,
    pub rescorer: Place,
    pub translator: Place,
    whisper: Place,
    pub named_recognition: Option<Recognition>,
    /// `Some(false)` is `--translator none`.
    pub named_translation: Option<bool>,
}

impl Cascade {
    pub fn find(options: &Options) -> Result<Self> {
        let by_hand = Some(places::models(options)?.join("streaming-zipformer")).filter(|folder| folder.is_dir());
        let stream = match (options.recognizer.and_then(RecognizerName::streaming_model), by_hand) {
            (None, Some(folder)) => Place::Path(folder),
            (named, _) => Place::Catalogue(Model::find(named.unwrap_or("xasr"))?),
        };
        let named_translation = options.translator.as_ref().map(|name| !name.eq_ignore_ascii_case("none"));
        let translator = options.translator.as_deref().filter(|_| named_translation == Some(true));
        Ok(Self {
            stream,
            rescorer: Place::Catalogue(Model::find("sensevoice")?),
            translator: Place::translator(translator.unwrap_or(TRANSLATORS[0]))?,
            whisper: Place::Catalogue(options.whisper_model),
            named_recognition: options.recognizer.map(|name| match name {
                RecognizerName::Whisper => Recognition::Whisper,
                RecognizerName::Sensevoice => Recognition::SenseVoice,
                _ => Recognition::Zipformer { rescored: true },
            }),
            named_translation,
        })
    }

    pub fn places(&self, recognition: Recognition, translated: bool) -> Vec<&Place> {
        let mut places = match recognition {
            Recognition::Zipformer { rescored: true } => vec![&self.stream, &self.rescorer],
            Recognition::Zipformer { rescored: false } => vec![&self.stream],
            Recognition::SenseVoice => vec![&self.rescorer],
            Recognition::Whisper => vec![&self.whisper],
        };
        places.extend(translated.then_some(&self.translator));
        places
    }

    /// The directions worth offering if the parts allow, `also` among them.
    pub fn directions(&self, also: Direction) -> Vec<Direction> {
        let mut directions = whisper::directions();
        let targets = TARGETS.iter().filter_map(|code| Language::from_code(code)).chain([Language::ZH_TW]);
        let from = |source| targets.clone().map(move |target| Direction { source, target });
        let into_chinese = targets.clone().map(|source| Direction { source: Some(source), target: Language::ZH });
        let sources = [Some(Language::ZH), Some(Language::EN), None];
        for direction in sources.into_iter().flat_map(from).chain(into_chinese).chain([also]) {
            if !directions.contains(&direction) {
                directions.push(direction);
            }
        }
        directions
    }

    pub fn engine(&self, options: &Options, pace: Pace, recognition: Recognition, translated: bool) -> Result<Engine> {
        let mut launch = super::built_in(options, "cascade", pace)?;
        launch.args.push(match recognition {
            Recognition::Whisper => "--recognizer=whisper".into(),
            Recognition::SenseVoice => "--recognizer=sensevoice".into(),
            Recognition::Zipformer { .. } => match &self.stream {
                Place::Catalogue(model) => format!("--recognizer={}", model.id).into(),
                _ => "--recognizer=zipformer".into(),
            },
        });
        launch.args.extend((recognition == Recognition::Zipformer { rescored: true }).then(|| "--rescore".into()));
        let translator = if translated { options.translator.as_deref().unwrap_or(TRANSLATORS[0]) } else { "none" };
        launch.args.push(format!("--translator={translator}").into());
        launch.args.extend(options.translator_model.iter().map(|model| format!("--translator-model={model}").into()));

        let in_catalogue = |place: &Place| if let Place::Catalogue(model) = place { Some(*model) } else { None };
        let models: Vec<_> = self.places(recognition, translated).into_iter().filter_map(in_catalogue).collect();
        launch.prepare = Some(store::preparation(store::open(options)?, models.clone()));
        let profile = EngineProfile {
            uses_glossary: translated || !matches!(recognition, Recognition::SenseVoice),
            other_directions: if translated { OtherDirections::Tried } else { OtherDirections::Captioned },
            lighter: whisper::lighter(options.whisper_model).filter(|_| recognition == Recognition::Whisper),
            ..EngineProfile::framed("cascade", whisper::directions())
        };
        Ok(Engine { profile, launch, models })
    }
}

/// Runs exactly the parts named: the choosing has been done.
pub fn run(options: &Options, arguments: &cli::Engine) -> Result<()> {
    let (parts, store) = (Cascade::find(options)?, store::open(options)?);
    let path = |place: &Place| -> Result<PathBuf> {
        if let Place::Catalogue(model) = place {
            store::fetch(&store, &[model], &mut |_, _| {})?;
        }
        place.path(&store).context("an address is no file")
    };
    let (live, threads) = (!arguments.every_block, options.threads);
    let recognizer = match parts.named_recognition {
        Some(Recognition::Whisper) => Recognizer::Whisper(whisper::child_options(options, arguments)?),
        named => {
            let alone = named == Some(Recognition::SenseVoice);
            let stream = (!alone).then(|| path(&parts.stream)).transpose()?;
            let rescorer = (alone || arguments.rescore).then(|| path(&parts.rescorer)).transpose()?;
            Recognizer::Zipformer(ZipformerOptions { stream, rescorer, live, threads })
        }
    };
    let translator = match &parts.translator {
        _ if parts.named_translation == Some(false) => None,
        Place::Url(url) => Some(Translator::Url {
            url: url.clone(),
            model: options.translator_model.clone(),
            key: remote::key(KEY_VARIABLE)?,
        }),
        place => Some(Translator::Gguf(path(place)?)),
    };
    let (direction, latency, framed) = (options.direction, options.latency.unwrap_or_default(), arguments.framed);
    Ok(booth_engines::run_cascade(CascadeOptions {
        recognizer,
        translator,
        direction,
        latency,
        framed,
        live,
        threads,
    })?)
}
