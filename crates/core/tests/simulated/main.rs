//! The core against a scripted engine, on a simulated clock.
#![expect(clippy::unwrap_used, reason = "the helpers are test code too")]

mod account;
mod audience;
mod both_ways;
mod cascade;
mod engine;
mod flow;
mod fuzz;
mod healing;
mod history;
mod mutator;
mod notices;
mod player;
mod random;
mod resume;
mod sim;
mod sound;
mod speech;
mod voice;
