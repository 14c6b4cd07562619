//! `booth interpret`.

use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use booth_core::Pace;
use booth_files::{Job, Plan, Wishes, Work};
use booth_launch::{Engines, Request};
use booth_protocol::Direction;
use booth_protocol::wire::Event;
use booth_runtime::Studio;
use tokio::sync::watch;

use crate::cli::{Interpret, Options};
use crate::terminal::{self, Meter};
use crate::{places, setup, signals};

pub fn interpret(options: &Options, arguments: &Interpret) -> Result<()> {
    let mut request = setup::request(options)?;
    let wishes = Wishes {
        direction: options.direction,
        text: arguments.text,
        track: arguments.track.clone(),
        subtitles: arguments.subtitles.clone(),
        dubs_video: !options.no_voice,
        may_print_source: request.has_no_translator(),
    };
    let plan = Plan::new(&arguments.files, &arguments.output, &wishes, &places::kept(options))?;
    let heard = Vec::from_iter(plan.jobs.iter().filter(|job| job.subtitles().is_none()));
    request.must_translate = heard.iter().any(|job| job.must_translate());
    let speaks = heard.iter().any(|job| job.speaks());
    let listener =
        || setup::setup_for(&request, Engines::new(&request, Pace::Unhurried)?, options, Pace::Unhurried, speaks);
    let studio = (!heard.is_empty()).then(listener).transpose()?.map(Studio::new);
    let mut run = Run { options, request, json: arguments.json, studio, interrupt: None, has_started: false };
    booth_runtime::block_on(async {
        let outcome = run.all(plan).await;
        if let Some(studio) = &mut run.studio {
            studio.close().await;
        }
        outcome
    })
}

struct Run<'a> {
    options: &'a Options,
    request: Request,
    json: bool,
    /// For all the recordings. Subtitles get one each.
    studio: Option<Studio>,
    /// Listened for only once an input is open, so that Ctrl-C ends a wait for stdin.
    interrupt: Option<watch::Receiver<bool>>,
    /// Whether the last job's engine got as far as a session. If not, the fault is not the file's.
    has_started: bool,
}

impl Run<'_> {
    async fn all(&mut self, Plan { jobs, is_batch, finished, passed_over }: Plan) -> Result<()> {
        let (count, mut done, mut failures) = (jobs.len(), 0, Vec::new());
        for (number, job) in (1..).zip(jobs) {
            let input = job.input.clone();
            if !is_batch {
                return self.one(job).await;
            }
            tracing::info!("{number} of {count}: {}", input.display());
            match self.one(job).await {
                Ok(()) => done += 1,
                Err(error) => {
                    tracing::error!("{error:#}");
                    let cause = format!("{error:#}").replacen(&format!("{}: ", input.display()), "", 1);
                    failures.push(format!("  {}: {cause}", input.display()));
                }
            }
            if !self.has_started || self.interrupt.as_ref().is_some_and(|interrupt| *interrupt.borrow()) {
                break;
            }
        }
        let (failed, left) = (failures.len(), count - done - failures.len());
        let more = [(left, "not begun"), (passed_over, "passed over")]
            .map(|(count, what)| if count > 0 { format!(", {count} {what}") } else { String::new() });
        let summary = format!("{done} done, {finished} skipped as already done, {failed} failed{}", more.concat());
        ensure!(failed + left == 0, "{summary}\n{}", failures.join("\n"));
        terminal::note(&summary);
        Ok(())
    }

    async fn one(&mut self, job: Job) -> Result<()> {
        let label = job.input.file_name().unwrap_or_default().display().to_string();
        let (subtitles, speaks) = (job.subtitles().map(Path::to_owned), job.speaks());
        self.has_started = true;
        let work = Work::open(job)?;
        self.has_started = false;
        let mut reader = subtitles.map(|file| self.reader(&file, work.direction, speaks)).transpose()?;
        let mut interrupt = self.interrupt.take().map_or_else(signals::watch_for_interrupt, Ok)?;
        let stop = async { drop(interrupt.wait_for(|&has_come| has_come).await) };
        let mut meter = Meter::of_seconds(label, work.length().map(|length| length.ms() / 1000));
        let (direction, Some(studio)) = (work.direction, reader.as_mut().or(self.studio.as_mut())) else {
            return Ok(());
        };
        let show = |event: &Event| {
            self.has_started |= matches!(event, Event::Started { .. });
            show(event, self.json, direction)
        };
        let outcome = work.run(studio, stop, show, |ledger| meter.set(ledger.processed_ms / 1000)).await;
        self.interrupt = Some(interrupt);
        if let Some(reader) = &mut reader {
            reader.close().await;
        }
        outcome
    }

    fn reader(&self, subtitles: &Path, direction: Direction, speaks: bool) -> Result<Studio> {
        let request = Request { direction, must_translate: false, ..self.request.clone() };
        let engines = Engines::for_subtitles(&request, subtitles)?;
        let mut setup = setup::setup_for(&request, engines, self.options, Pace::Unhurried, speaks)?;
        setup.config.speaks_all = true;
        Ok(Studio::new(setup))
    }
}

fn show(event: &Event, json: bool, direction: Direction) -> io::Result<()> {
    if let Event::Notice(notice) = event
        && notice.active
    {
        tracing::warn!("{}", notice.message);
    }
    let lines = if json { Some(booth_protocol::json(event)) } else { terminal::caption(event, direction) };
    lines.map_or(Ok(()), |lines| terminal::print(&lines))
}
