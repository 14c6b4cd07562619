//! Every decision of a session, as a state machine. Nothing here does I/O or reads a clock.
//!
//! Start at [`Interpreter`].

mod actions;
mod audience;
mod audio;
mod config;
mod engine;
mod floor;
mod input_watch;
mod interpreter;
mod minutes;
mod notices;
mod session;
mod sound;
mod speech;
mod supervisor;
mod text;
mod voice;

pub use actions::{Action, Aloud, ClientId, Delivery, EngineAction, VoiceAction, VoiceId};
pub use audience::Place;
pub use config::{Config, EngineProfile, MIN_BACKLOG, OtherDirections, Pace, Settings};
pub use interpreter::Interpreter;
pub use minutes::Minutes;
pub use supervisor::ChildEvent;
