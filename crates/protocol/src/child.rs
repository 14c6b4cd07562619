//! The engine protocol: what goes to a child's stdin and comes from its stdout. See `docs/engine-protocol.md`.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::glossary::Glossary;
use crate::wire::Word;
use crate::{Cadence, Cause, Direction, Language, Latency, Notice, Why};

/// The variable that gives a child its first direction.
pub const DIRECTION_VARIABLE: &str = "BOOTH_DIRECTION";
/// The variable that gives a child its first latency.
pub const LATENCY_VARIABLE: &str = "BOOTH_LATENCY";

/// The largest payload of a frame, and the longest line.
pub const MAX_MESSAGE_BYTES: usize = 1 << 20;
/// The kind byte of a frame of PCM.
pub const KIND_PCM: u8 = 0;
/// The kind byte of a frame that holds a [`Control`].
pub const KIND_JSON: u8 = 1;

/// The kind byte of a frame that holds the start of the next block, ahead of the block itself. Only an engine that asks
/// for such frames gets them.
pub const KIND_PREVIEW: u8 = 2;

/// A message for a framed child's stdin: the kind, the payload's length as 32 bits little-endian, and the payload.
pub fn frame(kind: u8, payload: &[u8]) -> Vec<u8> {
    [&[kind], &(payload.len() as u32).to_le_bytes()[..], payload].concat()
}

/// An order to a framed child. It takes effect after the audio before it, and is answered by [`Line::Ack`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    /// Acknowledge all audio so far, and finish the open sentence.
    Flush,
    /// Flush, then forget all context.
    Reset,
    /// Reset, then go on with these settings.
    Direction {
        /// The new direction.
        direction: Direction,
        /// The new latency.
        #[serde(default)]
        latency: Latency,
    },
    /// Go on at this latency once the open sentence has ended.
    Latency {
        /// The new latency.
        latency: Latency,
    },
    /// Use these terms from now on, through resets too. It does not end the sentence.
    Glossary {
        /// In place of the last ones.
        terms: Glossary,
    },
}

/// One line of a child's stdout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    /// The model is loaded.
    Ready {
        /// How many positions the context holds.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        n_ctx: Option<u64>,
        /// It wants audio as it arrives, in [`KIND_PREVIEW`] frames.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        previews: bool,
        /// It says where sentences end, and what it has settled. Otherwise they are cut at punctuation.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        segments: bool,
    },
    /// Acknowledges audio, and commits text.
    Turn(Turn),
    /// The unsettled text after the last turn. It replaces the last partial.
    Partial {
        /// In the source language.
        #[serde(default)]
        src: String,
        /// In the target language.
        #[serde(default)]
        tgt: String,
    },
    /// The open sentence, and those that follow, are spoken in this language.
    Language {
        /// The language.
        language: Language,
    },
    /// The turns since the last segment make a finished sentence.
    Segment(Segment),
    /// There was speech here, and it gave no text. The times are on the clock of a [`Segment`].
    Gap {
        /// Where it began.
        start_ms: u64,
        /// Where it ended.
        end_ms: u64,
    },
    /// Every sentence before this time is finished and translated, so a successor need not hear it.
    Settled {
        /// On the clock of a [`Segment`].
        ms: u64,
    },
    /// It translates at this cadence from now on, or with `None`, does not translate.
    Policy {
        /// The cadence.
        policy: Option<Cadence>,
    },
    /// A condition that the user should know of began or ended. A reset ends them all.
    Notice(Notice),
    /// It is alive, but cannot answer until something else is. This holds the watchdog off until the next turn.
    Waiting(Complaint),
    /// The oldest unanswered [`Control`] has been carried out.
    Ack,
    /// Something failed. If the child then exits, this is the reason shown.
    Error(Complaint),
    /// The input has ended and everything is answered.
    Done {
        /// How many turns there were.
        #[serde(default)]
        turns: u64,
    },
}

/// A [`Cause`] as a child prints it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Complaint {
    /// The cause, and the fix.
    pub message: String,
    /// Only booth's own children give this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Box<Why>>,
}

impl From<Cause> for Complaint {
    fn from(Cause { text, why }: Cause) -> Self {
        Self { message: text, why }
    }
}

impl From<Complaint> for Cause {
    fn from(Complaint { message, why }: Complaint) -> Self {
        Self { text: message, why }
    }
}

/// The end of a sentence, which also settles the audio up to `end_ms`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Segment {
    /// Its source, which may correct the turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub src: Option<String>,
    /// Where its speech began, counted over all the audio that this child has been given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_ms: Option<u64>,
    /// Where its speech ended, on the same clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_ms: Option<u64>,
    /// The words of `src`, on the same clock.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Word>,
    /// Its translation is missing, wholly or in part.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untranslated: bool,
}

/// The answer to some audio.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Counts this child's turns from 0.
    #[serde(default, deserialize_with = "count")]
    pub i: u64,
    /// How much more audio this turn acknowledges. A framed child may give 0, to add text, or several blocks.
    #[serde(deserialize_with = "count")]
    pub ms: u64,
    /// Source text to append, with its own spaces.
    #[serde(default)]
    pub src: String,
    /// Translation to append, with its own spaces. Empty when the direction is captions alone.
    #[serde(default)]
    pub tgt: String,
    /// Tokens generated.
    #[serde(default, deserialize_with = "count")]
    pub n_gen: u64,
    /// Time spent computing.
    #[serde(default)]
    pub gen_ms: f64,
    /// The position in the model's context.
    #[serde(default, deserialize_with = "count")]
    pub pos: u64,
    /// Whether the audio held speech, from an engine that can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speech: Option<bool>,
}

/// JSON has one kind of number, so an engine may well write 800 as `800.0`.
fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    if number < 0.0 { Err(de::Error::custom("a count cannot be negative")) } else { Ok(number.round() as u64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_needs_only_its_length_in_any_spelling_of_a_number() {
        let read = |text| serde_json::from_str::<Line>(text).ok();
        assert_eq!(
            read(r#"{"type":"turn","ms":800.0,"new":1}"#),
            Some(Line::Turn(Turn { ms: 800, ..Turn::default() }))
        );
        assert_eq!((read(r#"{"type":"turn","ms":-1}"#), read(r#"{"type":"turn"}"#)), (None, None));
    }
}
