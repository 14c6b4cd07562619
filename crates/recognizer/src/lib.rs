//! Streaming recognition with a Zipformer transducer, and a second pass with SenseVoice. See `docs/recognizers.md`.
//!
//! Start at [`Recognizer`]. Only `stream` and `sense_voice` touch the models, and only `folder` reads the disk.

mod agreement;
mod detector;
mod draft;
mod error;
mod folder;
mod gate;
mod hotwords;
mod numbers;
mod recognizer;
mod sense_voice;
mod sentence;
mod stream;
mod vocabulary;
mod words;
mod writing;

pub use error::Error;
pub use folder::stream_languages;
pub use recognizer::{Event, Heard, Options, Recognizer};
