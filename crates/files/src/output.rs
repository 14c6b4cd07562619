//! One result on its way to its file, and whether it may take the place of an older one.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use booth_history::export::{Exporter, Format, Text};
use booth_media::{DubbedTrack, Video};
use booth_protocol::Direction;
use booth_protocol::wire::Event;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Inputs;
use crate::draft::Draft;
use crate::kind::{Kind, check};

const SUBTITLES: &str = "subtitles.srt";
const VOICE: &str = "voice.wav";

/// How a result has turned out.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// Nothing is missing.
    Whole,
    /// It reaches the end, with something missing. It takes its name only if that is free.
    Flawed,
    /// It stays a draft.
    Failed,
}

/// What the results are made of.
pub struct Origin<'a> {
    pub file: &'a Path,
    pub track: usize,
    pub direction: Direction,
    pub is_dubbed: bool,
}

pub struct Output {
    path: PathBuf,
    draft: Draft,
    direction: Direction,
    text: Option<TextFile>,
    speech: Option<DubbedTrack>,
    has_speech: bool,
    /// For a video, the text and the speech are written to this folder, and joined to the picture at the end.
    video: Option<(Video, Text, TempDir)>,
}

struct TextFile {
    exporter: Exporter,
    file: File,
    /// For the end of a JSON file.
    session: Value,
}

impl Output {
    pub fn create(path: &Path, kind: Kind, origin: &Origin) -> Result<Self> {
        let draft = Draft::create(path).with_context(|| cannot_write(path))?;
        let (text, speech, has_speech, video) = Default::default();
        let mut output =
            Self { path: path.to_owned(), draft, direction: origin.direction, text, speech, has_speech, video };
        if let Kind::Video(container, text) = kind {
            let part = output.draft.path().with_context(|| format!("{} must be a file", path.display()))?;
            let video = Video::new(origin.file, origin.track, container, part)?;
            // Not the system's, which may be in memory.
            let folder = TempDir::with_prefix_in(".booth-", part.parent().unwrap_or(part));
            output.video = Some((video, text, folder.with_context(|| cannot_write(path))?));
        }
        output.open(kind, origin.is_dubbed).with_context(|| cannot_write(path))?;
        Ok(output)
    }

    fn open(&mut self, kind: Kind, is_dubbed: bool) -> Result<()> {
        match (kind, &self.video) {
            (_, Some((_, text, folder))) => {
                let create = |name| File::create(folder.path().join(name));
                self.text = Some(TextFile::new(create(SUBTITLES)?, Format::Srt, *text)?);
                self.speech = if is_dubbed { Some(DubbedTrack::new(create(VOICE)?)?) } else { None };
            }
            (Kind::Text(format, text), _) => self.text = Some(TextFile::new(self.draft.writer()?, format, text)?),
            _ => self.speech = Some(DubbedTrack::new(self.draft.writer()?)?),
        }
        Ok(())
    }

    pub fn handle(&mut self, event: &Event, wav: Option<&[u8]>) -> Result<()> {
        self.write(event, wav).with_context(|| cannot_write(&self.path))?;
        if self.video.is_none() && self.has_content() {
            self.draft.mark_content();
        }
        Ok(())
    }

    fn write(&mut self, event: &Event, wav: Option<&[u8]>) -> Result<()> {
        if let Some(text) = &mut self.text {
            text.write(event, self.direction)?;
        }
        match (&mut self.speech, event, wav) {
            (Some(track), Event::Speech { start_ms, .. }, Some(wav)) => {
                track.add(*start_ms, wav)?;
                self.has_speech = true;
            }
            // As long as the recording, so that it can take the place of its sound.
            (Some(track), Event::Stopped { ledger, .. }, _) => track.fill_to(ledger.processed_ms)?,
            _ => {}
        }
        Ok(())
    }

    fn has_content(&self) -> bool {
        self.has_speech || self.text.as_ref().is_some_and(|text| text.exporter.has_sentences())
    }

    /// Whatever the outcome, a file that is kept is ended in a form that can be opened.
    pub fn finish(self, outcome: Outcome, is_cut_short: bool) -> Result<()> {
        let is_worth_it = self.has_content() && !(self.video.is_some() && is_cut_short);
        let Self { path, mut draft, direction, text, speech, video, .. } = self;
        ensure!(is_worth_it, "there is nothing to write, so {} is left as it was", path.display());
        let is_dubbed = speech.is_some();
        text.map(TextFile::finish).transpose().with_context(|| cannot_write(&path))?;
        speech.map(DubbedTrack::finish).transpose().with_context(|| cannot_write(&path))?;
        if let (Some((video, text, folder)), Some(part)) = (video, draft.path()) {
            let [subtitles, voice] = [SUBTITLES, VOICE].map(|name| folder.path().join(name));
            video.write(
                (&subtitles, text.language(direction)),
                is_dubbed.then_some((&voice, direction.target)),
                part,
            )?;
            draft.mark_content();
        }
        settle(draft, outcome).with_context(|| cannot_write(&path))
    }
}

impl TextFile {
    fn new(mut file: File, format: Format, text: Text) -> Result<Self> {
        let (exporter, header) = Exporter::new(format, text);
        file.write_all(header.as_bytes())?;
        Ok(Self { exporter, file, session: json!({}) })
    }

    fn write(&mut self, event: &Event, direction: Direction) -> Result<()> {
        match event {
            Event::Segment(segment) => self.file.write_all(self.exporter.add(segment).as_bytes())?,
            Event::Gap(gap) => self.file.write_all(self.exporter.add_gap(*gap, direction).as_bytes())?,
            Event::Started { session, direction, engine, .. } => {
                self.session = json!({"id": session, "direction": direction, "engine": engine});
            }
            Event::Stopped { ledger, .. } => {
                self.session["duration_ms"] = ledger.received_ms.into();
                self.session["ledger"] = json!(ledger);
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        Ok(self.file.write_all(self.exporter.finish(&self.session).as_bytes())?)
    }
}

/// Writes a file that is ready all at once.
pub fn write_whole(path: &Path, content: &str, outcome: Outcome, kept: &Inputs) -> Result<()> {
    check(path, kept)?;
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
