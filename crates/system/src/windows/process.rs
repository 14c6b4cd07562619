//! This process.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::time::Duration;

use windows::Win32::Foundation::{FILETIME, HANDLE};
use windows::Win32::System::Console::{STD_OUTPUT_HANDLE, SetStdHandle};
use windows::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};

/// Does nothing: here a lower priority gets no time at all beside a busy program.
pub fn give_way() {}

/// What all its threads have spent so far.
pub fn processor_time() -> Duration {
    let [mut began, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the call only writes the four times.
    let _ =
        unsafe { GetProcessTimes(GetCurrentProcess(), &raw mut began, &raw mut ended, &raw mut kernel, &raw mut user) };
    let nanoseconds = |time: FILETIME| (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)) * 100;
    Duration::from_nanos(nanoseconds(kernel) + nanoseconds(user))
}

/// Does nothing, as threads always share one.
pub fn share_one_heap() {}

/// Does nothing, as the heap hands freed memory back by itself.
pub fn release_memory() {}

/// The real stdout. Whatever asks for stdout from now on gets stderr.
pub fn take_stdout() -> io::Result<File> {
    let real = io::stdout().as_handle().try_clone_to_owned()?;
    // SAFETY: stderr stays open for as long as the process runs.
    unsafe { SetStdHandle(STD_OUTPUT_HANDLE, HANDLE(io::stderr().as_raw_handle()))? };
    Ok(real.into())
}
