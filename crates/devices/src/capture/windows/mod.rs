//! Windows: process loopback of everything outside our process tree, with the other programs turned down.
//!
//! A muted program cannot be captured, so the original is only ever ducked. Windows remembers each program's volume
//! after booth has gone, so each change is noted in a file before it is made.

mod ducking;
mod gaps;
#[cfg(windows)]
mod loopback;
#[cfg(windows)]
mod mixer;
mod notebook;
#[cfg(windows)]
mod system;

#[cfg(windows)]
pub use system::System;
