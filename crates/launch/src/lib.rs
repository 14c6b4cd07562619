//! Which engine and voice to run, by what is installed and how fast it is.
//!
//! A [`Request`] says what the user wants. [`Engines`] and [`Voices`] fetch and check what that needs, and give the
//! runtime a way to start each child. One of booth's own is given a [`Spec`], and reads nothing else.

mod auto;
mod cause;
mod checkup;
mod cores;
mod engines;
pub mod folder;
mod memo;
mod request;
mod self_check;
mod spec;
mod store;
mod translation;
mod voice;

pub use auto::Effort;
pub use checkup::Checkup;
pub use engines::{BuiltIn, Engine, EngineName, Engines, Mode, recognizers};
pub use request::{CommandLine, Places, Request, Usage};
pub use spec::Spec;
pub use store::{Meter, Models, unwatched};
pub use voice::Voices;
