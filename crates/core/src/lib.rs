//! booth's units, its two wire formats, and the session as a state machine. Nothing here does I/O or reads a clock.

pub mod child;
mod direction;
mod language;
mod units;

pub use direction::{Direction, DirectionError, Latency};
pub use language::Language;
pub use units::{BLOCK, BLOCK_LEN, SAMPLE_RATE, Samples, Time, pcm_from_bytes, pcm_to_bytes};
