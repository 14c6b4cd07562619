//! Ctrl-C, a service manager's request to end, and the closing of the terminal.

use std::io;
use std::time::Duration;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::watch;

use crate::terminal;

/// Whatever hangs, the program ends this long after the first signal.
const LAST_RESORT: Duration = Duration::from_secs(15);

/// Listens from now on, and resolves at the first signal. A second request ends the program at once.
pub fn first_interrupt() -> io::Result<impl Future<Output = ()>> {
    let mut signals = Signals::new()?;
    Ok(async move {
        signals.next().await;
        terminal::let_reader_go();
        terminal::note("Finishing the sentence. Press Ctrl-C again to end at once.");
        tokio::spawn(async move {
            let _ = tokio::time::timeout(LAST_RESORT, signals.second_request()).await;
            std::process::exit(1);
        });
    })
}

/// The same for several steps in turn: it becomes true at the first signal.
pub fn watch_for_interrupt() -> io::Result<watch::Receiver<bool>> {
    let (interrupt, (tell, told)) = (first_interrupt()?, watch::channel(false));
    tokio::spawn(async move {
        interrupt.await;
        tell.send_replace(true);
    });
    Ok(told)
}

struct Signals {
    listeners: Listeners,
    /// A hangup is not one: a closing terminal sends two, and a logout sends one along with its SIGTERM.
    requests: u32,
}

impl Signals {
    fn new() -> io::Result<Self> {
        Ok(Self { listeners: Listeners::new()?, requests: 0 })
    }

    async fn next(&mut self) {
        self.requests += u32::from(self.listeners.next_is_request().await);
    }

    async fn second_request(&mut self) {
        while self.requests < 2 {
            self.next().await;
        }
    }
}

#[cfg(unix)]
struct Listeners {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

#[cfg(unix)]
impl Listeners {
    fn new() -> io::Result<Self> {
        // Once this is caught, a write past a limit on file size fails as on a full disk, and does not end booth.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        // To listen would undo `nohup`.
        let hangup = if booth_process::ignores_hangup() { None } else { Some(signal(SignalKind::hangup())?) };
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())?, hangup })
    }

    async fn next_is_request(&mut self) -> bool {
        tokio::select! {
            _ = self.interrupt.recv() => true,
            _ = self.terminate.recv() => true,
            Some(()) = async { self.hangup.as_mut()?.recv().await } => false,
        }
    }
}

#[cfg(windows)]
struct Listeners(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Listeners {
    fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next_is_request(&mut self) -> bool {
        self.0.recv().await.is_some()
    }
}
