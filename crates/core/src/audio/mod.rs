//! Audio on its way to the engine, and the account kept of it.

mod block;
mod engine_clock;
mod feed;
mod ledger;

pub(crate) use block::{Span, rms};
pub(crate) use feed::{Acknowledged, Barrier, Feed, Outgoing};
pub use ledger::Ledger;
pub(crate) use ledger::Totals;
