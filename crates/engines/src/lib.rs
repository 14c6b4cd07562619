//! The engine child: its stdin loop, speech detection and the engines.

mod cascade;
mod child;
mod engine;
mod error;
mod input;
mod language_watch;
mod remote;
mod sorter;
mod vad;
mod whisper;
mod zipformer;

pub use booth_translate::{RemoteUrl, RemoteUrlError};
pub use cascade::{CascadeOptions, Recognizer, Translator, run_cascade, try_translator};
pub use error::Error;
pub use remote::{RemoteOptions, run_remote};
pub use whisper::{WhisperOptions, run_whisper, run_whisper_on};
pub use zipformer::{ZipformerOptions, differ_in_script, stream_languages};
