//! The voice protocol: one JSON object a line, both ways. It is private to booth, whose own binary is the child.

use serde::{Deserialize, Serialize};

use crate::Condition;
use crate::child::Complaint;

/// How many jobs a voice child has at once, at most. It works on them side by side, and answers in any order.
pub const WORKERS: usize = 2;
/// The longest line from the child: a minute of 48 kHz speech.
pub const MAX_LINE_BYTES: usize = 8 << 20;

/// A phrase to say.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Comes back with the answer.
    pub id: u64,
    /// In the language that the child was started for.
    pub text: String,
    /// 1 is the voice's own pace, and more is faster.
    pub speed: f32,
    /// Whether someone is waiting, so that a plainer voice is better than a late one.
    #[serde(default)]
    pub live: bool,
}

/// One line of a voice child's stdout. Every job gets exactly one of `Speech`, `Nothing` and `Failed`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Line {
    /// The voice is loaded. It comes again whenever another takes over.
    Ready {
        /// What to call it.
        name: String,
        /// Why it is not the best one.
        lesser: Option<Condition>,
    },
    /// A job is done.
    Speech {
        /// The job's id.
        id: u64,
        /// How long it lasts.
        ms: u64,
        /// A whole WAV file: mono PCM16, at the voice's own rate.
        #[serde(with = "as_base64")]
        wav: Vec<u8>,
    },
    /// A job's text has nothing to pronounce.
    Nothing {
        /// The job's id.
        id: u64,
    },
    /// A job could not be done. The child goes on.
    Failed {
        /// The job's id.
        id: u64,
        /// Why.
        #[serde(flatten)]
        complaint: Complaint,
    },
    /// The child is about to exit, for this reason.
    Error(Complaint),
}

mod as_base64 {
    use data_encoding::BASE64;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64.decode(String::deserialize(deserializer)?.as_bytes()).map_err(de::Error::custom)
    }
}
