//! Finished sentences as subtitles, plain text or JSON.

mod cues;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::str::FromStr;

use serde::Serialize;
use serde_json::json;

use crate::wire::Segment;
use cues::{Cue, Timeline};

/// Of the JSON file. Adding a field leaves it as it is.
const JSON_VERSION: u32 = 1;

/// A finished sentence, as it is kept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Sentence {
    /// Its text and times.
    #[serde(flatten)]
    pub segment: Segment,
    /// Its languages, which may change within a session.
    pub direction: String,
}

/// A kind of text file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// SubRip.
    Srt,
    /// WebVTT.
    Vtt,
    /// A sentence a line.
    Text,
    /// One object, with the sentences and their times.
    Json,
}

impl Format {
    /// The ending of a file's name, which is also the format's name.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Srt => "srt",
            Self::Vtt => "vtt",
            Self::Text => "txt",
            Self::Json => "json",
        }
    }

    /// What a file holds unless the user says otherwise.
    pub fn usual_text(self) -> Text {
        if self == Self::Json { Text::Both } else { Text::Translation }
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.trim().to_lowercase().as_str() {
            "srt" => Ok(Self::Srt),
            "vtt" => Ok(Self::Vtt),
            "txt" | "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("the format is srt, vtt, txt or json"),
        }
    }
}

/// Which side of each sentence is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Text {
    /// What was said.
    Source,
    /// The translation, or the source where there is none.
    Translation,
    /// The source, and under it the translation.
    Both,
}

impl FromStr for Text {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.trim().to_lowercase().as_str() {
            "source" => Ok(Self::Source),
            "translation" => Ok(Self::Translation),
            "both" => Ok(Self::Both),
            _ => Err("the text is source, translation or both"),
        }
    }
}

/// Writes a file a sentence at a time.
#[derive(Debug)]
pub struct Exporter {
    format: Format,
    text: Text,
    /// Cues or JSON objects so far.
    written: u64,
    timeline: Timeline,
}

impl Exporter {
    /// An exporter, and the text that its file begins with.
    pub fn new(format: Format, text: Text) -> (Self, String) {
        let header = match format {
            Format::Vtt => "WEBVTT\n\n".to_owned(),
            Format::Json => format!("{{\"version\":{JSON_VERSION},\"segments\":["),
            Format::Srt | Format::Text => String::new(),
        };
        (Self { format, text, written: 0, timeline: Timeline::default() }, header)
    }

    /// The text to append for `sentence`.
    pub fn add(&mut self, sentence: &Sentence) -> String {
        let segment = &sentence.segment;
        match self.format {
            Format::Json => self.object(sentence),
            Format::Text => match self.sides(segment).join("\n") {
                lines if lines.is_empty() => lines,
                lines => lines + if self.text == Text::Both { "\n\n" } else { "\n" },
            },
            Format::Srt | Format::Vtt => {
                let cues = self.timeline.place(segment.start_ms, segment.end_ms, &self.sides(segment));
                cues.iter().fold(String::new(), |out, cue| self.append_cue(out, cue))
            }
        }
    }

    /// The text that the file ends with. Only JSON has a place for facts about the `session`.
    pub fn finish(self, session: &impl Serialize) -> String {
        if self.format == Format::Json { format!("\n],\"session\":{}}}\n", json!(session)) } else { String::new() }
    }

    /// The wanted sides that have any text, each on one line.
    fn sides(&self, segment: &Segment) -> Vec<String> {
        let [src, tgt] = [&segment.src, &segment.tgt].map(|text| {
            let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
            let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            if self.format == Format::Srt { line.chars().map(harmless_in_srt).collect() } else { line }
        });
        let mut sides = match self.text {
            Text::Source => vec![src],
            Text::Translation => vec![if tgt.is_empty() { src } else { tgt }],
            Text::Both => vec![src, tgt],
        };
        sides.dedup();
        sides.retain(|side| !side.is_empty());
        sides
    }

    fn object(&mut self, Sentence { segment, direction }: &Sentence) -> String {
        let mut object =
            json!({"id": segment.id, "start_ms": segment.start_ms, "end_ms": segment.end_ms, "direction": direction});
        if self.text != Text::Translation {
            object["src"] = segment.src.trim().into();
        }
        if self.text != Text::Source {
            object["tgt"] = segment.tgt.trim().into();
        }
        self.written += 1;
        format!("{}\n{object}", if self.written > 1 { "," } else { "" })
    }

    fn append_cue(&mut self, mut out: String, cue: &Cue) -> String {
        let mut text = cue.lines.join("\n");
        if self.format == Format::Vtt {
            text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        }
        let mark = if self.format == Format::Srt { ',' } else { '.' };
        let [start, end] = [cue.start_ms, cue.end_ms].map(|ms| {
            format!("{:02}:{:02}:{:02}{mark}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60, ms % 1_000)
        });
        self.written += 1;
        let _ = write!(out, "{}\n{start} --> {end}\n{text}\n\n", self.written);
        out
    }
}

/// SubRip has no escapes, so what a player would take for a tag, a time or a line break gets its full-width twin.
fn harmless_in_srt(letter: char) -> char {
    match letter {
        '<' => '＜',
        '>' => '＞',
        '{' => '｛',
        '}' => '｝',
        '\\' => '＼',
        other => other,
    }
}
