//! Why a request was refused.

use serde::{Serialize, Serializer};
use strum::{EnumDiscriminants, EnumIter, IntoStaticStr};

use crate::{Cause, Direction, Language};

/// Why a request was refused. Its `Display` is the English message: the cause, and the fix.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error, EnumDiscriminants)]
#[serde(tag = "code", rename_all = "snake_case")]
#[strum_discriminants(name(RefusalCode), derive(EnumIter, IntoStaticStr))]
#[strum_discriminants(strum(serialize_all = "snake_case"), doc = "A [`Refusal`] without its values.")]
#[expect(missing_docs, reason = "the fields are those of docs/protocol.md")]
pub enum Refusal {
    /// The frame is not JSON.
    #[error("a text frame must be a JSON object: {cause}")]
    BadJson { cause: String },
    /// The control lacks something, or has it in the wrong form.
    #[error("{cause}")]
    BadRequest { cause: String },
    /// There is no such control.
    #[error("there is no control of type \"{control}\"")]
    UnknownType { control: String },
    /// The direction is misspelt, or is not on offer.
    #[error("{cause}")]
    UnknownDirection { cause: String },
    /// A listener has tried to speak.
    #[error("a listener can send only tts and ping")]
    ReadOnly,
    /// The terms are ambiguous, or too many.
    #[error("{cause}")]
    BadGlossary {
        #[serde(flatten)]
        cause: Cause,
    },
    /// There is a session already: the client's own, or another's.
    #[error("{}", if *own { OWN_SESSION } else { ANOTHERS_SESSION })]
    Busy { own: bool },
    /// It needs a session.
    #[error("this socket has no running session: send start, and wait for started")]
    NoSession,
    /// The session to resume is over.
    #[error("that session has ended: send start without resume")]
    UnknownSession,
    /// The engine has been given up on.
    #[error("The engine has failed. Mend the cause, then start again: {cause}")]
    EngineFailed {
        #[serde(flatten)]
        cause: Cause,
    },
    /// The program is ending.
    #[error("booth is shutting down: start it again, then try again")]
    ShuttingDown,
    /// The queue of changes is full.
    #[error("{waiting} changes wait for the engine: send this one again later")]
    TooManyChanges { waiting: usize },
    /// A text frame is over its limit.
    #[error("a control may be at most 64 KiB, and this one is {bytes} bytes")]
    ControlTooLarge { bytes: usize },
    /// A frame is over the socket's limit, which is lower for a listener.
    #[error("{}", if *listener { LISTENERS_FRAME } else { SPEAKERS_FRAME })]
    FrameTooLarge { listener: bool },
}

const OWN_SESSION: &str = "this socket has a session: send stop first";
const ANOTHERS_SESSION: &str = "another tab or program is speaking: stop it there first";
const LISTENERS_FRAME: &str = "a listener's frame may be at most 1 KiB: it can send only tts and ping";
const SPEAKERS_FRAME: &str = "a frame may be at most 1 MiB: send the audio in smaller frames";

impl Refusal {
    /// For a `direction` that an engine with this offer cannot do. It names one that can.
    pub fn of_direction(engine: &str, direction: Direction, offered: &[Direction], goes_both_ways: bool) -> Self {
        let cause = if direction.both_ways && !goes_both_ways {
            format!("the {engine} engine cannot go both ways: use --engine cascade, or whisper for English captions")
        } else if direction.ways().any(|way| way.source == Some(Language::YUE)) {
            format!(
                "{engine} cannot hear Cantonese: use --whisper-model large-v3, or --engine cascade --recognizer sensevoice"
            )
        } else {
            let examples = Vec::from_iter(offered.iter().take(4).map(ToString::to_string)).join(", ");
            format!("the {engine} engine cannot do {direction}, only such as {examples}")
        };
        Self::UnknownDirection { cause }
    }

    /// Its code as it is on the wire.
    pub fn name(&self) -> &'static str {
        RefusalCode::from(self).into()
    }

    pub(super) fn serialize_with_message<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Told<'a> {
            #[serde(flatten)]
            refusal: &'a Refusal,
            message: String,
        }
        Told { refusal: self, message: self.to_string() }.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::wire::Event;

    #[test]
    fn the_event_has_the_code_the_values_and_the_message() {
        let event = serde_json::to_value(Event::Error(Refusal::Busy { own: true })).unwrap();
        assert_eq!(event, json!({"type": "error", "code": "busy", "own": true, "message": OWN_SESSION}));
    }
}
