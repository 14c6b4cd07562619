//! `booth interpret`.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Result, bail};
use booth_audio::Recording;
use booth_core::Pace;
use booth_core::wire::Event;
use tokio::sync::mpsc;

use super::output::Output;
use crate::cli::{Interpret, Options};
use crate::terminal::{self, Meter, plain};
use crate::{engine, signals};

/// Chunks of at most a block, decoded ahead of the engine.
const READ_AHEAD: usize = 16;

pub fn interpret(options: &Options, arguments: &Interpret) -> Result<()> {
    let Interpret { file, json, output } = arguments;
    let setup = engine::setup(options, Pace::Unhurried)?;
    let mut output = output.as_deref().map(|path| Output::create(path, file)).transpose()?;
    let recording = if file == Path::new("-") { Recording::stdin() } else { Recording::open(file) }?;
    let seconds = recording.length().map(|length| length.ms() / 1000);
    let mut meter = Meter::of_seconds(file.file_name().unwrap_or_default().display().to_string(), seconds);
    let (chunks, audio) = mpsc::channel(READ_AHEAD);
    let reader = std::thread::spawn(move || read(recording, &chunks));

    let (interrupted, mut sentences) = (Cell::new(false), 0);
    let report = |event: &Event| {
        sentences += u64::from(matches!(event, Event::Segment(_)));
        show(event, *json)?;
        output.as_mut().map_or(Ok(()), |output| output.handle(event))
    };
    super::block_on(async {
        let interrupt = signals::first_interrupt()?;
        let stop = async {
            interrupt.await;
            interrupted.set(true);
        };
        booth_server::interpret(setup, audio, stop, report, |ledger| meter.set(ledger.processed_ms / 1000)).await
    })?;

    if interrupted.get() {
        bail!("interrupted before the end of {}", file.display());
    }
    match reader.join() {
        Ok(outcome) => outcome?,
        Err(_) => bail!("{}: the decoder failed. Convert the file to WAV first", file.display()),
    }
    if sentences == 0 {
        tracing::warn!("found no speech to interpret as {} in {}", options.direction, file.display());
    }
    output.map_or(Ok(()), Output::finish)
}

fn read(recording: Recording, chunks: &mpsc::Sender<Vec<i16>>) -> Result<(), booth_audio::Error> {
    for chunk in recording {
        match chunk.map(|pcm| chunks.blocking_send(pcm)) {
            Ok(Ok(())) => {}
            Ok(Err(_)) => break,
            Err(damage) if damage.is_damage() => tracing::warn!("{damage}"),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn show(event: &Event, json: bool) -> std::io::Result<()> {
    match event {
        Event::Notice(notice) if notice.active => tracing::warn!("{}", notice.message),
        Event::Segment(segment) if !json => {
            let (src, tgt) = (plain(&segment.src), plain(&segment.tgt));
            let both = !src.is_empty() && !tgt.is_empty() && src != tgt;
            terminal::print(&if both { format!("{src}\n{tgt}\n") } else { src.max(tgt) })?;
        }
        _ => {}
    }
    if json { terminal::print(&booth_server::json(event)) } else { Ok(()) }
}
