//! `--capture-cmd`: another program's stdout in the place of the capture.

use std::ffi::OsString;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::thread;

use booth_process::{Child, Group, set_apart};
use booth_protocol::{SAMPLE_RATE, Why, pcm_from_bytes, pcm_to_floats};

use crate::Error;
use crate::capture::{Feed, Format, Inlet, TEND_EVERY};

/// How much of the end of its stderr is kept.
const LAST_WORDS_BYTES: usize = 400;

pub struct Program {
    name: String,
    child: Child,
    _group: Group,
}

impl Program {
    pub fn start(words: &[OsString], feed: &Feed) -> Result<Self, Error> {
        let name = words.first().map(|program| program.display().to_string()).unwrap_or_default();
        let failed = |error| {
            Error::new(
                Why::CannotRun { program: name.clone(), said: format!("{error}") },
                format!("cannot run {name}: {error}. Check --capture-cmd"),
            )
        };
        let (group, mut command) = (Group::new().map_err(failed)?, apart(words));
        let (child, stdout) =
            Child::spawn(command.stdin(Stdio::null()), Some(&group), LAST_WORDS_BYTES).map_err(failed)?;
        let inlet = feed.inlet(Format { rate: SAMPLE_RATE, channels: 1 });
        thread::spawn(|| read_sound(stdout, inlet));
        Ok(Self { name, child, _group: group })
    }

    /// Whether it has come to its end, as one that plays a file does. Any other exit is an error.
    pub fn has_finished(&mut self) -> Result<bool, Error> {
        let Ok(Some(status)) = self.child.try_wait() else { return Ok(false) };
        if status.success() {
            return Ok(true);
        }
        let said = self.child.last_words(TEND_EVERY);
        let said = said.trim().lines().last().map(|line| format!(": {}", line.replace(char::is_control, " ")));
        let said = said.unwrap_or_default();
        Err(Error::new(
            Why::ProgramFailed { program: self.name.clone(), said: said.trim_start_matches(": ").into() },
            format!("{} failed ({status}){said}. Check --capture-cmd", self.name),
        ))
    }
}

/// A command that the terminal's Ctrl-C does not reach.
pub fn apart(words: &[OsString]) -> Command {
    let mut command = Command::new(words.first().cloned().unwrap_or_default());
    set_apart(command.args(words.iter().skip(1)));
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
