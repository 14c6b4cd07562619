//! The `zipformer` recogniser as an engine that gives source text alone. See `docs/recognizers.md`.

use std::path::Path;

use booth_protocol::child::Line;
use booth_protocol::glossary::Glossary;
use booth_protocol::{Direction, Language, Latency};
pub use booth_recognizer::Options as ZipformerOptions;
use booth_recognizer::{Heard, Recognizer};

use crate::Error;
use crate::engine::{Engine, Event, Step, Text};
use crate::sorter::Sorter;

/// What the streaming model in this folder can recognise, judged from its tokens without loading it.
pub fn stream_languages(folder: &Path) -> Result<Vec<Language>, Error> {
    Ok(booth_recognizer::stream_languages(folder)?)
}

/// Whether a recogniser that only writes text can tell the two languages of `direction` apart.
pub fn differ_in_script(direction: Direction) -> bool {
    Sorter::new(direction).is_some()
}

pub(crate) struct Zipformer {
    recognizer: Recognizer,
    direction: Direction,
    sorter: Option<Sorter>,
}

impl Zipformer {
    pub(crate) fn load(options: &ZipformerOptions, direction: Direction) -> Result<Self, Error> {
        Ok(Self { recognizer: Recognizer::load(options, direction)?, direction, sorter: Sorter::new(direction) })
    }
}

impl Engine for Zipformer {
    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        let Heard { events, partial, speech, settled } = self.recognizer.feed(pcm, flush);
        let source = |src| Text { src, tgt: String::new() };
        let events = events.into_iter().map(|event| match event {
            booth_recognizer::Event::Commit(text) => Event::Commit(source(text)),
            booth_recognizer::Event::Line(line) => Event::Line(line),
        });
        let partial = (!partial.is_empty()).then(|| Event::Partial(source(partial)));
        let settled = Event::Line(Line::Settled { ms: settled.ms() });
        let mut events = events.chain([settled]).chain(partial).collect();
        if let Some(sorter) = &mut self.sorter {
            events = sorter.sort(events);
        }
        Ok(Step { events, speech, ..Step::default() })
    }

    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error> {
        self.direction = settings.map_or(self.direction, |(direction, _)| direction);
        self.sorter = Sorter::new(self.direction);
        Ok(self.recognizer.reset(settings.map(|(direction, _)| direction))?)
    }

    fn tells_languages(&self) -> bool {
        self.sorter.is_some()
    }

    fn streams(&self) -> bool {
        true
    }

    fn set_glossary(&mut self, glossary: &Glossary) -> Result<(), Error> {
        self.recognizer.set_glossary(glossary);
        Ok(())
    }
}
