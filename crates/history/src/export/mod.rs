//! Finished sentences, and the gaps between them, as subtitles, plain text or JSON.

mod cues;
#[cfg(test)]
mod tests;

use std::fmt::Write;
use std::ops::Range;
use std::str::FromStr;

use booth_protocol::wire::{Gap, GapReason, Segment, Side, Word};
use booth_protocol::{Direction, Language};
use cues::{Cue, Shown, Timeline};
use serde::Serialize;
use serde_json::json;

/// Of the JSON file. Adding a field leaves it as it is.
const JSON_VERSION: u32 = 1;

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
    /// The translation, with the source where it is missing.
    Translation,
    /// The source, and under it the translation.
    Both,
    /// Whichever of the two is in this language, so that a conversation reads in one.
    In(Language),
}

impl FromStr for Text {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.trim().to_lowercase().as_str() {
            "source" => Ok(Self::Source),
            "translation" => Ok(Self::Translation),
            "both" => Ok(Self::Both),
            tag => Language::from_tag(tag)
                .map(Self::In)
                .ok_or("the text is source, translation, both, or a language such as zh"),
        }
    }
}

impl Text {
    /// The language of those who read it, in a session of this direction.
    pub fn language(self, direction: Direction) -> Language {
        match self {
            Self::In(language) => language,
            Self::Source => direction.source.unwrap_or(direction.target),
            Self::Translation | Self::Both => direction.target,
        }
    }

    /// What it means for speech that goes this way.
    fn of(self, way: Direction) -> Self {
        match self {
            Self::In(language) if way.source.is_some_and(|source| source.is(language)) => Self::Source,
            Self::In(_) => Self::Translation,
            plain => plain,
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
    has_sentences: bool,
    timeline: Timeline,
    /// JSON lists them after the sentences.
    gaps: Vec<Gap>,
}

impl Exporter {
    /// An exporter, and the text that its file begins with.
    pub fn new(format: Format, text: Text) -> (Self, String) {
        let header = match format {
            Format::Vtt => "WEBVTT\n\n".to_owned(),
            Format::Json => format!("{{\"version\":{JSON_VERSION},\"segments\":["),
            Format::Srt | Format::Text => String::new(),
        };
        (
            Self { format, text, written: 0, has_sentences: false, timeline: Timeline::default(), gaps: Vec::new() },
            header,
        )
    }

    /// The text to append for `segment`. Its last cue comes with whatever follows.
    pub fn add(&mut self, segment: &Segment) -> String {
        let text = match self.format {
            Format::Json => Some(self.object(segment)),
            _ => {
                self.shown(segment).map(|shown| self.passage(segment.start_ms..segment.end_ms, &segment.words, &shown))
            }
        };
        self.has_sentences |= text.is_some();
        text.unwrap_or_default()
    }

    /// Whether any has had something to write.
    pub fn has_sentences(&self) -> bool {
        self.has_sentences
    }

    /// The text to append for `gap`, in a session of this direction.
    pub fn add_gap(&mut self, gap: Gap, direction: Direction) -> String {
        let reader = self.text.language(direction);
        match self.format {
            Format::Json => self.gaps.push(gap),
            // A gap inside a sentence leaves the screen to that sentence, and must not delay the next.
            Format::Srt | Format::Vtt if !self.timeline.has_room(gap.start_ms..gap.end_ms) => {}
            _ => {
                return self.passage(gap.start_ms..gap.end_ms, &[], &Shown::Alone(gap_mark(gap.reason, reader).into()));
            }
        }
        String::new()
    }

    fn passage(&mut self, span: Range<u64>, words: &[Word], shown: &Shown) -> String {
        if self.format != Format::Text {
            let cues = self.timeline.place(span, words, shown);
            return cues.iter().fold(String::new(), |out, cue| self.append_cue(out, cue));
        }
        let ending = if self.text == Text::Both { "\n\n" } else { "\n" };
        match shown {
            Shown::Alone(line) | Shown::Translation { translation: line, .. } => format!("{line}{ending}"),
            Shown::Both { source, translation } => format!("{source}\n{translation}{ending}"),
        }
    }

    /// The text that the file ends with. Only JSON has a place for facts about the `session`.
    pub fn finish(mut self, session: &impl Serialize) -> String {
        if self.format != Format::Json {
            return self.timeline.finish().map(|cue| self.append_cue(String::new(), &cue)).unwrap_or_default();
        }
        let gaps = if self.gaps.is_empty() { String::new() } else { format!(",\"gaps\":{}", json!(self.gaps)) };
        format!("\n]{gaps},\"session\":{}}}\n", json!(session))
    }

    /// The wanted sides that have any text, each on one line.
    fn shown(&self, segment: &Segment) -> Option<Shown> {
        let [source, translation] = [&segment.src, &segment.tgt].map(|text| {
            let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
            let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            if self.format == Format::Srt { line.chars().map(harmless_in_srt).collect() } else { line }
        });
        let mut shown = match self.text.of(segment.direction) {
            Text::Source => Shown::Alone(source),
            _ if translation.is_empty() || translation == source => Shown::Alone(source),
            Text::Translation if !segment.untranslated => Shown::Translation { source, translation },
            _ if source.is_empty() => Shown::Alone(translation),
            _ => Shown::Both { source, translation },
        };
        let (Shown::Alone(first) | Shown::Translation { translation: first, .. } | Shown::Both { source: first, .. }) =
            &mut shown;
        if first.is_empty() {
            return None;
        }
        first.insert_str(0, segment.side.map_or("", |side| side_mark(side, self.text)));
        Some(shown)
    }

    fn object(&mut self, segment: &Segment) -> String {
        let (direction, text) = (segment.direction, self.text.of(segment.direction));
        let mut object =
            json!({"id": segment.id, "start_ms": segment.start_ms, "end_ms": segment.end_ms, "direction": direction});
        let lacks_translation = segment.tgt.trim().is_empty();
        if text != Text::Translation || (segment.untranslated && !lacks_translation) {
            object["src"] = segment.src.trim().into();
            if !segment.words.is_empty() {
                object["words"] = json!(segment.words);
            }
        }
        if text != Text::Source {
            let falls_back = text == Text::Translation && lacks_translation;
            object["tgt"] = if falls_back { &segment.src } else { &segment.tgt }.trim().into();
        }
        if let Some(side) = segment.side {
            object["side"] = json!(side);
        }
        if segment.untranslated {
            object["untranslated"] = true.into();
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

fn side_mark(side: Side, text: Text) -> &'static str {
    match (side, text) {
        (Side::You, Text::In(Language::ZH | Language::ZH_TW)) => "我：",
        (Side::You, _) => "you: ",
        (Side::Them, Text::In(Language::ZH)) => "对方：",
        (Side::Them, Text::In(Language::ZH_TW)) => "對方：",
        (Side::Them, _) => "them: ",
    }
}

/// What stands in the place of a gap, for a reader of this language.
pub fn gap_mark(reason: GapReason, reader: Language) -> &'static str {
    match (reason, reader) {
        (GapReason::Unclear, Language::ZH) => "[听不清]",
        (GapReason::Unclear, Language::ZH_TW) => "[聽不清]",
        (GapReason::Unclear, _) => "[unclear speech]",
        (GapReason::Dropped, Language::ZH) => "[此处声音丢失]",
        (GapReason::Dropped, Language::ZH_TW) => "[此處聲音遺失]",
        (GapReason::Dropped, _) => "[audio lost]",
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
