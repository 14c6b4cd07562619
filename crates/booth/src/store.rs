//! The model store, with its progress shown at the terminal and passed on to clients.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use booth_models::{Model, Store};
use booth_protocol::wire::Progress;
use booth_runtime::Prepare;
use indicatif::DecimalBytes;

use crate::cli::Options;
use crate::places;
use crate::terminal::Meter;

/// Each report is a `status` event to every client.
const REPORT_EVERY: Duration = Duration::from_millis(250);

/// Is told how far a download has come, and which files are still missing.
pub type Report<'a> = &'a mut dyn FnMut(Progress, Vec<String>);

pub fn open(options: &Options) -> Result<Store> {
    Ok(Store::new(places::models(options)?))
}

/// The files still to fetch, as `model/file`.
pub fn missing(store: &Store, models: &[&Model]) -> Vec<String> {
    let of_model = |model: &&Model| store.missing(model).iter().map(|file| format!("{}/{file}", model.id)).collect();
    models.iter().flat_map::<Vec<_>, _>(of_model).collect()
}

pub fn fetch(store: &Store, models: &[&Model], report: Report) -> Result<(), booth_models::Error> {
    for model in models {
        let (mut meter, mut next_report) = (None, Instant::now());
        store.fetch(model, &mut |booth_models::Progress { done, total }| {
            let meter = meter.get_or_insert_with(|| {
                let folder = store.folder(model);
                tracing::info!("downloading {} ({}) to {}", model.id, DecimalBytes(total), folder.display());
                Meter::of_bytes(model.id.clone(), total)
            });
            meter.set(done);
            if Instant::now() >= next_report {
                next_report = Instant::now() + REPORT_EVERY;
                report(Progress { done, total }, missing(store, models));
            }
        })?;
    }
    Ok(())
}

/// Fetches `models` before a child starts.
pub fn preparation(store: Store, models: Vec<&'static Model>) -> Prepare {
    Arc::new(move |report| fetch(&store, &models, report).map(|()| None).map_err(|error| error.to_string()))
}
