//! The file of `-o`. It is written beside its place and moved there, so a failure spoils no older file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use booth_history::export::{Exporter, Format, Sentence, Text};
use booth_protocol::Direction;
use booth_protocol::wire::Event;
use serde_json::{Value, json};

use super::dubbed_track::DubbedTrack;
use crate::cli::bad_usage;

pub struct Output {
    content: Content,
    part: Part,
    direction: Direction,
    /// For the end of a JSON file.
    session: Value,
}

enum Content {
    Text(Exporter, File),
    Speech(DubbedTrack),
}

/// The unfinished file. It is kept after a failure only if there is something in it.
struct Part {
    path: PathBuf,
    destination: PathBuf,
    has_content: bool,
}

impl Output {
    pub fn create(path: &Path, input: &Path, direction: Direction, text: Option<Text>) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let text_format = match ending.parse::<Format>() {
            Ok(format) => Some((format, text.unwrap_or(format.usual_text()))),
            Err(_) if ending != "wav" => {
                return Err(bad_usage(format!("{} must end in .srt, .vtt, .txt, .json or .wav", path.display())).into());
            }
            Err(_) if text.is_none_or(|text| text == Text::Translation) => None,
            Err(_) => return Err(bad_usage("a dubbed track speaks the translation alone: leave out --text").into()),
        };
        if path.is_dir() || path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| input == path))
        {
            return Err(bad_usage(format!("{} is a folder or the input: name another output", path.display())).into());
        }
        let part = Part::beside(path);
        let content = Content::create(&part.path, text_format).with_context(|| part.cannot_write())?;
        Ok(Self { content, part, direction, session: json!({}) })
    }

    pub fn is_speech(&self) -> bool {
        matches!(self.content, Content::Speech(_))
    }

    pub fn handle(&mut self, event: &Event, wav: Option<&[u8]>) -> Result<()> {
        let written = match (&mut self.content, event, wav) {
            (Content::Text(exporter, file), Event::Segment(segment), _) => {
                let sentence = Sentence { segment: segment.clone(), direction: self.direction.to_string() };
                file.write_all(exporter.add(&sentence).as_bytes()).map_err(Into::into)
            }
            (Content::Text(exporter, file), Event::Gap(gap), _) => {
                file.write_all(exporter.add_gap(*gap, self.direction).as_bytes()).map_err(Into::into)
            }
            (Content::Text(..), Event::Started { session, direction, engine, .. }, _) => {
                self.session = json!({"id": session, "direction": direction, "engine": engine});
                return Ok(());
            }
            (Content::Text(..), Event::Stopped { ledger, .. }, _) => {
                self.session["duration_ms"] = ledger.received_ms.into();
                self.session["ledger"] = json!(ledger);
                return Ok(());
            }
            (Content::Speech(track), Event::Speech { start_ms, .. }, Some(wav)) => track.add(*start_ms, wav),
            // As long as the recording, so that it can take the place of its sound.
            (Content::Speech(track), Event::Stopped { ledger, .. }, _) => track.fill_to(ledger.processed_ms),
            _ => return Ok(()),
        };
        self.part.has_content = true;
        written.with_context(|| self.part.cannot_write())
    }

    pub fn finish(self) -> Result<()> {
        match self.content {
            Content::Text(exporter, mut file) => {
                file.write_all(exporter.finish(&self.session).as_bytes()).with_context(|| self.part.cannot_write())?;
            }
            Content::Speech(track) => drop(track),
        }
        self.part.move_into_place()
    }
}

/// Writes a file that is ready all at once.
pub fn write_whole(path: &Path, content: &str) -> Result<()> {
    // A link, a pipe or a device such as /dev/stdout is written through, not replaced.
    let is_special = path.symlink_metadata().is_ok_and(|file| !file.is_file());
    if is_special { fs::write(path, content) } else { replace(path, content) }.with_context(|| cannot_write(path))
}

fn replace(path: &Path, content: &str) -> io::Result<()> {
    // tempfile's own files are for their owner alone, whatever the umask.
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |name| File::create_new(name))?;
    draft.as_file_mut().write_all(content.as_bytes())?;
    Ok(draft.into_temp_path().persist(path)?)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; check its folder and the free space", path.display())
}

impl Content {
    fn create(path: &Path, text_format: Option<(Format, Text)>) -> Result<Self> {
        let mut file = File::create(path)?;
        let Some((exporter, header)) = text_format.map(|(format, text)| Exporter::new(format, text)) else {
            return DubbedTrack::new(file).map(Self::Speech);
        };
        file.write_all(header.as_bytes())?;
        Ok(Self::Text(exporter, file))
    }
}

impl Part {
    fn beside(destination: &Path) -> Self {
        Self { path: destination.with_added_extension("part"), destination: destination.to_owned(), has_content: false }
    }

    fn move_into_place(self) -> Result<()> {
        fs::rename(&self.path, &self.destination).with_context(|| self.cannot_write())
    }

    fn cannot_write(&self) -> String {
        cannot_write(&self.destination)
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        if !self.has_content {
            let _ = fs::remove_file(&self.path);
        } else if self.path.exists() {
            tracing::warn!("what was finished is in {}", self.path.display());
        }
    }
}
