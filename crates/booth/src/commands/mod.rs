//! One file for each command.

mod completions;
mod doctor;
mod dubbed_track;
mod interpret;
mod models;
mod output;
mod serve;
mod sessions;

pub use completions::completions;
pub use doctor::doctor;
pub use interpret::interpret;
pub use models::models;
pub use serve::serve;
pub use sessions::sessions;
