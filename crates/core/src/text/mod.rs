//! The engine's text on its way to the client.

mod echo;
mod partial;
mod punctuation;
mod seam;
mod transcript;
mod words;

pub(crate) use partial::PartialThrottle;
pub use punctuation::sentence_end;
pub use seam::Joint;
pub(crate) use transcript::{Cutting, Ending, Increment, Numbers, Transcript};
pub use words::{is_unspaced, words};
