//! Ties a child, and whatever it starts, to this process's life.

use std::io;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Waits for the end of stdin, and then kills those that bear the mark `$1`, and its own group. It looks more than
/// once, as one of them may start another meanwhile. Only Linux has `/proc`.
#[cfg(unix)]
const WATCHER: &str = r#"trap '' HUP INT TERM; read -r _
for _ in 1 2 3; do kill -s KILL $(grep -lsF "$1=" /proc/[0-9]*/environ | cut -d/ -f3) || break; done
kill -s KILL 0"#;

/// A process group that is killed when this is dropped, or when this process dies in any way at all.
///
/// A watcher in the group waits on a pipe that only we hold. The kernel closes that pipe even after a SIGKILL, which no
/// handler of ours would see. Being apart from our group also keeps the terminal's Ctrl-C from the child, so that it
/// can finish its sentence.
#[cfg(unix)]
pub struct Group {
    id: i32,
    /// A variable that all members inherit. It finds those that leave the group, as `timeout` and `setsid` do.
    mark: String,
    _lifeline: Option<std::process::ChildStdin>,
}

#[cfg(unix)]
impl Group {
    /// Starts the watcher.
    pub fn new() -> io::Result<Self> {
        use std::process::Stdio;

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

    /// Has `command` start in this group.
    pub fn admit(&self, command: &mut Command) {
        command.process_group(self.id).env(&self.mark, "1");
    }

    /// From now on its members get only the processor time that nothing else wants.
    pub fn give_way(&self) {
        let _ = rustix::process::setpriority_pgrp(rustix::process::Pid::from_raw(self.id), 19);
    }
}

/// Elsewhere a child ends when its stdin does.
#[cfg(not(unix))]
pub struct Group;

#[cfg(not(unix))]
impl Group {
    /// Starts nothing.
    pub fn new() -> io::Result<Self> {
        Ok(Self)
    }

    /// Leaves the command as it is.
    pub fn admit(&self, _: &mut Command) {}

    /// Changes nothing.
    pub fn give_way(&self) {}
}

/// Keeps `command` out of reach of the terminal's Ctrl-C. Unless a [`Group`] then admits it, it can outlive us.
pub fn set_apart(command: &mut Command) {
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NO_WINDOW);
    }
}
