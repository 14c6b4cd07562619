//! Audio on its way to the engine, and the account kept of it.

mod block;
mod dump_clock;
mod engine_clock;
mod feed;
mod gaps;
mod ledger;
mod replay;
mod word_break;

pub(crate) use block::Span;
pub(crate) use dump_clock::DumpClock;
pub(crate) use feed::{Acknowledged, Adjustment, Barrier, Feed, Outgoing};
pub(crate) use ledger::Totals;
pub(crate) use word_break::LONGEST_WAIT as LONGEST_WAIT_FOR_BREAK;
