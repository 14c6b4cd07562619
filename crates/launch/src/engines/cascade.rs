//! The `cascade` engine: where its parts are, and how it is started.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use booth_core::{EngineProfile, OtherDirections, Pace};
use booth_engines::{CascadeOptions, Recognizer, RemoteUrl, Translator, ZipformerOptions};
use booth_media::Subtitles;
use booth_models::{Model, Role, Store};
use booth_protocol::{Cadence, Direction, Language, Why};
use serde::{Deserialize, Serialize};

use super::{Engine, Mode, Start, remote, whisper};
use crate::auto::plan::Recognition;
use crate::cores::Cores;
use crate::spec::Location;
use crate::store::OWN_STREAM;
use crate::{Request, Usage};

pub const KEY_VARIABLE: &str = "BOOTH_TRANSLATOR_KEY";
/// Offered for Chinese and English speech. The translator is left to try any other that a client asks for.
const TARGETS: [&str; 16] =
    ["zh", "en", "ja", "ko", "fr", "de", "es", "pt", "it", "ru", "ar", "hi", "id", "th", "tr", "vi"];

/// The names that `--recognizer` takes.
pub fn recognizers() -> Vec<&'static str> {
    let models = Model::with_role(Role::Rescorer).chain(Model::with_role(Role::Stream));
    ["zipformer", "whisper"].into_iter().chain(models.map(|model| model.id.as_str())).collect()
}

fn named(role: Role, name: &str) -> Option<&'static Model> {
    Model::find(name).ok().filter(|model| model.role == role)
}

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

    /// Its entry in the catalogue, if it has one.
    pub fn model(&self) -> Option<&'static Model> {
        if let Self::Catalogue(model) = self { Some(model) } else { None }
    }

    fn translator(name: &str) -> Result<Self> {
        if name.contains("://") {
            return Ok(Self::Url(name.parse().map_err(|error| Usage(format!("--translator: {error}")))?));
        }
        if let Some(model) = named(Role::Translator, name) {
            return Ok(Self::Catalogue(model));
        }
        if name.to_lowercase().ends_with(".gguf") || Path::new(name).is_file() {
            return Ok(Self::Path(name.into()));
        }
        let known = Vec::from_iter(Model::with_role(Role::Translator).map(|model| model.id.as_str())).join(", ");
        Err(Usage(format!("--translator takes {known}, a .gguf file, an http:// address or none")).into())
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
    pub fn find(request: &Request) -> Result<Self> {
        let recognizer = request.recognizer.as_deref();
        let [stream, rescorer] = [Role::Stream, Role::Rescorer].map(|role| named(role, recognizer?));
        let by_hand = Some(request.models.dir.join(OWN_STREAM)).filter(|folder| folder.is_dir());
        let named_translation = request.translator.as_ref().map(|name| !name.eq_ignore_ascii_case("none"));
        let translator = request.translator.as_deref().filter(|_| named_translation == Some(true));
        let default = |role| Place::Catalogue(Model::default_for(role));
        Ok(Self {
            stream: stream.map(Place::Catalogue).or(by_hand.map(Place::Path)).unwrap_or_else(|| default(Role::Stream)),
            rescorer: rescorer.map_or_else(|| default(Role::Rescorer), Place::Catalogue),
            translator: translator.map_or_else(|| Ok(default(Role::Translator)), Place::translator)?,
            whisper: Place::Catalogue(request.whisper_model),
            named_recognition: recognizer.map(|name| match rescorer {
                Some(_) => Recognition::SenseVoice,
                None if name.eq_ignore_ascii_case("whisper") => Recognition::Whisper,
                None => Recognition::Zipformer { rescored: true },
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
    pub fn directions(&self, whisper: &Model, also: Direction) -> Vec<Direction> {
        let mut directions = whisper::directions(whisper);
        let targets = TARGETS.iter().filter_map(|code| Language::from_code(code)).chain([Language::ZH_TW]);
        let from = |source| targets.clone().map(move |target| Direction::new(source, target));
        let into_chinese = targets.clone().map(|source| Direction::new(Some(source), Language::ZH));
        let sources = [Some(Language::ZH), Some(Language::EN), None];
        for direction in sources.into_iter().flat_map(from).chain(into_chinese).chain(also.ways()) {
            if !directions.contains(&direction) {
                directions.push(direction);
            }
        }
        directions
    }

    pub fn engine(&self, request: &Request, pace: Pace, recognition: Recognition, translated: bool) -> Result<Engine> {
        let profile = EngineProfile {
            uses_glossary: translated || recognition != Recognition::SenseVoice,
            both_ways: true,
            other_directions: if translated { OtherDirections::Tried } else { OtherDirections::Captioned },
            lighter: whisper::lighter(request.whisper_model).filter(|_| recognition == Recognition::Whisper),
            ..EngineProfile::framed("cascade", whisper::directions(request.whisper_model))
        };
        let (parts, models) = self.parts(request, recognition, translated, pace != Pace::Unhurried)?;
        Ok(Engine::built_in(request, pace, profile, parts, models))
    }

    /// See [`Engines::for_subtitles`](super::Engines::for_subtitles).
    pub fn reader(&self, request: &Request, file: &Path) -> Result<Engine> {
        let translated = !request.direction.is_captions();
        if translated && self.named_translation == Some(false) {
            return Err(
                Usage(format!("--translator none leaves {} untranslated. Leave it out", request.direction)).into()
            );
        }
        let translating =
            self.translating(request, Cores::here().for_cascade(false, false).translator)?.filter(|_| translated);
        let parts = Parts {
            hearing: Hearing::Subtitles(file.to_owned().into()),
            translating,
            cadence: Some(Cadence::Sentences),
            threads: None,
        };
        let profile = EngineProfile {
            uses_glossary: translated,
            both_ways: true,
            other_directions: OtherDirections::Tried,
            ..EngineProfile::framed("subtitles", vec![request.direction])
        };
        let models = Vec::from_iter(self.translator.model().filter(|_| translated));
        let mut engine = Engine::built_in(request, Pace::Unhurried, profile, super::Parts::Cascade(parts), models);
        if let Start::BuiltIn { prepare, .. } = &mut engine.start {
            // A second child would read from the top again, whatever the time is.
            let (fetch, has_run) = (prepare.clone(), AtomicBool::new(false));
            *prepare = Arc::new(move |report| match has_run.swap(true, Ordering::Relaxed) {
                true => {
                    Err(Why::Ended { said: String::new() }.worded("the translator has crashed. Run `booth doctor`"))
                }
                false => fetch(report),
            });
        }
        Ok(engine)
    }

    /// Exactly the parts named, or else the defaults, with no fallback.
    pub fn as_named(
        &self,
        request: &Request,
        rescored: bool,
        live: bool,
    ) -> Result<(super::Parts, Vec<&'static Model>)> {
        let recognition = match self.named_recognition {
            None | Some(Recognition::Zipformer { .. }) => Recognition::Zipformer { rescored },
            Some(other) => other,
        };
        self.parts(request, recognition, self.named_translation != Some(false), live)
    }

    /// The spec's parts, and the models among them that are the catalogue's.
    fn parts(
        &self,
        request: &Request,
        recognition: Recognition,
        translated: bool,
        live: bool,
    ) -> Result<(super::Parts, Vec<&'static Model>)> {
        let path = |place: &Place| place.path(&request.models.store).map(Location::from);
        let share = Cores::here().for_cascade(recognition == Recognition::Whisper, live);
        let hearing = match recognition {
            Recognition::Whisper if translated && !matches!(self.translator, Place::Url(_)) => {
                Hearing::Whisper(whisper::Parts::of(request).or_threads(share.whisper))
            }
            Recognition::Whisper => Hearing::Whisper(whisper::Parts::of(request)),
            Recognition::SenseVoice => Hearing::Sherpa { stream: None, rescorer: path(&self.rescorer) },
            Recognition::Zipformer { rescored } => {
                Hearing::Sherpa { stream: path(&self.stream), rescorer: path(&self.rescorer).filter(|_| rescored) }
            }
        };
        let translating = if translated { self.translating(request, share.translator)? } else { None };
        let models = self.places(recognition, translated).into_iter().filter_map(Place::model).collect();
        Ok((
            super::Parts::Cascade(Parts { hearing, translating, cadence: request.policy, threads: request.threads }),
            models,
        ))
    }

    fn translating(&self, request: &Request, threads: NonZeroUsize) -> Result<Option<Translating>> {
        Ok(match &self.translator {
            Place::Url(url) => {
                let (model, key) = (request.translator_model.clone(), remote::key(KEY_VARIABLE)?);
                Some(Translating::Server(remote::Parts { url: url.clone(), model, key }))
            }
            place => place.path(&request.models.store).map(|file| Translating::Gguf {
                file: file.into(),
                lib_dir: request.places.libraries.clone().into(),
                threads: request.threads.unwrap_or(threads),
            }),
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parts {
    hearing: Hearing,
    translating: Option<Translating>,
    pub(super) cadence: Option<Cadence>,
    threads: Option<NonZeroUsize>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Hearing {
    Whisper(whisper::Parts),
    Sherpa { stream: Option<Location>, rescorer: Option<Location> },
    Subtitles(Location),
}

#[derive(Clone, Serialize, Deserialize)]
enum Translating {
    Gguf { file: Location, lib_dir: Location, threads: NonZeroUsize },
    Server(remote::Parts),
}

impl Parts {
    pub fn run(self, mode: Mode) -> Result<()> {
        let (Self { hearing, translating, cadence, threads }, Mode { direction, latency, framed, live }) = (self, mode);
        let recognizer = match hearing {
            Hearing::Whisper(parts) => Recognizer::Whisper(parts.options(mode)),
            Hearing::Sherpa { stream, rescorer } => {
                let [stream, rescorer] = [stream, rescorer].map(|folder| folder.map(PathBuf::from));
                Recognizer::Zipformer(ZipformerOptions { stream, rescorer, live, threads })
            }
            Hearing::Subtitles(file) => Recognizer::Script(Subtitles::open(&PathBuf::from(file))?.0),
        };
        let translator = translating.map(|translating| match translating {
            Translating::Gguf { file, lib_dir, threads } => {
                Translator::Gguf { file: file.into(), lib_dir: lib_dir.into(), threads }
            }
            Translating::Server(remote::Parts { url, model, key }) => Translator::Url { url, model, key },
        });
        Ok(booth_engines::run_cascade(CascadeOptions {
            recognizer,
            translator,
            direction,
            latency,
            framed,
            live,
            cadence,
        })?)
    }
}
