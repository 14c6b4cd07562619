//! Running another program once, within limits. What it starts in its turn ends only with its group, if it has one.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use booth_process::{Child, Group};

use crate::{Error, text};

/// How much of the end of stderr goes into an error.
const STDERR_BYTES: usize = 500;
const POLL: Duration = Duration::from_millis(2);
/// How long stderr may stay open after the program has ended, held by something that it started.
const LAST_WORDS: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub time: Duration,
    pub bytes: u64,
}

/// Runs `command` on a line of `input`, and gives `parse` its output: the file `out` if there is one, else its stdout.
///
/// An error from `parse` says what the program did wrong, as in "wrote nothing".
pub(crate) fn run<T>(
    command: &mut Command,
    group: Option<&Group>,
    input: &str,
    out: Option<&Path>,
    limits: Limits,
    parse: impl FnOnce(Vec<u8>) -> Result<T, String>,
) -> Result<T, Error> {
    let program = command.get_program().to_string_lossy().into_owned();
    let failure = |fault, stderr| Error::Program { program: program.clone(), fault, stderr };
    let started = Child::spawn(command.stdin(Stdio::piped()), group, STDERR_BYTES);
    let (mut child, stdout) = started.map_err(|cause| failure(format!("could not start: {cause}"), String::new()))?;

    let (stdin, line) = (child.take_stdin(), format!("{input}\n"));
    // A program is free not to read it.
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(line.as_bytes())));
    let (read, printed) = mpsc::sync_channel(1);
    thread::spawn(move || drop(read.send(read_up_to(stdout, limits.bytes))));

    let output = wait(&mut child, &printed, out, limits).and_then(parse);
    output.map_err(|fault| failure(fault, text::one_line(&child.last_words(LAST_WORDS))))
}

fn wait(
    child: &mut Child,
    stdout: &Receiver<io::Result<Vec<u8>>>,
    out: Option<&Path>,
    limits: Limits,
) -> Result<Vec<u8>, String> {
    let began = Instant::now();
    let unreadable = |cause| format!("gave output that cannot be read: {cause}");
    let mut printed: Option<Vec<u8>> = None;
    loop {
        let status = child.try_wait().map_err(|cause| format!("was lost: {cause}"))?;
        if let Ok(bytes) = stdout.try_recv() {
            printed = Some(bytes.map_err(unreadable)?);
        }
        let saved = out.and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
        if saved.max(printed.as_ref().map_or(0, Vec::len) as u64) > limits.bytes {
            return Err(format!("wrote more than the limit of {} MiB", limits.bytes >> 20));
        }
        match (status, out, &mut printed) {
            (Some(status), ..) if !status.success() => return Err(format!("failed ({status})")),
            (Some(_), Some(_), _) if saved == 0 => return Ok(Vec::new()),
            (Some(_), Some(path), _) => return std::fs::read(path).map_err(unreadable),
            (Some(_), None, Some(bytes)) => return Ok(std::mem::take(bytes)),
            _ if began.elapsed() > limits.time => return Err(format!("did not finish in {:?}", limits.time)),
            _ => thread::sleep(POLL),
        }
    }
}

/// Gives one byte more than `limit` if there is more.
fn read_up_to(pipe: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
