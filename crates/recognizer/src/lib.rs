//! Streaming recognition with a Zipformer transducer, and a second pass with SenseVoice. See `docs/recognizers.md`.
//!
//! Start at [`Recognizer`]. Only the `sherpa` module touches the models, and only `folder` the disk.

mod error;
mod folder;
mod recognizer;
mod vocabulary;

pub use error::Error;
pub use folder::stream_languages;
pub use recognizer::{Event, Heard, Options, RESCORER_LANGUAGES, Recognizer};
