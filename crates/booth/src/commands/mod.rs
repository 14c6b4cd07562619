//! One file for each command.

mod doctor;
mod dubbed_track;
mod interpret;
mod models;
mod output;
mod serve;

pub use doctor::doctor;
pub use interpret::interpret;
pub use models::models;
pub use serve::serve;
