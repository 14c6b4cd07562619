//! Windows 10 and later.
#![expect(unsafe_code, reason = "the system's own calls")]

pub mod account;
pub mod files;
pub mod process;
pub mod terminal;
mod user;
