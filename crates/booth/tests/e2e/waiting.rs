//! Waits that end, and then say what they were waiting for.

use std::fs;
use std::panic::Location;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > PATIENCE {
            give_up("it never came true");
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn exit_of(process: &mut Child) -> ExitStatus {
    eventually(|| process.try_wait().unwrap().is_some());
    process.wait().unwrap()
}

/// What a job that blocks gives, unless it takes too long.
pub fn in_time<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (done, outcome) = mpsc::channel();
    std::thread::spawn(move || drop(done.send(job())));
    outcome.recv_timeout(PATIENCE).ok()
}

/// As [`Command::output`], but one that hangs is killed.
#[track_caller]
pub fn output_of(command: &mut Command) -> Output {
    let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect(crate::support::PREPARE);
    let pid = process.id().to_string();
    let Some(output) = in_time(|| process.wait_with_output()) else {
        let _ = Command::new("sh").args(["-c", "kill -s KILL $0", &pid]).status();
        give_up(&format!("{command:?} never ended"));
    };
    output.unwrap()
}

/// Quotes the test's own words for what it waits for, so no wait needs a label and none can have a wrong one.
#[track_caller]
pub fn give_up(why: &str) -> ! {
    panic!("gave up waiting for\n{}\nbecause {why}", statement_at(Location::caller()));
}

fn statement_at(place: &Location) -> String {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(place.file());
    let source = fs::read_to_string(file).unwrap_or_default();
    let (mut lines, mut open_brackets) = (Vec::new(), 0);
    for line in source.lines().skip(place.line() as usize - 1) {
        lines.push(line);
        open_brackets += line.matches('(').count().cast_signed() - line.matches(')').count().cast_signed();
        if open_brackets <= 0 {
            break;
        }
    }
    lines.join("\n")
}

#[test]
#[should_panic(expected = "gave up waiting for\n    give_up(\"of a test\");\nbecause of a test")]
fn a_wait_that_fails_quotes_itself() {
    give_up("of a test");
}
