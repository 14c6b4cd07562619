//! One file for each command.

mod call;
mod completions;
mod devices;
mod doctor;
mod dub;
mod engine;
mod interpret;
mod models;
mod restore_sound;
mod serve;
mod sessions;

pub use call::call;
pub use completions::completions;
pub use devices::devices;
pub use doctor::doctor;
pub use dub::dub;
pub use engine::{engine, voice};
pub use interpret::interpret;
pub use models::models;
pub use restore_sound::restore_sound;
pub use serve::serve;
pub use sessions::sessions;
