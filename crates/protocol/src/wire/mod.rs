//! The socket protocol: what clients ask, and what they are told. See `docs/protocol.md`.

mod event;
mod ledger;
mod refusal;
mod request;

pub use event::{
    Counts, Event, Fetchable, Gap, GapReason, Given, Models, Progress, Reason, Segment, Side, SkipReason, State,
    Status, Turn, VoiceStatus, Word,
};
pub use ledger::Ledger;
pub use refusal::{Refusal, RefusalCode};
pub use request::{MAX_CONTROL_BYTES, Request, Source, Start};
