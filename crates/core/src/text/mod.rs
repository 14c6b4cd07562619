//! The engine's text on its way to the client.

mod echo;
mod partial;
mod seam;
mod transcript;

pub(crate) use partial::PartialThrottle;
pub(crate) use transcript::{Cutting, Ending, Increment, Numbers, Transcript};
