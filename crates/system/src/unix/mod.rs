//! Linux and macOS.

pub mod account;
pub mod files;
pub mod process;
pub mod terminal;
