//! The account that a process runs as, in the text form of its security identifier.

use std::io;

use windows::Win32::Foundation::{HANDLE, HLOCAL};
use windows::Win32::Security::Authorization::ConvertSidToStringSidW;
use windows::Win32::Security::{GetTokenInformation, TOKEN_QUERY, TOKEN_USER, TokenUser};
use windows::Win32::System::Threading::{OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION};
use windows::core::{Owned, PWSTR};

/// The system's own account, which is as root.
pub const SYSTEM: &str = "S-1-5-18";

pub fn own() -> io::Result<String> {
    of_process(std::process::id())
}

/// Another account's process usually refuses to be asked.
pub fn of_process(id: u32) -> io::Result<String> {
    // SAFETY: each handle is open while it is used. The buffer is aligned for a `TOKEN_USER`, has room for the longest
    // identifier after it, and is read only once the call has filled it. The text is copied before it is freed.
    unsafe {
        let process = Owned::new(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, false, id)?);
        let mut token = Owned::<HANDLE>::default();
        OpenProcessToken(*process, TOKEN_QUERY, &raw mut *token)?;
        let mut buffer = [0_usize; 32];
        GetTokenInformation(*token, TokenUser, Some(buffer.as_mut_ptr().cast()), size_of_val(&buffer) as u32, &mut 0)?;
        let mut text = PWSTR::null();
        ConvertSidToStringSidW((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid, &raw mut text)?;
        let _allocation = Owned::new(HLOCAL(text.0.cast()));
        Ok(String::from_utf16_lossy(text.as_wide()))
    }
}
