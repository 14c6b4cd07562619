//! Finds out about the parts of an engine: where they are, whether they can be fetched, and whether they work.

use std::path::PathBuf;

use booth_core::Pace;
use booth_protocol::{Cause, Direction, Language, Why};

use super::Auto;
use super::plan::{Flaw, Part, Plan, Probe, Recognition};
use crate::cause;
use crate::cores::Cores;
use crate::engines::cascade::Place;
use crate::engines::hy_simulmt::DIRECTIONS;
use crate::engines::whisper;
use crate::memo::{Memo, fingerprint};
use crate::self_check::{self, SLOWEST};
use booth_runtime::Report;

const AGAIN: &str = "(`booth doctor` checks it again)";

/// How far to go for an answer.
pub enum Effort<'a> {
    /// Only what is installed counts. Nothing is fetched or run.
    Installed,
    /// What has not been tried is taken to work. Nothing is fetched or run.
    Hopeful,
    /// What is installed is checked. Nothing is fetched.
    Check,
    /// Whatever it takes.
    Full(Report<'a>),
}

pub struct Parts<'a, 'r> {
    pub auto: &'a Auto,
    pub memo: &'a mut Memo,
    pub effort: Effort<'r>,
}

impl Parts<'_, '_> {
    fn obtain(&mut self, place: &Place, named: bool, direction: Direction) -> Result<(), Cause> {
        let model = match place {
            Place::Catalogue(model) => *model,
            Place::Path(path) if !path.exists() => {
                let why = Why::NoSuchFile { path: path.display().to_string(), flag: "--translator".into() };
                return Err(why.worded(format!("there is no {} (check --translator)", path.display())));
            }
            Place::Path(_) | Place::Url(_) => return Ok(()),
        };
        let models = &self.auto.request.models;
        let store = &models.store;
        let installed = store.missing(model).is_empty();
        let unreachable = !installed && !named && self.memo.is_unreachable(&model.id);
        // With no network, each try can cost half a minute. It is worth that only if Whisper cannot stand in.
        let stand_in = self.auto.request.whisper_model;
        let whisper_will_do = store.missing(stand_in).is_empty() && whisper::serves(stand_in, direction);
        let hint = format!("(try {})", models.remedy(&[model]).unwrap_or_default());
        let unfetched = format!("it could not be downloaded {hint}");
        match &mut self.effort {
            Effort::Full(report) if !(unreachable && whisper_will_do) => match models.fetch(&[model], report) {
                Ok(()) => Ok(()),
                Err(error @ booth_models::Error::Download { .. }) if !named => {
                    tracing::debug!("{error}");
                    self.memo.set_unreachable(&model.id);
                    Err(cause::of_download(&error).worded(unfetched))
                }
                Err(error) => Err(cause::of_download(&error)),
            },
            _ if installed => Ok(()),
            _ if unreachable => {
                let path = store.folder(model).display().to_string();
                Err(Why::DownloadFailed { model: model.id.clone(), path, said: String::new() }.worded(unfetched))
            }
            Effort::Hopeful => Ok(()),
            _ => Err(Why::ModelMissing { model: model.id.clone() }.worded(format!("it is not installed {hint}"))),
        }
    }

    /// The language of the self-check: the direction's own if there is a recording in it.
    fn check_direction(plan: Plan, direction: Direction) -> Direction {
        let across = DIRECTIONS[usize::from(direction.source == Some(Language::EN))];
        match (plan, across.source) {
            (Plan::Cascade { translated: false, .. }, Some(target)) => Direction { target, ..across },
            _ => across,
        }
    }

    fn files(&self, plan: Plan) -> Vec<PathBuf> {
        let Auto { cascade, hy_simulmt, request, .. } = self.auto;
        let store = &request.models.store;
        match plan {
            Plan::Cascade { recognition, translated } => {
                cascade.places(recognition, translated).iter().filter_map(|place| place.path(store)).collect()
            }
            Plan::HySimulmt => hy_simulmt.files(),
            Plan::Whisper => Vec::new(),
        }
    }
}

impl Probe for Parts<'_, '_> {
    fn get(&mut self, part: Part, direction: Direction) -> Result<(), Cause> {
        let Auto { cascade, hy_simulmt, wishes, request, .. } = self.auto;
        let store = &request.models.store;
        let sources = || direction.ways().map(|way| way.source.map_or("auto", Language::code));
        let hint = match wishes.recognizer.is_some() {
            true if sources().any(|source| source == "yue") => {
                " (try `--recognizer sensevoice`, or Whisper's large-v3)"
            }
            true => " (try `--recognizer whisper`)",
            false => "",
        };
        let names = direction.ways().map(|way| way.source.map_or("an unknown language", Language::name));
        let language = Vec::from_iter(names).join(" and ");
        let deaf = || Err(Why::OtherLanguages.worded(format!("it cannot recognise {language}{hint}")));
        let is_deaf = |place: &Place| {
            (direction.both_ways && !booth_engines::differ_in_script(direction))
                || place.model().is_some_and(|model| !sources().all(|source| model.knows(source)))
        };
        match part {
            Part::HySimulmt => {
                let unsuited = (!DIRECTIONS.contains(&direction))
                    .then(|| Why::OtherLanguages.worded("it does only zh-en and en-zh"));
                hy_simulmt.lack().or(unsuited).map_or(Ok(()), Err)
            }
            Part::Zipformer if is_deaf(&cascade.stream) => deaf(),
            Part::Zipformer => {
                self.obtain(&cascade.stream, wishes.recognizer.is_some(), direction)?;
                let absent = matches!(cascade.stream, Place::Catalogue(model) if !store.missing(model).is_empty());
                let Some(folder) = cascade.stream.path(store).filter(|_| !absent) else { return Ok(()) };
                let known = booth_engines::stream_languages(&folder).map_err(|error| error.cause())?;
                if sources().all(|source| known.iter().any(|language| language.code() == source)) {
                    Ok(())
                } else {
                    deaf()
                }
            }
            Part::SenseVoice if is_deaf(&cascade.rescorer) => deaf(),
            Part::SenseVoice => {
                self.obtain(&cascade.rescorer, wishes.recognizer == Some(Recognition::SenseVoice), direction)
            }
            Part::Translator => self.obtain(&cascade.translator, wishes.translator.is_some(), direction),
        }
    }

    fn check(&mut self, plan: Plan, direction: Direction) -> Result<(), Flaw> {
        if plan == Plan::HySimulmt && self.auto.request.hy_model.is_some() {
            return Ok(());
        }
        let direction = Self::check_direction(plan, direction);
        let engine = self.auto.engine(plan, Pace::Held).map_err(|error| Flaw::Broken(cause::of(error)))?;
        if let Effort::Full(report) = &mut self.effort {
            self.auto
                .request
                .models
                .fetch(&engine.models, report)
                .map_err(|error| Flaw::Broken(cause::of_download(&error)))?;
        }
        let installed = self.auto.request.models.missing(&engine.models).is_empty();
        let key = fingerprint((self_check::settings(&engine, direction), Cores::here().0), &self.files(plan));
        let pace = match (self.memo.check(&key), &self.effort) {
            (Some(known), _) => known,
            (None, Effort::Check | Effort::Full(_)) if installed => {
                tracing::info!("checking {}, once", self.auto.describe(plan));
                let outcome = self_check::run(engine, direction, None).map_err(|error| error.to_string());
                self.memo.set_check(key, outcome.clone());
                outcome
            }
            (None, _) => return Ok(()),
        };
        match pace {
            Ok(pace) if pace > SLOWEST && self.auto.pace != Pace::Unhurried => Err(Flaw::Slow(
                Why::TooSlow.worded(format!("it takes {pace:.1} s for each second of speech here {AGAIN}")),
            )),
            Ok(_) => Ok(()),
            Err(fault) => {
                Err(Flaw::Broken(Why::FailedCheck.worded(format!("it failed its self-check {AGAIN}: {fault}"))))
            }
        }
    }
}
