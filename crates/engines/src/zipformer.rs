//! The `zipformer` recogniser as an engine that gives source text alone. See `docs/recognizers.md`.

use std::path::Path;

use booth_protocol::child::Line;
use booth_protocol::glossary::Glossary;
use booth_protocol::{Direction, Language, Latency};
pub use booth_recognizer::Options as ZipformerOptions;
use booth_recognizer::{Heard, Recognizer};

use crate::Error;
use crate::engine::{Engine, Event, Step, Text};

/// What the streaming model in this folder can recognise, judged from its tokens without loading it.
pub fn stream_languages(folder: &Path) -> Result<Vec<Language>, Error> {
    Ok(booth_recognizer::stream_languages(folder)?)
}

pub(crate) struct Zipformer(Recognizer);

impl Zipformer {
    pub(crate) fn load(options: &ZipformerOptions, direction: Direction) -> Result<Self, Error> {
        Ok(Self(Recognizer::load(options, direction)?))
    }
}

impl Engine for Zipformer {
    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        let Heard { events, partial, speech, settled } = self.0.feed(pcm, flush);
        let source = |src| Text { src, tgt: String::new() };
        let events = events.into_iter().map(|event| match event {
            booth_recognizer::Event::Commit(text) => Event::Commit(source(text)),
            booth_recognizer::Event::Line(line) => Event::Line(line),
        });
        let partial = (!partial.is_empty()).then(|| Event::Partial(source(partial)));
        let settled = Event::Line(Line::Settled { ms: settled.ms() });
        Ok(Step { events: events.chain([settled]).chain(partial).collect(), speech, ..Step::default() })
    }

    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error> {
        Ok(self.0.reset(settings.map(|(direction, _)| direction))?)
    }

    fn streams(&self) -> bool {
        true
    }

    fn set_glossary(&mut self, glossary: &Glossary) -> Result<(), Error> {
        self.0.set_glossary(glossary);
        Ok(())
    }
}
