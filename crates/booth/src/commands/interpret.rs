//! `booth interpret`.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use booth_core::Pace;
use booth_history::History;
use booth_history::export::Text;
use booth_media::Recording;
use booth_protocol::Direction;
use booth_protocol::wire::Event;
use booth_runtime::{Inputs, Setup, Tally};
use tokio::sync::mpsc;

use super::output::{Kind, Outcome, Output};
use crate::cli::{Interpret, Options, bad_usage};
use crate::terminal::{self, Meter};
use crate::{places, setup, signals};

/// Chunks of at most a block, decoded ahead of the engine.
const READ_AHEAD: usize = 16;
const CANNOT_PRINT: &str = "cannot write to stdout";

/// How a recording that was read to its end has turned out.
enum Input {
    Sound,
    Damaged,
}

pub fn interpret(options: &Options, arguments: &Interpret) -> Result<()> {
    let (Interpret { file, json, output: path, text }, direction) = (arguments, options.direction);
    let inputs = Inputs([places::kept(options), vec![file.clone()]].concat());
    if let Some(input) = inputs.on_stdout() {
        return Err(bad_usage(format!("stdout leads to the input {}: send it elsewhere", input.display())).into());
    }
    let kind = path.as_deref().map(|path| Kind::of(path, *text, &inputs)).transpose()?;
    let dubbing = kind == Some(Kind::Speech);
    if dubbing && direction.is_captions() {
        let problem = format!("{direction} gives no translation to speak: choose another direction, or write .srt");
        return Err(bad_usage(problem).into());
    }
    let mut request = setup::request(options)?;
    let is_declined = if path.is_some() { *text == Some(Text::Source) } else { request.has_no_translator() };
    request.must_translate = !direction.is_captions() && !is_declined;
    let setup = setup::setup_for(&request, options, Pace::Unhurried, dubbing)?;
    let recording = if file == Path::new("-") { Recording::stdin() } else { Recording::open(file) }?;
    let mut output = path.as_deref().zip(kind).map(|(path, kind)| Output::create(path, kind, direction)).transpose()?;

    let (mut tally, mut printed) = (Tally::new(request.must_translate, dubbing), Ok(()));
    let ended = run(setup, recording, file, |event, wav| {
        tally.count(event);
        let Some(output) = &mut output else { return show(event, *json, direction).context(CANNOT_PRINT) };
        // The file is the result then, and is finished even if nobody reads along.
        match show(event, *json, direction) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => printed = Err(error),
            _ => {}
        }
        output.handle(event, wav)
    });

    let mut flaws = tally.shortfalls();
    flaws.extend(matches!(ended, Ok(Input::Damaged)).then(|| "the recording is damaged or cut short".to_owned()));
    let outcome = match ended {
        Ok(_) if !tally.is_useless() && flaws.is_empty() => Outcome::Whole,
        Ok(_) if !tally.is_useless() => Outcome::Flawed,
        _ => Outcome::Failed,
    };
    let written = output.map_or(Ok(()), |output| output.finish(outcome));
    ended?;
    if tally.is_empty() {
        tracing::warn!("found no speech to interpret as {direction} in {}", file.display());
    } else if tally.unclear() > 0 {
        tracing::warn!("stretches that gave no text, and are marked as unclear: {}", tally.unclear());
    }
    let unwritten = [written, printed.context(CANNOT_PRINT)].into_iter().filter_map(Result::err);
    flaws.extend(unwritten.map(|error| format!("{error:#}")));
    ensure!(flaws.is_empty(), "{}", flaws.join("; "));
    Ok(())
}

/// Takes the recording through a session to its end.
fn run(
    setup: Setup,
    recording: Recording,
    file: &Path,
    mut report: impl FnMut(&Event, Option<&[u8]>) -> Result<()>,
) -> Result<Input> {
    let seconds = recording.length().map(|length| length.ms() / 1000);
    let mut meter = Meter::of_seconds(file.file_name().unwrap_or_default().display().to_string(), seconds);
    let (chunks, audio) = mpsc::channel(READ_AHEAD);
    let reader = std::thread::spawn(move || read(recording, &chunks));
    let (database, mut session, interrupted) = (setup.config.history.clone(), None, Cell::new(false));
    let report = |event: &Event, wav: Option<&[u8]>| {
        if let Event::Started { session: id, .. } = event {
            session = Some(id.clone());
        }
        report(event, wav)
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
    ensure!(!interrupted.get(), "interrupted before the end of {}", file.display());
    let crashed = |_| anyhow!("{}: the decoder failed. Convert the file to WAV first", file.display());
    Ok(reader.join().map_err(crashed)??)
}

fn read(recording: Recording, chunks: &mpsc::Sender<Vec<i16>>) -> Result<Input, booth_media::Error> {
    let mut input = Input::Sound;
    for chunk in recording {
        match chunk.map(|pcm| chunks.blocking_send(pcm)) {
            Ok(Ok(())) => {}
            Ok(Err(_)) => break,
            Err(damage) if damage.is_damage() => {
                tracing::warn!("{damage}");
                input = Input::Damaged;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(input)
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
