//! A job object.
#![expect(unsafe_code, reason = "the system's own calls")]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::Command;

use windows::Win32::Foundation::{HANDLE, NTSTATUS};
use windows::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOB_OBJECT_LIMIT_PRIORITY_CLASS, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, IDLE_PRIORITY_CLASS, OpenProcess, PROCESS_SET_QUOTA, PROCESS_SUSPEND_RESUME,
    PROCESS_TERMINATE,
};
use windows::core::Owned;

// The documented call takes the child's thread, which the standard library does not give.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// Processes that are killed when this is dropped, or when this process dies in any way at all.
///
/// Windows kills a job's members when its last handle closes, and only we hold one. Each member has a hidden console of
/// its own, which keeps Ctrl-C from it, so that it can finish its sentence.
pub struct Group(OwnedHandle);

impl Group {
    /// Makes the job.
    pub fn new() -> io::Result<Self> {
        // SAFETY: the handle is new, and nothing else owns it.
        let group = Self(unsafe { OwnedHandle::from_raw_handle(CreateJobObjectW(None, None)?.0) });
        group.limit(JOB_OBJECT_LIMIT::default())?;
        Ok(group)
    }

    /// Has `command` wait at its start until its process is given to [`Self::receive`], so that nothing escapes.
    pub fn admit(&self, command: &mut Command) {
        command.creation_flags((CREATE_NO_WINDOW | CREATE_SUSPENDED).0);
    }

    /// Makes an admitted command's process a member, and lets it run.
    pub fn receive(&self, process: u32) -> io::Result<()> {
        // SAFETY: both handles are open throughout.
        unsafe {
            let rights = PROCESS_SET_QUOTA | PROCESS_TERMINATE | PROCESS_SUSPEND_RESUME;
            let process = Owned::new(OpenProcess(rights, false, process)?);
            AssignProcessToJobObject(self.job(), *process)?;
            Ok(NtResumeProcess(*process).ok()?)
        }
    }

    /// From now on its members get only the processor time that nothing else wants.
    pub fn give_way(&self) {
        let _ = self.limit(JOB_OBJECT_LIMIT_PRIORITY_CLASS);
    }

    fn limit(&self, more: JOB_OBJECT_LIMIT) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | more;
        limits.BasicLimitInformation.PriorityClass = IDLE_PRIORITY_CLASS.0;
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: `limits` is of that kind and size.
        Ok(unsafe { SetInformationJobObject(self.job(), kind, (&raw const limits).cast(), size) }?)
    }

    fn job(&self) -> HANDLE {
        HANDLE(self.0.as_raw_handle())
    }
}

/// Keeps `command` out of reach of the console's Ctrl-C. Unless a [`Group`] then admits it, it can outlive us.
pub fn set_apart(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW.0);
}
