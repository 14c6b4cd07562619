//! Stands in for a recogniser where the words are known, as in subtitles. The audio only tells it the time.

use std::collections::VecDeque;

use booth_protocol::child::{self, Line};
use booth_protocol::wire::Segment;
use booth_protocol::{Direction, Latency, Samples};

use crate::Error;
use crate::engine::{Engine, Event, Step, Text};

pub(super) struct Script {
    sentences: VecDeque<Segment>,
    direction: Direction,
    heard: Samples,
}

impl Script {
    pub fn new(sentences: Vec<Segment>, direction: Direction) -> Self {
        Self { sentences: sentences.into(), direction, heard: Samples::ZERO }
    }
}

impl Engine for Script {
    const DETECTS_SPEECH: bool = false;

    fn step(&mut self, pcm: &[i16], _flush: bool) -> Result<Step, Error> {
        self.heard += Samples::of(pcm);
        let mut events = Vec::new();
        while let Some(sentence) = self.sentences.pop_front_if(|next| next.end_ms <= self.heard.ms()) {
            let Segment { src, start_ms, end_ms, words, .. } = sentence;
            let language = self.direction.written_in(&src).or(self.direction.source);
            events.extend(language.map(|language| Event::Line(Line::Language { language })));
            let tgt = if self.direction.is_captions() { src.clone() } else { String::new() };
            let segment =
                child::Segment { start_ms: Some(start_ms), end_ms: Some(end_ms), words, ..Default::default() };
            events.extend([Event::Commit(Text { src, tgt }), Event::Line(Line::Segment(segment))]);
        }
        Ok(Step { events, ..Step::default() })
    }

    fn reset(&mut self, _: Option<(Direction, Latency)>) -> Result<(), Error> {
        Ok(())
    }

    fn tells_languages(&self) -> bool {
        true
    }
}
