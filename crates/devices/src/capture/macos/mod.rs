//! macOS 14.4 and later: a Core Audio tap on every process but ours.
//!
//! The tap mutes the original only while it is being read, so the sound comes back by itself however booth ends.

#[cfg(target_os = "macos")]
mod hardware;
mod plan;
#[cfg(target_os = "macos")]
mod reader;
#[cfg(target_os = "macos")]
mod system;
#[cfg(target_os = "macos")]
mod tap;

#[cfg(target_os = "macos")]
pub use system::System;
