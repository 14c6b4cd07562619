//! Signals, keys, and the words of a command.

use std::io::{self, IsTerminal, stdin};

use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcgetpgrp, tcsetattr};
use tokio::signal::unix::{Signal, SignalKind, signal};

/// Ctrl-C, a service manager's request to end, and the closing of the terminal.
pub struct Interrupts {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

impl Interrupts {
    /// From now on they no longer end the program.
    pub fn listen() -> io::Result<Self> {
        // Once this is caught, a write past a limit on file size fails as on a full disk, and does not end booth.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        // To listen would undo `nohup`.
        let hangup = if ignores_hangup() { None } else { Some(signal(SignalKind::hangup())?) };
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())?, hangup })
    }

    /// Waits for one, and says whether it is a request and not a hangup.
    pub async fn next_is_request(&mut self) -> bool {
        tokio::select! {
            _ = self.interrupt.recv() => true,
            _ = self.terminate.recv() => true,
            Some(()) = async { self.hangup.as_mut()?.recv().await } => false,
        }
    }
}

#[expect(unsafe_code, reason = "no safe call reads a signal's action and leaves it as it is")]
fn ignores_hangup() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes the present one there.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// While this lives, a terminal on stdin passes each key on at once and does not echo it.
pub struct Keyboard(Option<Termios>);

impl Keyboard {
    /// `None` if stdin must not be read: a background job that touches its terminal is stopped.
    pub fn take() -> Option<Self> {
        const DISABLED: u8 = if cfg!(target_os = "linux") { 0 } else { 0xff };
        if tcgetpgrp(stdin()).is_ok_and(|group| group != rustix::process::getpgrp()) {
            return None;
        }
        let before = tcgetattr(stdin()).ok().filter(|_| stdin().is_terminal());
        if let Some(mut modes) = before.clone() {
            modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
            modes.special_codes[SpecialCodeIndex::VMIN] = 1;
            // Ctrl-Z would hand the shell a terminal in these modes.
            modes.special_codes[SpecialCodeIndex::VSUSP] = DISABLED;
            let _ = tcsetattr(stdin(), OptionalActions::Now, &modes);
        }
        Some(Self(before))
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        if let Some(before) = &self.0 {
            let _ = tcsetattr(stdin(), OptionalActions::Now, before);
        }
    }
}

/// As a shell would, with nothing expanded. `None` if a quote is not closed.
pub fn split_command(text: &str) -> Option<Vec<String>> {
    shlex::split(text)
}

/// As the user would type it. `None` if a word cannot be typed.
pub fn join_command(words: &[&str]) -> Option<String> {
    shlex::try_join(words.iter().copied()).ok()
}
