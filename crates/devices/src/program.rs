//! `--capture-cmd`: another program's stdout in the place of the capture.

use std::ffi::OsString;
use std::io::{self, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use booth_protocol::{SAMPLE_RATE, pcm_from_bytes, pcm_to_floats};

use crate::Error;
use crate::capture::{Feed, Format, Inlet};

/// How much of the end of its stderr is kept.
const LAST_WORDS_BYTES: usize = 400;

pub struct Program {
    name: String,
    child: Child,
    last_words: Option<JoinHandle<String>>,
}

impl Program {
    pub fn start(words: &[OsString], feed: &Feed) -> Result<Self, Error> {
        let name = words.first().map(|program| program.display().to_string()).unwrap_or_default();
        let started = apart(words).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| Error(format!("cannot run {name}: {error}. Check --capture-cmd")))?;
        let inlet = feed.inlet(Format { rate: SAMPLE_RATE, channels: 1 });
        if let Some(stdout) = child.stdout.take() {
            thread::spawn(|| read_sound(stdout, inlet));
        }
        let last_words = child.stderr.take().map(|stderr| thread::spawn(|| read_last_words(stderr)));
        Ok(Self { name, child, last_words })
    }

    /// Whether it has come to its end, as one that plays a file does. Any other exit is an error.
    pub fn has_finished(&mut self) -> Result<bool, Error> {
        let Ok(Some(status)) = self.child.try_wait() else { return Ok(false) };
        if status.success() {
            return Ok(true);
        }
        // Whatever it has started may hold its stderr open.
        thread::sleep(crate::capture::TEND_EVERY);
        let said = self.last_words.take().filter(JoinHandle::is_finished).and_then(|reader| reader.join().ok());
        let said = said.filter(|said| !said.is_empty()).map(|said| format!(": {said}")).unwrap_or_default();
        Err(Error(format!("{} failed ({status}){said}. Check --capture-cmd", self.name)))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A command in a process group of its own, which the terminal's Ctrl-C does not reach.
pub fn apart(words: &[OsString]) -> Command {
    let mut command = Command::new(words.first().cloned().unwrap_or_default());
    command.args(words.iter().skip(1));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

fn read_sound(mut stdout: impl Read, mut inlet: Inlet) {
    let (mut bytes, mut held) = ([0; 4096], 0);
    loop {
        let length = match stdout.read(&mut bytes[held..]) {
            Ok(length @ 1..) => held + length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            _ => return,
        };
        // A read may end in the middle of a sample.
        held = length % 2;
        inlet.push(pcm_to_floats(&pcm_from_bytes(&bytes[..length - held])).into_iter());
        bytes[0] = bytes[length - 1];
    }
}

fn read_last_words(stderr: impl Read) -> String {
    let mut tail = std::collections::VecDeque::new();
    for byte in BufReader::new(stderr).bytes().map_while(Result::ok) {
        tail.drain(..tail.len().saturating_sub(LAST_WORDS_BYTES));
        tail.push_back(byte);
    }
    let text = String::from_utf8_lossy(tail.make_contiguous());
    text.trim().lines().last().unwrap_or_default().replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_may_end_in_the_middle_of_a_sample() {
        let (feed, mut drain) = crate::capture::feed();
        let bytes = booth_protocol::pcm_to_bytes(&[16_384, -8_192, 4_096]);
        read_sound(bytes[..3].chain(&bytes[3..]), feed.inlet(Format { rate: SAMPLE_RATE, channels: 1 }));
        assert_eq!(drain.take().unwrap().samples, [0.5, -0.25, 0.125]);
    }
}
