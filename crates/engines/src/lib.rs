//! The engine child: its stdin loop, speech detection and the engines.

mod child;
mod engine;
mod error;
mod input;
mod sentences;
mod vad;
mod whisper;

pub use error::Error;
pub use whisper::{WhisperOptions, run_whisper, run_whisper_on};
