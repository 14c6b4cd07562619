//! The real binary, over real sockets and pipes.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "the helpers are test code too")]

mod auto;
mod cli;
mod faults;
mod hy_simulmt;
mod limits;
mod remote;
mod session;
mod shipping;
mod support;
mod voice;
mod whisper;
