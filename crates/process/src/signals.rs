//! What signals have done to a process.

/// Whether that process is stopped, as by Ctrl-Z. Only Linux tells.
pub fn is_suspended(pid: u32) -> bool {
    std::fs::read(format!("/proc/{pid}/stat")).is_ok_and(|stat| {
        // The state follows the name, which is in brackets and may hold anything.
        stat.rsplit(|&byte| byte == b')').next().is_some_and(|rest| rest.starts_with(b" T"))
    })
}

/// Whether the process that started this one [is suspended](is_suspended).
pub fn parent_is_suspended() -> bool {
    #[cfg(unix)]
    return is_suspended(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    false
}
