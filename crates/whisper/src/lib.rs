//! Whisper on ONNX Runtime, made for audio that is still arriving.
//!
//! [`Model::load`] builds int8 graphs from the published weights and caches them. A caller turns audio into
//! [`Features`], brings an [`Encoding`] up to date with them, and runs any number of [`Search`]es over it in one batch.

mod cache;
mod config;
mod decoder;
mod encoder;
mod error;
mod features;
mod graphs;
mod layers;
mod model;
mod onnx;
mod runtime;
mod search;
mod sessions;
mod vocabulary;
mod weights;

pub use decoder::Memory;
pub use encoder::{Encoding, Padding};
pub use error::Error;
pub use features::{FRAME_LEN, Features, MAX_FRAMES};
pub use model::{Heard, Model};
pub use runtime::session_builder;
pub use search::{Favoured, Found, Piece, Search};
pub use vocabulary::{Task, Token, Vocabulary};
