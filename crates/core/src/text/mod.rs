//! The engine's text on its way to the client.

mod partial;
mod punctuation;
mod seam;
mod transcript;

pub(crate) use partial::PartialThrottle;
pub(crate) use punctuation::sentence_end;
pub use seam::Seam;
pub(crate) use transcript::{Cutting, Increment, Transcript};
