//! A second process that gives the user their sound back if this one is killed or suspended.
//!
//! It waits on a pipe that only we hold, which the system closes however we end.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use crate::capture::{Capture, System, TEND_EVERY};
use crate::program::apart;
use crate::{Error, Options};

/// For a moment after a process has died, the system may still count it as running, and its changes as in use.
const KEEP_CLEARING: Duration = Duration::from_secs(2);
/// A sound server that has hung gets this long to come round.
const KEEP_TRYING: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(100);

pub struct Guard {
    /// Not one of `booth_process`, which would end with us.
    child: Child,
    state_folder: PathBuf,
    clear: Clear,
}

/// Undoes the changes that a guard is kept for.
type Clear = fn(&Path) -> Result<(), Error>;

impl Guard {
    /// Returns once it is on watch.
    pub fn start(options: &Options, clear: Clear) -> Result<Self, Error> {
        let failed = |error| {
            Error::of_system(format!("cannot start the process that restores the sound after a crash: {error}"))
        };
        let mut command = apart(&options.guard_cmd);
        command.arg(&options.state_folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut guard =
            Self { child: command.spawn().map_err(failed)?, state_folder: options.state_folder.clone(), clear };
        guard.child.stdout.take().map_or(Ok(()), |mut stdout| stdout.read_exact(&mut [0])).map_err(failed)?;
        Ok(guard)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Guard {
    /// It is dismissed only if nothing is left to undo. Otherwise its pipe closes, and it goes to work.
    fn drop(&mut self) {
        if !self.has_ended() && (self.clear)(&self.state_folder).is_ok() {
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
    }
}

/// The guard's own work: waits for its booth to end, then undoes what dead booths have left.
pub fn keep_guard(state_folder: &Path) -> Result<(), Error> {
    let _ = writeln!(io::stdout());
    watch_parent(state_folder);
    let start = Instant::now();
    loop {
        let outcome = System::clear_leftovers(state_folder);
        if start.elapsed() > if outcome.is_ok() { KEEP_CLEARING } else { KEEP_TRYING } {
            return outcome;
        }
        sleep(PAUSE);
    }
}

/// Returns at the end of stdin. Until then it gives the sound back whenever the parent is suspended, which takes it
/// again when it goes on.
fn watch_parent(state_folder: &Path) {
    let (end, ended) = mpsc::channel();
    thread::spawn(move || end.send(io::copy(&mut io::stdin(), &mut io::sink())));
    let mut wait = TEND_EVERY;
    while matches!(ended.recv_timeout(wait), Err(RecvTimeoutError::Timeout)) {
        let is_cleared = booth_process::parent_is_suspended() && System::clear_leftovers(state_folder).is_ok();
        wait = if is_cleared { KEEP_CLEARING } else { TEND_EVERY };
    }
}
