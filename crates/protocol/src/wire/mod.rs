//! The socket protocol: what clients ask, and what they are told. See `docs/protocol.md`.

mod event;
mod ledger;
mod request;

pub use event::{
    Counts, Event, Gap, GapReason, Models, Notice, Progress, Refusal, Segment, SkipReason, State, Status, Turn,
    VoiceStatus, Word,
};
pub use ledger::Ledger;
pub use request::{MAX_CONTROL_BYTES, Request, Source, Start};
