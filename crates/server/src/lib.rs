//! The sockets, processes and files round [`booth_core::Interpreter`], which makes every decision.
//!
//! [`Server`] interprets for clients, and [`interpret`] for a recording. Both run on one thread.

mod child;
mod driver;
mod dump;
mod group;
mod recording;
mod web;

pub use child::{Choice, Launch, Prepare};
pub use driver::Setup;
pub use recording::{ChildFailure, interpret};
pub use web::Server;

/// One of booth's own wire types as JSON.
pub fn json(message: &impl serde::Serialize) -> String {
    serde_json::to_string(message).expect("wire types have only text for keys, so they always serialise")
}
