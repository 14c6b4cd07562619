//! Every decision of a session, as a state machine. Nothing here does I/O or reads a clock.
//!
//! Start at [`Interpreter`].

mod audio;
mod config;
mod input_watch;
mod interpreter;
mod mute_watch;
mod notices;
mod session;
mod speech;
mod supervisor;
mod text;

pub use config::{Config, EngineProfile, MIN_BACKLOG, OtherDirections, Pace, Settings};
pub use interpreter::{Action, ClientId, Delivery, EngineAction, Interpreter, Place, VoiceAction};
pub use supervisor::ChildEvent;
