//! A process group, with a watcher that outlives us.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// Waits for the end of stdin, and then kills those that bear the mark `$1`, and its own group. It looks more than
/// once, as one of them may start another meanwhile. Only Linux has `/proc`.
const WATCHER: &str = r#"trap '' HUP INT TERM; read -r _
for _ in 1 2 3; do kill -s KILL $(grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3) || break; done
kill -s KILL 0"#;

/// A process group that is killed when this is dropped, or when this process dies in any way at all.
///
/// A watcher in the group waits on a pipe that only we hold. The kernel closes that pipe even after a SIGKILL, which no
/// handler of ours would see. Being apart from our group also keeps the terminal's Ctrl-C from the child, so that it
/// can finish its sentence.
pub struct Group {
    id: i32,
    /// A variable that all members inherit. It finds those that leave the group, as `timeout` and `setsid` do.
    mark: String,
    _lifeline: Option<std::process::ChildStdin>,
}

impl Group {
    /// Starts the watcher.
    pub fn new() -> io::Result<Self> {
        let mark = format!("BOOTH_GROUP_{:016X}", fastrand::u64(..));
        let mut shell = Command::new("/bin/sh");
        // If we are in a group ourselves, our watcher must not bear its mark, or it would be killed before its work.
        shell.args(["-c", WATCHER, "booth-watcher", &mark]).env_clear();
        shell.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut watcher = shell.spawn()?;
        let group = Self { id: watcher.id().cast_signed(), mark, _lifeline: watcher.stdin.take() };
        std::thread::Builder::new().spawn(move || watcher.wait())?;
        Ok(group)
    }

    /// Has `command` start in this group. Its process must then be given to [`Self::receive`].
    pub fn admit(&self, command: &mut Command) {
        command.process_group(self.id).env(&self.mark, "1");
    }

    /// Does nothing, as an admitted command is a member from its start.
    pub fn receive(&self, _process: u32) -> io::Result<()> {
        Ok(())
    }

    /// From now on its members get only the processor time that nothing else wants.
    pub fn give_way(&self) {
        let _ = rustix::process::setpriority_pgrp(rustix::process::Pid::from_raw(self.id), 19);
    }
}

/// Keeps `command` out of reach of the terminal's Ctrl-C. Unless a [`Group`] then admits it, it can outlive us.
pub fn set_apart(command: &mut Command) {
    command.process_group(0);
}
