//! The console's events, keys, and the words of a command.

use std::io;

use tokio::signal::windows::{self as signal, CtrlBreak, CtrlC, CtrlClose, CtrlShutdown};
use winapi_util::HandleRef;
use winapi_util::console::{mode, set_mode};
use windows::Win32::System::Console::{ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT};

/// Ctrl-C, Ctrl-Break, and the closing of the console, after which Windows allows five seconds.
pub struct Interrupts(CtrlC, CtrlBreak, CtrlClose, CtrlShutdown);

impl Interrupts {
    /// From now on they no longer end the program at once.
    pub fn listen() -> io::Result<Self> {
        Ok(Self(signal::ctrl_c()?, signal::ctrl_break()?, signal::ctrl_close()?, signal::ctrl_shutdown()?))
    }

    /// Waits for one, and says whether it is a request and not a closing.
    pub async fn next_is_request(&mut self) -> bool {
        tokio::select! {
            _ = self.0.recv() => true,
            _ = self.1.recv() => true,
            _ = self.2.recv() => false,
            _ = self.3.recv() => false,
        }
    }
}

/// While this lives, a console on stdin passes each key on at once and does not echo it.
pub struct Keyboard(Option<u32>);

impl Keyboard {
    /// Never `None`, as stdin may always be read.
    pub fn take() -> Option<Self> {
        let before = mode(HandleRef::stdin()).ok();
        if let Some(before) = before {
            let _ = set_mode(HandleRef::stdin(), before & !(ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT).0);
        }
        Some(Self(before))
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        if let Some(before) = self.0 {
            let _ = set_mode(HandleRef::stdin(), before);
        }
    }
}

/// As a program does, so a backslash in a path stays. `None` if a quote is not closed.
pub fn split_command(text: &str) -> Option<Vec<String>> {
    text.replace("\\\"", "").matches('"').count().is_multiple_of(2).then(|| winsplit::split(text))
}

/// As the user would type it. `None` if a word cannot be typed.
pub fn join_command(words: &[&str]) -> Option<String> {
    let is_plain = |word: &str| word.chars().all(|letter| letter.is_alphanumeric() || r"-_.:\/".contains(letter));
    let quote = |word: &&str| if is_plain(word) { word.to_string() } else { format!("\"{word}\"") };
    words.iter().all(|word| !word.contains('"')).then(|| Vec::from_iter(words.iter().map(quote)).join(" "))
}
