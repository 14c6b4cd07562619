//! The model catalogue, its downloads and their verification. Every call blocks.
//!
//! The catalogue's hash is the only thing trusted: a file gets its final name once it has that hash, whichever host
//! sent it.

mod catalog;
mod download;
mod error;
mod hosts;
mod room;
mod store;
#[cfg(test)]
mod tests;
mod transfer;
mod verify;

pub use catalog::{Family, Lookalike, Model, ModelFile, Role};
pub use error::{Error, Failure};
pub use store::{Progress, Store};
pub use transfer::system_tls;
