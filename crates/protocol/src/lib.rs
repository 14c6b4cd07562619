//! Units, languages, and what booth's parts say to each other: clients, the server and its children. There is no I/O.

mod cadence;
mod cause;
pub mod child;
mod direction;
pub mod glossary;
mod language;
mod loudness;
mod notice;
mod record;
mod sound;
mod text;
mod units;
pub mod voice;
pub mod wire;

pub use cadence::Cadence;
pub use cause::{Cause, Why, WhyKind};
pub use direction::{Direction, DirectionError, Latency};
pub use language::Language;
pub use loudness::{PauseDetector, rms};
pub use notice::{
    BehindTrouble, Condition, DumpTrouble, EngineTrouble, LesserTrouble, Notice, NoticeCode, VoiceTrouble,
};
pub use record::Record;
pub use sound::{Route, SoundAction, SoundEvent};
pub use text::{Joint, ended_in_number, is_aside, is_han, is_unspaced, sentence_end, words};
pub use units::{
    BLOCK, BLOCK_LEN, SAMPLE_RATE, Samples, Time, pcm_from_bytes, pcm_from_floats, pcm_to_bytes, pcm_to_floats,
};
pub use wire::Ledger;

/// One of booth's own types as JSON.
pub fn json(message: &impl serde::Serialize) -> String {
    serde_json::to_string(message).expect("booth's types have only text for keys, so they always serialise")
}
