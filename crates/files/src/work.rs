//! Takes one job from its opened input to its finished files.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use booth_media::{Recording, Subtitles};
use booth_protocol::wire::{Event, Segment, Start};
use booth_protocol::{Direction, Ledger, Samples};
use booth_runtime::{Studio, Take};

use crate::output::{Origin, Output};
use crate::{Job, Outcome, Reading, Tally};

const CANNOT_PRINT: &str = "cannot write to stdout";

/// A job whose input has proved readable, and whose results can be written.
pub struct Work {
    /// The job's own, or for subtitles that are in the target language already, that language's captions.
    pub direction: Direction,
    input: PathBuf,
    recording: Recording,
    outputs: Vec<Output>,
    tally: Tally,
    speaks: bool,
    is_in_batch: bool,
}

impl Work {
    /// Loads no model.
    pub fn open(mut job: Job) -> Result<Self> {
        job.refusal.take().map_or(Ok(()), Err)?;
        let track = job.wishes.track.as_deref();
        let mut recording = match &*job.input {
            input if input == Path::new("-") => Recording::stdin(track)?,
            input if Subtitles::are_named(input) => Recording::silence(Samples::ZERO),
            input => Recording::open(input, track)?,
        };
        let track = recording.track();
        if let Some(Subtitles(sentences)) = job.subtitles().map(Subtitles::open).transpose()? {
            let direction = job.wishes.direction;
            if are_translated(&sentences, direction) {
                tracing::info!("the subtitles are in {} already, so they are not translated", direction.target.name());
                job.wishes.direction = Direction::captions(direction.target);
            }
            let end = Samples::from_ms(sentences.iter().map(|sentence| sentence.end_ms).max().unwrap_or(0));
            recording = Recording::silence(end.max(recording.length().unwrap_or_default()));
        }
        let (direction, speaks) = (job.wishes.direction, job.speaks());
        let origin = Origin { file: &job.input, track, direction, is_dubbed: speaks };
        let outputs = job.outputs.iter().map(|(path, kind)| {
            if let Some(folder) = path.parent().filter(|_| job.is_in_batch) {
                // If this fails, so does the next step, and says why.
                let _ = std::fs::create_dir_all(folder);
            }
            Output::create(path, *kind, &origin)
        });
        let (outputs, tally) = (outputs.collect::<Result<_>>()?, Tally::new(job.must_translate(), speaks));
        Ok(Self { direction, recording, outputs, tally, speaks, is_in_batch: job.is_in_batch, input: job.input })
    }

    /// How long the input says that it is.
    pub fn length(&self) -> Option<Samples> {
        self.recording.length()
    }

    /// Runs until the input ends or `stop` resolves, and shows each event. It fails unless every result is whole.
    pub async fn run(
        self,
        studio: &mut Studio,
        stop: impl Future<Output = ()>,
        mut show: impl FnMut(&Event) -> io::Result<()>,
        progress: impl FnMut(Ledger),
    ) -> Result<()> {
        let Self { direction, input, recording, mut outputs, mut tally, speaks, is_in_batch } = self;
        let (reading, audio) = Reading::start(recording);
        let title = input.file_name().filter(|name| *name != "-").map(|name| name.to_string_lossy().into_owned());
        let take = Take { start: Start { tts: Some(speaks), ..Start::default() }, title, audio };
        let (mut printed, is_interrupted) = (Ok(()), Cell::new(false));
        let report = |event: &Event, wav: Option<&[u8]>| {
            tally.count(event);
            match show(event) {
                shown if outputs.is_empty() => shown.context(CANNOT_PRINT)?,
                // The files are the result then, and are finished even if nobody reads along.
                Err(error) if error.kind() != ErrorKind::BrokenPipe => printed = Err(error),
                _ => {}
            }
            outputs.iter_mut().try_for_each(|output| output.handle(event, wav))
        };
        let stop = async {
            stop.await;
            is_interrupted.set(true);
        };
        let is_damaged = studio.interpret(take, stop, report, progress).await.and_then(|()| {
            ensure!(!is_interrupted.get(), "interrupted before the end of {}", input.display());
            reading.finish()?.map_or(Ok(false), |fault| if fault.is_damage() { Ok(true) } else { Err(anyhow!(fault)) })
        });

        let mut flaws = tally.shortfalls();
        flaws.extend(matches!(is_damaged, Ok(true)).then(|| "the recording is damaged or cut short".to_owned()));
        let outcome = match is_damaged {
            Ok(_) if !tally.is_useless() && flaws.is_empty() => Outcome::Whole,
            Ok(_) if !tally.is_useless() && !is_in_batch => Outcome::Flawed,
            _ => Outcome::Failed,
        };
        let is_cut_short = is_damaged.is_err();
        // Writing a video takes a while, in which a second Ctrl-C must still be heard.
        let finish = move || Vec::from_iter(outputs.into_iter().map(|output| output.finish(outcome, is_cut_short)));
        let written = tokio::task::spawn_blocking(finish).await?;
        is_damaged?;
        if tally.is_empty() {
            tracing::warn!("found no speech to interpret as {direction} in {}", input.display());
        } else if tally.unclear() > 0 {
            tracing::warn!("stretches that gave no text, and are marked as unclear: {}", tally.unclear());
        }
        let unwritten = written.into_iter().chain([printed.context(CANNOT_PRINT)]).filter_map(Result::err);
        flaws.extend(unwritten.map(|error| format!("{error:#}")));
        ensure!(flaws.is_empty(), "{}", flaws.join("; "));
        Ok(())
    }
}

/// A name or a title in the source's script here and there does not count.
fn are_translated(sentences: &[Segment], direction: Direction) -> bool {
    let count = |language| sentences.iter().filter(|sentence| direction.written_in(&sentence.src) == language).count();
    !direction.both_ways && count(Some(direction.target)) > 20 * count(direction.source)
}
