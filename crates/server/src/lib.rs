//! The sockets, processes and files round [`booth_core::Interpreter`], which makes every decision.
//!
//! [`Server`] interprets for clients, [`interpret`] a recording, and [`dub`] the computer's sound. Each runs on one thread.

mod child;
mod driver;
mod dub;
mod dump;
mod group;
mod log;
mod recording;
mod solo;
mod web;

pub use child::{Choice, Launch, Prepare};
pub use driver::Setup;
pub use dub::dub;
pub use recording::interpret;
pub use solo::ChildFailure;
pub use web::{Server, Share};
