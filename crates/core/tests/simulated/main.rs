//! The core against a scripted engine, on a simulated clock.
#![expect(clippy::unwrap_used, reason = "the helpers are test code too")]

mod cascade;
mod engine;
mod flow;
mod healing;
mod notices;
mod random;
mod resume;
mod sim;
mod speech;
mod voice;
