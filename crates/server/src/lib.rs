//! booth's routes and sockets. A [`Server`] interprets for its clients, on one thread.

mod web;

pub use web::{Server, Share};
