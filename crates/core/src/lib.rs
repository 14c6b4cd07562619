//! booth's units, its wire formats, and the session as a state machine. Nothing here does I/O or reads a clock.
//!
//! Start at [`Interpreter`].

mod audio;
pub mod child;
mod config;
mod direction;
pub mod export;
pub mod glossary;
mod input_watch;
mod interpreter;
mod language;
mod mute_watch;
mod notices;
mod record;
mod session;
mod sound;
mod speech;
mod supervisor;
mod text;
mod units;
pub mod voice;
pub mod wire;

pub use audio::{Ledger, PauseDetector, rms};
pub use config::{Config, EngineProfile, MIN_BACKLOG, OtherDirections, Pace, Settings};
pub use direction::{Direction, DirectionError, Latency};
pub use interpreter::{Action, ClientId, Delivery, EngineAction, Interpreter, Place, VoiceAction};
pub use language::Language;
pub use record::Record;
pub use sound::{SoundAction, SoundEvent};
pub use supervisor::ChildEvent;
pub use text::{Joint, is_unspaced, sentence_end, words};
pub use units::{
    BLOCK, BLOCK_LEN, SAMPLE_RATE, Samples, Time, pcm_from_bytes, pcm_from_floats, pcm_to_bytes, pcm_to_floats,
};
