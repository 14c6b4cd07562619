//! Audio on its way to the engine, and the account kept of it.

mod block;
mod dump_clock;
mod engine_clock;
mod feed;
mod ledger;
mod loudness;

pub(crate) use block::Span;
pub(crate) use dump_clock::DumpClock;
pub(crate) use feed::{Acknowledged, Barrier, Feed, Outgoing};
pub use ledger::Ledger;
pub(crate) use ledger::Totals;
pub use loudness::{PauseDetector, rms};
