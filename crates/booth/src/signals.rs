//! Ctrl-C, and a service manager's request to end.

use std::io;
use std::time::Duration;

use crate::terminal;

/// Whatever hangs, the program ends this long after the first signal.
const LAST_RESORT: Duration = Duration::from_secs(15);

/// Listens from now on, and resolves at the first signal. A second one ends the program at once.
pub fn first_interrupt() -> io::Result<impl Future<Output = ()>> {
    let mut signals = Signals::new()?;
    Ok(async move {
        signals.next().await;
        terminal::note("Finishing the sentence. Press Ctrl-C again to end at once.");
        tokio::spawn(async move {
            let _ = tokio::time::timeout(LAST_RESORT, signals.next()).await;
            std::process::exit(1);
        });
    })
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        // Once this is caught, a write past a limit on file size fails as on a full disk, and does not end booth.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
