//! `booth sessions`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use booth_files::{Inputs, Outcome, write_whole};
use booth_history::export::Format;
use booth_history::{Error, History, Hits, Session, State, Stretch, Transcript};
use booth_protocol::wire::Segment;
use serde::Serialize;
use serde_json::json;

use crate::cli::{Options, Sessions, SessionsAction, bad_usage};
use crate::places;
use crate::terminal::{clock, gap_line, note, plain, print, sides};

const NAME_CHARS: usize = 50;

pub fn sessions(options: &Options, Sessions { action, json }: &Sessions) -> Result<()> {
    // Also with --no-history, which only stops the storing.
    let history = History::open(&places::history(options)?)?;
    match action {
        SessionsAction::List { limit } => {
            let page = history.sessions(limit.unwrap_or(usize::MAX), None)?;
            if page.sessions.is_empty() && !page.more && !json {
                note("There are no sessions yet.");
            }
            show(*json, &page, page.sessions.iter().map(summary))
        }
        SessionsAction::Show { id } => {
            let transcript = history.transcript(&history.find(id)?.id)?;
            show(*json, &transcript, in_full(&transcript))?;
            check_whole(&transcript)
        }
        SessionsAction::Search { words, limit } => {
            let found = history.search(&words.join(" "), *limit)?;
            let hits = found.hits.iter().map(|hit| format!("{}\n{}\n", hit.session, timed(&hit.segment)));
            show(*json, &found, found.sessions.iter().map(summary).chain(hits))?;
            match found {
                Hits { damaged: true, .. } => bail!("the history is damaged, so some sentences could not be searched"),
                Hits { more: true, .. } if !json => note("There are older ones: raise --limit to see them."),
                Hits { hits, sessions, .. } if hits.is_empty() && sessions.is_empty() && !json => {
                    note("No sentence has all of those words.")
                }
                _ => {}
            }
            Ok(())
        }
        SessionsAction::Export { id, format, text, output } => {
            let output = output.as_deref().filter(|path| *path != Path::new("-"));
            let format = choose_format(*format, output, *json)?;
            let (transcript, text) = (history.transcript(&history.find(id)?.id)?, text.unwrap_or(format.usual_text()));
            let (file, whole) = (transcript.export(format, text), check_whole(&transcript));
            let is_empty = transcript.segments.is_empty() || transcript.export(Format::Text, text).is_empty();
            let outcome = if is_empty || whole.is_err() { Outcome::Flawed } else { Outcome::Whole };
            let written = match (output, file.strip_suffix('\n')) {
                (Some(path), _) => write_whole(path, &file, outcome, &Inputs(places::kept(options))),
                (None, lines) => Ok(lines.map_or(Ok(()), print)?),
            };
            match (written, whole) {
                (Err(unwritten), Err(damage)) => bail!("{damage:#}; {unwritten:#}"),
                (written, whole) => written.and(whole),
            }
        }
        SessionsAction::Rename { id, title } => {
            let session = history.rename(&history.find(id)?.id, title)?;
            show(*json, &session, [summary(&session)])
        }
        SessionsAction::Delete { ids } => {
            // All are found first: a mistyped or running one then deletes nothing, and `last` does not move on.
            let ids = ids.iter().map(|id| match history.find(id)? {
                Session { id, state: State::Running, .. } => Err(Error::Running(id)),
                session => Ok(session.id),
            });
            let ids = ids.collect::<Result<BTreeSet<_>, _>>()?;
            ids.iter().try_for_each(|id| history.delete(id))?;
            show(*json, &json!({"deleted": ids}), ids.iter().map(|id| format!("{id} is deleted")))
        }
    }
}

fn show(json: bool, value: &impl Serialize, lines: impl IntoIterator<Item = String>) -> Result<()> {
    Ok(if json { print(&booth_protocol::json(value)) } else { lines.into_iter().try_for_each(|line| print(&line)) }?)
}

fn check_whole(transcript: &Transcript) -> Result<()> {
    let Some(damage) = &transcript.session.damage else { return Ok(()) };
    bail!("{damage}. Restore history.sqlite from a backup, or export what you need and move it away")
}

fn choose_format(named: Option<Format>, output: Option<&Path>, json: bool) -> Result<Format, clap::Error> {
    let ending = || output?.extension()?.to_string_lossy().parse().ok();
    match (named.or_else(ending), output) {
        (None | Some(Format::Json), _) if json => Ok(Format::Json),
        (Some(format), _) if json => Err(bad_usage(format!("leave out --json to export {}", format.extension()))),
        (Some(format), _) => Ok(format),
        (None, None) => Ok(Format::Text),
        (None, Some(path)) => Err(bad_usage(format!(
            "{} must end in .srt, .vtt, .txt or .json, unless you give --format",
            path.display()
        ))),
    }
}

fn summary(session: &Session) -> String {
    let Session { id, direction, sentences, state, .. } = session;
    let mut name = plain(session.title.as_ref().unwrap_or(&session.preview));
    if let Some((cut, _)) = name.char_indices().nth(NAME_CHARS) {
        name.replace_range(cut.., "…");
    }
    let state = if *state == State::Finished { String::new() } else { format!("({state}) ") };
    let sound = match session {
        Session { audio_expired: true, .. } => "(recording expired) ",
        Session { has_audio: true, sentences: 0, .. } => "(recording only) ",
        _ => "",
    };
    let unit = if *sentences == 1 { "sentence " } else { "sentences" };
    format!("{id}  {direction:<7} {}  {sentences:>4} {unit}  {state}{sound}{name}", clock(session.duration_ms))
}

fn in_full(transcript: &Transcript) -> impl Iterator<Item = String> {
    let session = &transcript.session;
    let Session { id, started_at, direction, engine, state, .. } = session;
    let title = session.title.as_deref().map(|title| plain(title) + "\n").unwrap_or_default();
    let [received, processed, dropped] = ["received_ms", "processed_ms", "dropped_ms"]
        .map(|part| session.ledger[part].as_u64().unwrap_or(0) as f64 / 1000.0);
    let expired = if session.audio_expired { "\nIts recording has expired" } else { "" };
    let head = match direction.as_str() {
        "" => format!("{id}: a recording of {} with no text, begun {started_at}", clock(session.duration_ms)),
        _ => format!(
            "{title}{id}: {direction} by {engine}, begun {started_at}, {state}\n\
             Received {received:.1} s, processed {processed:.1} s, dropped {dropped:.1} s{expired}"
        ),
    };
    let stretches = transcript.stretches().into_iter().map(|stretch| match stretch {
        Stretch::Sentence(sentence) => format!("\n{}", timed(sentence)),
        Stretch::Gap(gap) => format!("\n{}  {}", clock(gap.start_ms), gap_line(&gap, transcript.direction().target)),
    });
    std::iter::once(head).chain(stretches)
}

/// The time and the source, and under it the translation.
fn timed(segment: &Segment) -> String {
    let time = clock(segment.start_ms);
    format!("{time}  {}", sides(segment).join(&format!("\n{:1$}  ", "", time.len())))
}
