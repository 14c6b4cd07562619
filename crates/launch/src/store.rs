//! The model store, with each download's progress shown to the user and passed on to clients.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use booth_models::{Error, Model, Store};
use booth_protocol::wire::Progress;
use booth_runtime::Prepare;

/// Each report is a `status` event to every client.
const REPORT_EVERY: Duration = Duration::from_millis(250);

/// Is told how far a download has come, and which files are still missing.
pub type Report<'a> = &'a mut dyn FnMut(Progress, Vec<String>);

/// Begins to show the download of a model, of this many bytes, to a folder. What it gives is told the bytes done.
pub type Meter = fn(&Model, u64, &Path) -> Box<dyn FnMut(u64)>;

/// The models folder.
#[derive(Clone)]
pub struct Models {
    /// Where it is.
    pub dir: PathBuf,
    /// What is in it.
    pub store: Store,
    meter: Meter,
}

impl Models {
    /// The folder need not exist.
    pub fn new(dir: PathBuf, meter: Meter) -> Self {
        Self { store: Store::new(dir.clone()), dir, meter }
    }

    /// The files still to fetch, as `model/file`.
    pub fn missing(&self, models: &[&Model]) -> Vec<String> {
        let of_model =
            |model: &&Model| self.store.missing(model).iter().map(|file| format!("{}/{file}", model.id)).collect();
        models.iter().flat_map::<Vec<_>, _>(of_model).collect()
    }

    /// Downloads whatever `models` lack.
    pub fn fetch(&self, models: &[&Model], report: Report) -> Result<(), Error> {
        for model in models {
            let (mut meter, mut next_report) = (None, Instant::now());
            self.store.fetch(model, &mut |booth_models::Progress { done, total }| {
                meter.get_or_insert_with(|| (self.meter)(model, total, &self.store.folder(model)))(done);
                if Instant::now() >= next_report {
                    next_report = Instant::now() + REPORT_EVERY;
                    report(Progress { done, total }, self.missing(models));
                }
            })?;
        }
        Ok(())
    }

    /// Fetches `models` before a child starts.
    pub(crate) fn preparation(&self, models: Vec<&'static Model>) -> Prepare {
        let this = self.clone();
        Arc::new(move |report| this.fetch(&models, report).map(|()| None).map_err(|error| error.to_string()))
    }
}
