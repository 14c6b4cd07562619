//! What the stdin loop needs from an engine.

use booth_protocol::child::Line;
use booth_protocol::glossary::Glossary;
use booth_protocol::{Direction, Latency};

use crate::Error;

/// Turns speech into text, one step at a time.
pub(crate) trait Engine {
    /// Whether it can tell speech from other sound. If not, [`Step::speech`] is not passed on.
    const DETECTS_SPEECH: bool = true;
    /// Whether it gives segments and its settled time.
    const CUTS_SENTENCES: bool = true;

    /// Takes the next audio: whole blocks, or any amount if it [streams](Self::streams) or with `flush`, after which the open sentence is finished.
    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error>;

    /// Forgets all context, and takes the new settings if there are any. It follows a flush.
    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error>;

    /// Whether it wants audio as it arrives, rather than a block at a time.
    fn streams(&self) -> bool {
        false
    }

    /// Whether it names each sentence's language, before the first of its words.
    fn tells_languages(&self) -> bool {
        false
    }

    /// Whether it is working between steps, so that [`Self::collect`] may soon have something.
    fn is_working(&self) -> bool {
        false
    }

    /// What has become ready since the last step. It does not wait.
    fn collect(&mut self) -> Result<Step, Error> {
        Ok(Step::default())
    }

    /// Works at this latency once the open sentence has ended.
    fn set_latency(&mut self, _latency: Latency) {}

    /// Uses these terms from now on, through resets too.
    fn set_glossary(&mut self, _glossary: &Glossary) -> Result<(), Error> {
        Ok(())
    }
}

/// The outcome of a step.
#[derive(Debug, Default)]
pub(crate) struct Step {
    /// What the user should see, in order.
    pub events: Vec<Event>,
    /// Whether the audio held speech.
    pub speech: bool,
    /// How many tokens were committed.
    pub tokens: usize,
}

#[derive(Debug)]
pub(crate) enum Event {
    /// Text that will not change.
    Commit(Text),
    /// A segment, a gap, a language, the settled time or a notice.
    Line(Line),
    /// What may follow the committed text. A step without one has nothing unsettled.
    Partial(Text),
}

/// Source and translation, each with its own spaces.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Text {
    pub src: String,
    pub tgt: String,
}
