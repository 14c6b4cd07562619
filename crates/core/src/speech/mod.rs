//! From committed text to speech in order: joining phrases, sharing them among the workers, and keeping up.

mod phraser;
mod playback;
mod queue;

pub(crate) use phraser::{Phrase, Phraser};
pub(crate) use queue::{Outcome, SpeechQueue};
