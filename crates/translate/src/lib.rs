//! Simultaneous translation of a growing sentence. See `docs/cascade.md`.
//!
//! [`Policy`] turns the source so far into a [`Request`], [`translate`] has a [`Model`] answer it under the guards, and
//! the policy says how much of the answer is committed. The [`Governor`] says how often to ask. Only the models do I/O.

mod chat;
mod clauses;
mod echo;
mod examples;
mod gguf;
mod governor;
mod guard;
mod model;
mod policy;
mod prompt;
mod script;
mod server;
mod url;
mod words;

pub use chat::Chat;
pub use gguf::Gguf;
pub use governor::Governor;
pub use model::{Kind, Model, Pair, Request, translate};
pub use policy::Policy;
pub use server::{Failure, Server, ServerOptions};
pub use url::{RemoteUrl, RemoteUrlError};
