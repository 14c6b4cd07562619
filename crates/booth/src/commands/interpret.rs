//! `booth interpret`.

use std::cell::Cell;
use std::path::Path;

use anyhow::{Result, bail};
use booth_core::Pace;
use booth_history::History;
use booth_media::Recording;
use booth_protocol::Direction;
use booth_protocol::NoticeCode;
use booth_protocol::wire::Event;
use tokio::sync::mpsc;

use super::output::Output;
use crate::cli::{Interpret, Options, bad_usage};
use crate::setup::setup;
use crate::signals;
use crate::terminal::{self, Meter};

/// Chunks of at most a block, decoded ahead of the engine.
const READ_AHEAD: usize = 16;

pub fn interpret(options: &Options, arguments: &Interpret) -> Result<()> {
    let Interpret { file, json, output, text } = arguments;
    let mut output = output.as_deref().map(|path| Output::create(path, file, options.direction, *text)).transpose()?;
    let dubbing = output.as_ref().is_some_and(Output::is_speech);
    let setup = setup(options, Pace::Unhurried, dubbing)?;
    if dubbing && !setup.config.engine.translates(options.direction) {
        let problem =
            format!("{} gives no translation to speak: choose another direction, or write .srt", options.direction);
        return Err(bad_usage(problem).into());
    }
    let recording = if file == Path::new("-") { Recording::stdin() } else { Recording::open(file) }?;
    let seconds = recording.length().map(|length| length.ms() / 1000);
    let mut meter = Meter::of_seconds(file.file_name().unwrap_or_default().display().to_string(), seconds);
    let (chunks, audio) = mpsc::channel(READ_AHEAD);
    let reader = std::thread::spawn(move || read(recording, &chunks));

    let (database, mut session) = (setup.config.history.clone(), None);
    let (interrupted, mut sentences, mut unspoken) = (Cell::new(false), 0, 0);
    let report = |event: &Event, wav: Option<&[u8]>| {
        if let Event::Started { session: id, .. } = event {
            session = Some(id.clone());
        }
        unspoken += u64::from(matches!(event, Event::Skipped { .. }));
        sentences += u64::from(matches!(event, Event::Segment(_)));
        if let Event::Notice(notice) = event
            && dubbing
            && notice.code() == Some(NoticeCode::NoTranslator)
        {
            bail!("there is nothing to dub. {}", notice.message);
        }
        // The file is the result then, and is finished even if nobody reads along.
        show(event, *json, options.direction).or_else(|error| if output.is_some() { Ok(()) } else { Err(error) })?;
        output.as_mut().map_or(Ok(()), |output| output.handle(event, wav))
    };
    let outcome = booth_runtime::block_on(async {
        let interrupt = signals::first_interrupt()?;
        let stop = async {
            interrupt.await;
            interrupted.set(true);
        };
        booth_runtime::interpret(setup, audio, stop, report, |ledger| meter.set(ledger.processed_ms / 1000)).await
    });
    if let (Some(database), Some(id), Some(name)) = (database, session, file.file_name().filter(|name| *name != "-")) {
        // If the history cannot be written, a notice has said so.
        let _ = History::open(&database).and_then(|history| history.rename(&id, &name.to_string_lossy()));
    }
    outcome?;

    if interrupted.get() {
        bail!("interrupted before the end of {}", file.display());
    }
    match reader.join() {
        Ok(outcome) => outcome?,
        Err(_) => bail!("{}: the decoder failed. Convert the file to WAV first", file.display()),
    }
    if unspoken > 0 {
        bail!("the voice could not say {unspoken} of the phrases, so the dubbed track is not whole");
    }
    if sentences == 0 {
        tracing::warn!("found no speech to interpret as {} in {}", options.direction, file.display());
    }
    output.map_or(Ok(()), Output::finish)
}

fn read(recording: Recording, chunks: &mpsc::Sender<Vec<i16>>) -> Result<(), booth_media::Error> {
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

fn show(event: &Event, json: bool, direction: Direction) -> std::io::Result<()> {
    if let Event::Notice(notice) = event
        && notice.active
    {
        tracing::warn!("{}", notice.message);
    }
    let lines = if json { Some(booth_protocol::json(event)) } else { terminal::caption(event, direction) };
    lines.map_or(Ok(()), |lines| terminal::print(&lines))
}
