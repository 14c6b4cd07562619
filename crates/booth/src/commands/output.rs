//! The file of `-o`: what goes into it, and whether it may take the place of an older one.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use booth_history::export::{Exporter, Format, Text};
use booth_media::DubbedTrack;
use booth_protocol::Direction;
use booth_protocol::wire::Event;
use booth_runtime::{Draft, Inputs};
use serde_json::{Value, json};

use crate::cli::{Options, bad_usage};
use crate::places;

/// What a file is to hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text(Format, Text),
    Speech,
}

/// How a result has turned out.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Whole,
    /// It reaches the end, with something missing. It takes its name only if that is free.
    Flawed,
    /// It stays a draft.
    Failed,
}

pub struct Output {
    content: Content,
    draft: Draft,
    path: PathBuf,
    direction: Direction,
    /// For the end of a JSON file.
    session: Value,
}

enum Content {
    Text(Exporter, File),
    Speech(DubbedTrack),
}

impl Kind {
    /// By the ending of `path`, which must be fit to write to.
    pub fn of(path: &Path, text: Option<Text>, inputs: &Inputs) -> Result<Self, clap::Error> {
        check(path, inputs)?;
        let (ending, name) = (path.extension().unwrap_or_default().to_string_lossy().to_lowercase(), path.display());
        match ending.parse::<Format>() {
            Ok(format) => Ok(Self::Text(format, text.unwrap_or(format.usual_text()))),
            Err(_) if ending != "wav" => Err(bad_usage(format!("{name} must end in .srt, .vtt, .txt, .json or .wav"))),
            Err(_) if text.is_some_and(|text| text != Text::Translation) => {
                Err(bad_usage("a dubbed track speaks the translation alone: leave out --text"))
            }
            Err(_) if inputs.has_pipe() && path.is_file() && !DubbedTrack::resembles(path) => {
                Err(bad_usage(format!("{name} is no dubbed track, and may be the input: name another output")))
            }
            Err(_) => Ok(Self::Speech),
        }
    }
}

fn check(path: &Path, inputs: &Inputs) -> Result<(), clap::Error> {
    let problem = match inputs.holding(path) {
        Some(_) => "is the input, or another file that booth reads or keeps",
        None if path.is_dir() => "is a folder",
        None => return Ok(()),
    };
    Err(bad_usage(format!("{} {problem}: name another output", path.display())))
}

impl Output {
    pub fn create(path: &Path, kind: Kind, direction: Direction) -> Result<Self> {
        let draft = Draft::create(path).with_context(|| cannot_write(path))?;
        let content = Content::create(&draft, kind).with_context(|| cannot_write(path))?;
        Ok(Self { content, draft, path: path.to_owned(), direction, session: json!({}) })
    }

    pub fn handle(&mut self, event: &Event, wav: Option<&[u8]>) -> Result<()> {
        self.write(event, wav).with_context(|| cannot_write(&self.path))
    }

    fn write(&mut self, event: &Event, wav: Option<&[u8]>) -> Result<()> {
        match (&mut self.content, event, wav) {
            (Content::Text(exporter, file), Event::Segment(segment), _) => {
                let text = exporter.add(segment);
                file.write_all(text.as_bytes())?;
                if !text.is_empty() {
                    self.draft.mark_content();
                }
            }
            (Content::Text(exporter, file), Event::Gap(gap), _) => {
                file.write_all(exporter.add_gap(*gap, self.direction).as_bytes())?;
            }
            (Content::Text(..), Event::Started { session, direction, engine, .. }, _) => {
                self.session = json!({"id": session, "direction": direction, "engine": engine});
            }
            (Content::Text(..), Event::Stopped { ledger, .. }, _) => {
                self.session["duration_ms"] = ledger.received_ms.into();
                self.session["ledger"] = json!(ledger);
            }
            (Content::Speech(track), Event::Speech { start_ms, .. }, Some(wav)) => {
                track.add(*start_ms, wav)?;
                self.draft.mark_content();
            }
            // As long as the recording, so that it can take the place of its sound.
            (Content::Speech(track), Event::Stopped { ledger, .. }, _) => track.fill_to(ledger.processed_ms)?,
            _ => {}
        }
        Ok(())
    }

    /// Whatever the outcome, the file is ended in a form that can be opened.
    pub fn finish(self, outcome: Outcome) -> Result<()> {
        let Self { content, draft, path, session, .. } = self;
        ensure!(draft.has_content(), "there is nothing to write, so {} is left as it was", path.display());
        content.finish(&session).and_then(|()| settle(draft, outcome)).with_context(|| cannot_write(&path))
    }
}

/// Writes a file that is ready all at once.
pub fn write_whole(options: &Options, path: &Path, content: &str, outcome: Outcome) -> Result<()> {
    check(path, &Inputs(places::kept(options)))?;
    let mut draft = Draft::create(path).with_context(|| cannot_write(path))?;
    let is_held_back = outcome != Outcome::Whole && draft.would_replace();
    draft.writer().and_then(|mut file| file.write_all(content.as_bytes())).with_context(|| cannot_write(path))?;
    if !content.is_empty() {
        draft.mark_content();
    }
    settle(draft, outcome).with_context(|| cannot_write(path))?;
    ensure!(!is_held_back, "the export is empty or not whole, so {} is left as it was", path.display());
    Ok(())
}

fn settle(draft: Draft, outcome: Outcome) -> Result<()> {
    if outcome == Outcome::Whole || (outcome == Outcome::Flawed && !draft.would_replace()) {
        draft.publish()?;
    }
    Ok(())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; check its folder and the free space", path.display())
}

impl Content {
    fn create(draft: &Draft, kind: Kind) -> Result<Self> {
        let mut file = draft.writer()?;
        let Kind::Text(format, text) = kind else { return Ok(Self::Speech(DubbedTrack::new(file)?)) };
        let (exporter, header) = Exporter::new(format, text);
        file.write_all(header.as_bytes())?;
        Ok(Self::Text(exporter, file))
    }

    fn finish(self, session: &Value) -> Result<()> {
        match self {
            Self::Text(exporter, mut file) => Ok(file.write_all(exporter.finish(session).as_bytes())?),
            Self::Speech(track) => Ok(track.finish()?),
        }
    }
}
