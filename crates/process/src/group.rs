//! Ties a child, and whatever it starts, to this process's life.

use std::io;
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::process::Command;

/// A process group that is killed when this is dropped, or when this process dies in any way at all.
///
/// A watcher in the group waits on a pipe that only we hold. The kernel closes that pipe even after a SIGKILL, which no
/// handler of ours would see. Being apart from our group also keeps the terminal's Ctrl-C from the child, so that it
/// can finish its sentence.
#[cfg(unix)]
pub struct Group {
    id: i32,
    _lifeline: Option<std::process::ChildStdin>,
}

#[cfg(unix)]
impl Group {
    /// Starts the watcher.
    pub fn new() -> io::Result<Self> {
        use std::process::Stdio;

        const WATCHER: &str = "exec 3<&0; (trap '' HUP INT TERM; read -r _ <&3; kill -s KILL 0) &";
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCHER]).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut leader = shell.spawn()?;
        let group = Self { id: leader.id().cast_signed(), _lifeline: leader.stdin.take() };
        leader.wait()?;
        Ok(group)
    }

    /// Has `command` start in this group.
    pub fn admit(&self, command: &mut Command) {
        command.process_group(self.id);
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
