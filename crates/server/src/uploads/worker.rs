//! Interprets the uploads one at a time, on an engine of their own.

use std::convert::Infallible;
use std::time::Duration;

use axum::http::StatusCode;
use booth_files::{Reading, Tally};
use booth_protocol::wire::Event;
use booth_protocol::{Cause, Why};
use booth_runtime::{ChildFailure, Studio, Take};
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use super::{Job, Progress, Stage, unreadable};
use crate::reply::Failure;

/// An editor sends one clip after another, so the engine is kept for this long.
const KEEP_LOADED: Duration = Duration::from_secs(30);

pub struct Worker {
    pub(super) studio: Studio,
    pub(super) waiting: mpsc::Receiver<Job>,
    pub(super) is_live: watch::Receiver<bool>,
}

impl Worker {
    pub async fn run(&mut self) -> Infallible {
        loop {
            let job = tokio::select! {
                Some(job) = self.waiting.recv() => job,
                () = sleep(KEEP_LOADED) => {
                    self.studio.close().await;
                    continue;
                }
            };
            let progress = job.progress.clone();
            let outcome = self.interpret(job).await;
            progress.send_modify(|progress| match outcome {
                Ok(shortfall) => (progress.stage, progress.shortfall) = (Stage::Done, shortfall),
                Err(failure) => (progress.stage, progress.failure) = (Stage::Failed, Some(failure)),
            });
        }
    }

    pub async fn close(mut self) {
        self.studio.close().await;
    }

    /// Gives what is missing from the result.
    async fn interpret(
        &mut self,
        Job { upload, start, wants, progress, _turn }: Job,
    ) -> Result<Option<Cause>, Failure> {
        progress.send_modify(|progress| progress.stage = Stage::Paused);
        tokio::select! {
            biased;
            () = progress.closed() => return Ok(None),
            _ = self.is_live.wait_for(|is_live| !is_live) => {}
        }
        progress.send_modify(|progress| progress.stage = Stage::Loading);
        let (reading, audio) = Reading::start(upload.open().await?);
        let mut tally = Tally::new(wants.translation, false);
        let report = |event: &Event, _: Option<&[u8]>| {
            tally.count(event);
            progress.send_modify(|progress| match event {
                Event::Started { session, .. } => progress.session = Some(session.clone()),
                Event::Segment(_) | Event::Gap(_) if wants.text => progress.text.push(event.clone()),
                _ => {}
            });
            Ok(())
        };
        let advance = |done_ms| {
            let stage = if *self.is_live.borrow() { Stage::Paused } else { Stage::Running };
            progress.send_modify(|progress: &mut Progress| (progress.stage, progress.done_ms) = (stage, done_ms));
        };
        let take = Take { start, title: Some(upload.form.file_name.clone()), audio };
        let ended = self.studio.interpret(take, progress.closed(), report, |ledger| advance(ledger.processed_ms)).await;
        ended.map_err(|ChildFailure(cause)| failed(cause))?;

        let fault = reading.finish().map_err(|crash| failed(Why::RecordingDamaged.worded(crash)))?;
        let missing = tally.shortfalls().join("; ");
        match fault {
            Some(fault) if !fault.is_damage() => Err(unreadable(&fault)),
            _ if tally.is_useless() && !tally.is_empty() => Err(failed(Why::NoTranslation.worded(missing))),
            Some(damage) => Ok(Some(damage.why().worded(damage))),
            None if tally.is_empty() => Ok(Some(Why::NoSpeech.worded("no speech was found in it"))),
            None => Ok((!missing.is_empty()).then(|| Why::Incomplete.worded(missing))),
        }
    }
}

fn failed(cause: Cause) -> Failure {
    Failure::caused(StatusCode::INTERNAL_SERVER_ERROR, "engine_failed", cause)
}
