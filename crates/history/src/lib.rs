//! Past sessions, in one SQLite file. [`Recorder`] writes to it, and [`History`] reads, searches, renames and deletes.
//!
//! Any number of either may share the file, in one process or several. docs/history-api.md has its format.

mod database;
mod error;
pub mod export;
mod history;
mod id;
mod recorder;
mod recordings;
mod running;
mod salvage;
mod search;
mod session;

pub use error::Error;
pub use history::{DATABASE, History};
pub use id::new_session_id;
pub use recorder::Recorder;
pub use recordings::{DUMPS, Recordings, Room};
pub use running::Mark;
pub use salvage::Damage;
pub use search::{Hit, Hits};
pub use session::{Session, Sessions, State, Stretch, Transcript};
