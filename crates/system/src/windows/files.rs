//! Private files, and telling one file from another.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::windows::io::AsHandle;
use std::path::Path;

use windows::Win32::Foundation::HLOCAL;
use windows::Win32::Security::Authorization::{ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1};
use windows::Win32::Security::{DACL_SECURITY_INFORMATION, PSECURITY_DESCRIPTOR, SetFileSecurityW};
use windows::core::{HSTRING, Owned};

use super::user;

/// Makes those folders of `path` that are not there yet, for the user alone.
pub fn private_folders(path: &Path) -> io::Result<()> {
    let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
    for folder in Vec::from_iter(missing).into_iter().rev() {
        match fs::create_dir(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => made.map(|()| restrict(folder))?,
        }
    }
    Ok(())
}

/// Makes a file that is not there yet, and its folders, for the user alone.
pub fn new_private_file(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), private_folders)?;
    File::create_new(path).inspect(|_| restrict(path))
}

/// Takes all rights from all but the user and the system. A disk that keeps no rights, such as a memory stick, refuses.
fn restrict(path: &Path) {
    let Ok(own) = user::own() else { return };
    // Nothing is inherited from above, and what a folder comes to hold inherits from it.
    let inherited = if path.is_dir() { "OICI" } else { "" };
    let rights = HSTRING::from(format!("D:P(A;{inherited};FA;;;{own})(A;{inherited};FA;;;{})", user::SYSTEM));
    let mut parsed = PSECURITY_DESCRIPTOR::default();
    // SAFETY: the descriptor is used only if the first call has made it, and before it is freed.
    unsafe {
        if ConvertStringSecurityDescriptorToSecurityDescriptorW(&rights, SDDL_REVISION_1, &raw mut parsed, None).is_ok()
        {
            let _allocation = Owned::new(HLOCAL(parsed.0));
            let _ = SetFileSecurityW(&HSTRING::from(path), DACL_SECURITY_INFORMATION, parsed);
        }
    }
}

/// Equal for one ordinary file, under whatever name it is reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64, u64);

impl Identity {
    /// `None` if there is none.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::of_stream(path.is_file().then(|| File::open(path))?.ok()?)
    }

    /// `None` for a pipe or a console.
    pub fn of_stream(stream: impl AsHandle) -> Option<Self> {
        let file = File::from(stream.as_handle().try_clone_to_owned().ok()?);
        let is_on_disk = winapi_util::file::typ(&file).ok()?.is_disk();
        let facts = is_on_disk.then(|| winapi_util::file::information(&file))?.ok()?;
        Some(Self(facts.volume_serial_number(), facts.file_index()))
    }
}
