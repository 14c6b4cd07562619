//! Key presses on stdin.

use std::io::{IsTerminal, Read, stdin};

use booth_system::Keyboard;
use tokio::sync::mpsc;

/// While this lives, a terminal passes each key on at once.
pub struct Keys(Option<Keyboard>);

impl Keys {
    /// Whatever comes down a pipe counts as a key too, and its end means nothing.
    pub fn listen<T: Send + 'static>(
        mut meaning: impl FnMut(u8) -> Option<T> + Send + 'static,
    ) -> (Self, mpsc::Receiver<T>) {
        let (press, presses) = mpsc::channel(1);
        let keyboard = Keyboard::take();
        if keyboard.is_some() {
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
        (Self(keyboard), presses)
    }

    pub fn hint(&self) -> &'static str {
        let is_typed = self.0.is_some() && stdin().is_terminal();
        if is_typed { "Any key interrupts the voice, and Ctrl-C ends." } else { "Ctrl-C ends." }
    }
}
