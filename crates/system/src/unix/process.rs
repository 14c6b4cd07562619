//! This process.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// Enough for another process to win a contested core, and little enough for this one still to be served in time.
const NICENESS: i32 = 3;

/// Lowers the priority a little, also of the threads and programs that start later.
pub fn give_way() {
    let _ = rustix::process::nice(NICENESS);
}

/// What all its threads have spent so far.
pub fn processor_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default()
}

/// Lets each thread that starts later reuse what another has freed. glibc would give each a heap of its own.
pub fn share_one_heap() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "no crate wraps it")]
    // SAFETY: it only sets a limit.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
}

/// Hands freed memory back to the system. glibc would keep it, and the others see to this by themselves.
pub fn release_memory() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "no crate wraps it")]
    // SAFETY: it may be called at any time, and touches only what is free.
    unsafe {
        libc::malloc_trim(0)
    };
}

/// The real stdout. What is printed from now on goes to stderr.
pub fn take_stdout() -> io::Result<File> {
    let real = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(real.into())
}
