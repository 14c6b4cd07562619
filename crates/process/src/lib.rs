//! What every user of a child process needs: that it ends when it should, and what it said last.
//!
//! A [`Child`] is killed when it is dropped. A [`Group`] also ends whatever its members start, even if we are killed.

#[cfg_attr(unix, path = "group/unix.rs")]
#[cfg_attr(windows, path = "group/windows.rs")]
mod group;
mod signals;
mod tail;

use std::io;
use std::process::{self, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

pub use group::{Group, set_apart};
pub use signals::{is_suspended, parent_is_suspended};
pub use tail::Tail;

/// A running program whose stdout is piped. Dropping it kills it.
pub struct Child {
    process: process::Child,
    stderr: Receiver<Tail>,
}

impl Child {
    /// Starts `command`, and keeps the last `tail_bytes` of its stderr.
    pub fn spawn(command: &mut Command, group: Option<&Group>, tail_bytes: usize) -> io::Result<(Self, ChildStdout)> {
        group.inspect(|group| group.admit(command));
        let process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (said, stderr) = mpsc::sync_channel(1);
        let mut child = Self { process, stderr };
        group.map_or(Ok(()), |group| group.receive(child.process.id()))?;
        let pipes = child.process.stdout.take().zip(child.process.stderr.take());
        let (stdout, mut stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        thread::spawn(move || {
            let mut tail = Tail::new(tail_bytes);
            let _ = io::copy(&mut stderr, &mut tail);
            let _ = said.send(tail);
        });
        Ok((child, stdout))
    }

    /// Its stdin, if the command asked for a pipe.
    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.process.stdin.take()
    }

    /// How it ended, or `None` while it runs.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.process.try_wait()
    }

    /// Waits for it to end.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.process.wait()
    }

    /// Ends it, and gives the end of its stderr. That is empty if something that it started holds the pipe open for
    /// longer than `patience`.
    pub fn last_words(&mut self, patience: Duration) -> String {
        self.end();
        self.stderr.recv_timeout(patience).map(Tail::into_text).unwrap_or_default()
    }

    /// Does nothing to a program that has ended.
    fn end(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::io::Read;

    use super::*;

    /// Returns once the script has written a byte.
    fn start(script: &str, group: &Group) -> (Child, ChildStdout) {
        let mut command = Command::new("/bin/sh");
        let (child, mut stdout) = Child::spawn(command.args(["-c", script]), Some(group), 4).unwrap();
        stdout.read_exact(&mut [0]).unwrap();
        (child, stdout)
    }

    #[test]
    fn a_dropped_group_ends_what_its_member_started() {
        let group = Group::new().unwrap();
        let (child, stdout) = start("(sleep 20; echo survived) & echo; wait", &group);
        drop((child, group));
        assert_eq!(io::read_to_string(stdout).unwrap(), "");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn neither_leaving_the_group_nor_dropping_the_mark_saves_a_process() {
        for escape in ["setsid", "timeout 60", "env -i"] {
            let group = Group::new().unwrap();
            let (child, stdout) = start(&format!("{escape} sh -c 'echo; sleep 20; echo survived' & wait"), &group);
            drop((child, group));
            assert_eq!(io::read_to_string(stdout).unwrap(), "", "{escape}");
        }
    }

    #[test]
    fn last_words_are_the_end_of_stderr_even_if_the_program_hangs() {
        let group = Group::new().unwrap();
        let (mut child, _stdout) = start("printf %100000s 'the last' >&2; echo; exec sleep 60", &group);
        assert_eq!(child.last_words(Duration::from_secs(20)), "last");
    }
}

#[cfg(test)]
#[cfg(windows)]
mod tests {
    use std::io::{BufRead, BufReader, Read};

    use super::*;

    #[test]
    fn a_dropped_group_ends_what_its_member_started() {
        let (group, mut command) = (Group::new().unwrap(), Command::new("cmd"));
        command.args(["/c", "cmd", "/k", "echo begun"]).stdin(Stdio::piped());
        let (mut child, stdout) = Child::spawn(&mut command, Some(&group), 4).unwrap();
        let (_stdin, mut stdout) = (child.take_stdin(), BufReader::new(stdout));
        assert!(stdout.by_ref().lines().any(|line| line.unwrap().contains("begun")));
        drop((child, group));
        // The inner one would hold the pipe open for as long as we hold its stdin.
        assert!(io::copy(&mut stdout, &mut io::sink()).is_ok());
    }
}
