//! Ctrl-C, a service manager's request to end, and the closing of the terminal.

use std::io;
use std::time::Duration;

use booth_system::Interrupts;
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
    interrupts: Interrupts,
    /// A hangup is not one: a closing terminal sends two, and a logout sends one along with its SIGTERM.
    requests: u32,
}

impl Signals {
    fn new() -> io::Result<Self> {
        Ok(Self { interrupts: Interrupts::listen()?, requests: 0 })
    }

    async fn next(&mut self) {
        self.requests += u32::from(self.interrupts.next_is_request().await);
    }

    async fn second_request(&mut self) {
        while self.requests < 2 {
            self.next().await;
        }
    }
}
