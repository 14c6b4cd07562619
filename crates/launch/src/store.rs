//! The model store, with each download's progress shown to the user and passed on to clients.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use booth_models::{Error, Model, Store};
use booth_protocol::wire::Progress;
use booth_runtime::{Prepare, Report};

use crate::memo::Memo;

/// Each report is a `status` event to every client.
const REPORT_EVERY: Duration = Duration::from_millis(250);
/// The folder of a recogniser that the user has put there.
pub(crate) const OWN_STREAM: &str = "streaming-zipformer";

/// The [`Report`] of a download that no client follows.
pub fn unwatched(_: Progress, _: Vec<String>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Begins to show the download of a model, of this many bytes, to a folder. What it gives is told the bytes done.
pub type Meter = fn(&Model, u64, &Path) -> Box<dyn FnMut(u64)>;

/// The models folder.
#[derive(Clone)]
pub struct Models {
    /// Where it is.
    pub dir: PathBuf,
    /// What is in it.
    pub store: Store,
    /// Whether the user has named it, so that a command for them must too.
    is_named: bool,
    meter: Meter,
}

impl Models {
    /// The folder need not exist.
    pub fn new(dir: PathBuf, is_named: bool, meter: Meter) -> Self {
        Self { store: Store::new(dir.clone()), dir, is_named, meter }
    }

    /// The next start tries every download and every check again.
    pub fn forget_failures(&self) {
        Memo::open(&self.dir).forget();
    }

    /// Every folder that a model may have in `dir`.
    pub fn contents(dir: &Path) -> Vec<PathBuf> {
        Model::all().iter().map(|model| model.id.as_str()).chain([OWN_STREAM]).map(|name| dir.join(name)).collect()
    }

    /// The files still to fetch, as `model/file`.
    pub fn missing(&self, models: &[&Model]) -> Vec<String> {
        let of_model =
            |model: &&Model| self.store.missing(model).iter().map(|file| format!("{}/{file}", model.id)).collect();
        models.iter().flat_map::<Vec<_>, _>(of_model).collect()
    }

    /// The commands, in backquotes, that would get exactly what `models` lack.
    pub fn remedy(&self, models: &[&Model]) -> Option<String> {
        let lacking = Vec::from_iter(models.iter().copied().filter(|model| !self.store.missing(model).is_empty()));
        // A fetch leaves a wrong file as it is, since the user may have put it there.
        let has_wrong_file =
            |model: &&Model| self.store.missing(model).iter().any(|file| self.store.folder(model).join(file).exists());
        let wrong = Vec::from_iter(lacking.iter().copied().filter(has_wrong_file));
        let fetch = self.command("fetch", &lacking)?;
        Some(self.command("remove", &wrong).map_or(fetch.clone(), |remove| format!("{remove}, then {fetch}")))
    }

    fn command(&self, action: &str, models: &[&Model]) -> Option<String> {
        let dir = self.dir.to_string_lossy();
        let mut words = vec!["booth", "models", action];
        words.extend(models.iter().map(|model| model.id.as_str()));
        words.extend(self.is_named.then_some(["--models-dir", &dir]).into_iter().flatten());
        booth_system::join_command(&words).filter(|_| !models.is_empty()).map(|command| format!("`{command}`"))
    }

    /// Hashes what has not been hashed, so that a damaged file counts as missing from then on. It downloads nothing.
    pub(crate) fn verify(&self, models: &[&Model]) -> Result<(), Error> {
        let complete = Vec::from_iter(models.iter().copied().filter(|model| self.store.missing(model).is_empty()));
        self.fetch(&complete, &mut unwatched)
    }

    /// Downloads whatever `models` lack.
    pub fn fetch(&self, models: &[&Model], report: Report) -> Result<(), Error> {
        for model in models {
            let (mut meter, mut next_report) = (None, Instant::now());
            self.store.fetch(model, &mut |booth_models::Progress { done, total }| {
                meter.get_or_insert_with(|| (self.meter)(model, total, &self.store.folder(model)))(done);
                if Instant::now() < next_report {
                    return ControlFlow::Continue(());
                }
                next_report = Instant::now() + REPORT_EVERY;
                report(Progress { done, total }, self.missing(models))
            })?;
        }
        Ok(())
    }

    /// Fetches `models` before a child starts.
    pub(crate) fn preparation(&self, models: Vec<&'static Model>) -> Prepare {
        let this = self.clone();
        Arc::new(move |report| {
            this.fetch(&models, report).map(|()| None).map_err(|error| crate::cause::of_download(&error))
        })
    }
}
