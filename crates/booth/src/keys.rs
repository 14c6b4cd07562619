//! Key presses on stdin.

use std::io::{IsTerminal, Read, stdin};

use tokio::sync::mpsc;

/// While this lives, a Unix terminal passes each key on at once and does not echo it.
pub struct Keys {
    #[cfg(unix)]
    before: Option<rustix::termios::Termios>,
}

impl Keys {
    /// Whatever comes down a pipe counts as a key too, and its end means nothing.
    pub fn listen<T: Send + 'static>(
        mut meaning: impl FnMut(u8) -> Option<T> + Send + 'static,
    ) -> (Self, mpsc::Receiver<T>) {
        let (press, presses) = mpsc::channel(1);
        let (keys, may_read) = Self::take_terminal();
        if may_read {
            std::thread::spawn(move || {
                let mut typed = [0; 256];
                while let Ok(length @ 1..) = stdin().read(&mut typed) {
                    let last = typed[..length].iter().fold(None, |last, &key| meaning(key).or(last));
                    if last.is_some_and(|meant| press.blocking_send(meant).is_err()) {
                        return;
                    }
                    // A held key, or an endless pipe, must not keep the session busy.
                    std::thread::sleep(std::time::Duration::from_millis(50));
                }
            });
        }
        (keys, presses)
    }
}

#[cfg(unix)]
impl Keys {
    pub fn hint(&self) -> &'static str {
        if self.before.is_some() { "Any key interrupts the voice, and Ctrl-C ends." } else { "Ctrl-C ends." }
    }

    fn take_terminal() -> (Self, bool) {
        use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, tcgetattr, tcgetpgrp, tcsetattr};
        const DISABLED: u8 = if cfg!(target_os = "linux") { 0 } else { 0xff };

        // A background job that touches its terminal is stopped.
        let in_background = tcgetpgrp(stdin()).is_ok_and(|group| group != rustix::process::getpgrp());
        let before = tcgetattr(stdin()).ok().filter(|_| stdin().is_terminal() && !in_background);
        if let Some(mut modes) = before.clone() {
            modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
            modes.special_codes[SpecialCodeIndex::VMIN] = 1;
            // Ctrl-Z would hand the shell a terminal in these modes.
            modes.special_codes[SpecialCodeIndex::VSUSP] = DISABLED;
            let _ = tcsetattr(stdin(), OptionalActions::Now, &modes);
        }
        (Self { before }, !in_background)
    }
}

#[cfg(unix)]
impl Drop for Keys {
    fn drop(&mut self) {
        if let Some(before) = &self.before {
            let _ = rustix::termios::tcsetattr(stdin(), rustix::termios::OptionalActions::Now, before);
        }
    }
}

#[cfg(not(unix))]
impl Keys {
    pub fn hint(&self) -> &'static str {
        if stdin().is_terminal() { "Enter interrupts the voice, and Ctrl-C ends." } else { "Ctrl-C ends." }
    }

    fn take_terminal() -> (Self, bool) {
        (Self {}, true)
    }
}
