//! A recording's text in each of OpenAI's `response_format`s.

use axum::http::StatusCode;
use booth_history::export::{Exporter, Format, Text};
use booth_protocol::wire::{Event, Segment};
use booth_protocol::{Direction, is_unspaced, words};
use serde_json::{Value, json};

use super::wire::Fault;
use crate::reply::{Reply, json, reply};
use crate::uploads::{Form, Progress};

#[derive(Clone, Copy)]
enum Kind {
    Json,
    Text,
    Subtitles(Format),
    Verbose { with_words: bool },
    Diarized,
}

/// What a client has asked to get.
#[derive(Clone, Copy)]
pub struct Shape {
    kind: Kind,
    text: Text,
    direction: Direction,
}

impl Shape {
    pub fn read(form: &Form, text: Text, direction: Direction) -> Result<Self, Fault> {
        let granularities = || form.all("timestamp_granularities");
        if !granularities().all(|name| matches!(name, "word" | "segment")) {
            return Err(Fault::bad_value("timestamp_granularities", "word or segment"));
        }
        let kind = match form.get("response_format").unwrap_or("json") {
            "json" => Kind::Json,
            "text" => Kind::Text,
            "srt" => Kind::Subtitles(Format::Srt),
            "vtt" => Kind::Subtitles(Format::Vtt),
            "verbose_json" => Kind::Verbose { with_words: granularities().any(|name| name == "word") },
            "diarized_json" => Kind::Diarized,
            _ => {
                return Err(Fault::bad_value("response_format", "json, text, srt, vtt, verbose_json or diarized_json"));
            }
        };
        Ok(Self { kind, text, direction })
    }

    pub fn reply(self, result: &Progress) -> Reply {
        let (mut text, duration) = (String::new(), seconds(result.done_ms));
        self.append(&mut text, &result.text);
        let task = if self.text == Text::Source { "transcribe" } else { "translate" };
        let mut body = match self.kind {
            Kind::Text => return reply("text/plain; charset=utf-8", text + "\n"),
            Kind::Subtitles(format) => return reply("text/plain; charset=utf-8", self.export(format, &result.text)),
            Kind::Json => json!({}),
            Kind::Diarized => json!({"task": task, "duration": duration, "segments": self.segments(&result.text)}),
            Kind::Verbose { with_words } => {
                let (language, segments) = (self.language(&result.text), self.segments(&result.text));
                let mut body = json!({"task": task, "language": language, "duration": duration, "segments": segments});
                if with_words {
                    body["words"] = sentences(&result.text).flat_map(|sentence| self.words(sentence)).collect();
                }
                body
            }
        };
        body["text"] = text.into();
        if self.text == Text::Source {
            body["usage"] = json!({"type": "duration", "seconds": duration.ceil()});
        }
        json(StatusCode::OK, &body)
    }

    /// Adds these sentences and gaps to one line of text.
    pub fn append(self, text: &mut String, events: &[Event]) {
        for line in self.export(Format::Text, events).lines() {
            let is_close =
                text.is_empty() || (line.starts_with(is_unspaced) && !text.ends_with(|end: char| end.is_ascii()));
            text.extend([if is_close { "" } else { " " }, line]);
        }
    }

    fn export(self, format: Format, events: &[Event]) -> String {
        let (mut exporter, mut file) = Exporter::new(format, self.text);
        file.extend(events.iter().map(|event| match event {
            Event::Segment(segment) => exporter.add(segment),
            Event::Gap(gap) => exporter.add_gap(*gap, self.direction),
            _ => String::new(),
        }));
        file + &exporter.finish(&())
    }

    fn text_of(self, sentence: &Segment) -> &str {
        let is_translated = self.text == Text::Translation && !sentence.tgt.trim().is_empty();
        if is_translated { sentence.tgt.trim() } else { sentence.src.trim() }
    }

    /// That of the first sentence, by its English name in small letters.
    fn language(self, events: &[Event]) -> String {
        let direction = sentences(events).next().map_or(self.direction, |first| first.direction);
        self.text.language(direction).name().to_lowercase()
    }

    /// Clients insist on the figures that only OpenAI's decoder has, so those are zero.
    fn segments(self, events: &[Event]) -> Vec<Value> {
        Vec::from_iter(sentences(events).enumerate().map(|(id, sentence)| {
            let (start, end, text) = (seconds(sentence.start_ms), seconds(sentence.end_ms), self.text_of(sentence));
            match self.kind {
                Kind::Diarized => json!({
                    "type": "transcript.text.segment", "id": format!("seg_{id}"), "start": start, "end": end, "text": text,
                    "speaker": "unknown",
                }),
                _ => json!({
                    "id": id, "seek": 0, "start": start, "end": end, "text": text, "tokens": [], "temperature": 0.0,
                    "avg_logprob": 0.0, "compression_ratio": 0.0, "no_speech_prob": 0.0,
                }),
            }
        }))
    }

    /// Those of a translation, and of an engine that does not time them, share their sentence's time evenly.
    fn words(self, sentence: &Segment) -> Vec<Value> {
        let word =
            |text: &str, start_ms, end_ms| json!({"word": text, "start": seconds(start_ms), "end": seconds(end_ms)});
        if self.text == Text::Source && !sentence.words.is_empty() {
            let bare = sentence
                .words
                .iter()
                .map(|timed| (timed.text.trim_matches(|mark: char| !mark.is_alphanumeric() && mark != '%'), timed));
            return bare
                .filter(|(text, _)| !text.is_empty())
                .map(|(text, it)| word(text, it.start_ms, it.end_ms))
                .collect();
        }
        let text = self.text_of(sentence);
        let all = Vec::from_iter(words(text).map(|place| &text[place]));
        let time = |index: u64| sentence.start_ms + (sentence.end_ms - sentence.start_ms) * index / all.len() as u64;
        all.iter().zip(0..).map(|(text, index)| word(text, time(index), time(index + 1))).collect()
    }
}

fn sentences(events: &[Event]) -> impl Iterator<Item = &Segment> {
    events.iter().filter_map(|event| if let Event::Segment(segment) = event { Some(segment) } else { None })
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}
