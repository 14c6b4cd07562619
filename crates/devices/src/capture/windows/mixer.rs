//! The volume mixer's sliders. The output's own volume is left alone, as it would lower our voice too.

#![allow(unsafe_code)]

use std::ptr;

use wasapi::{Device, DeviceEnumerator, Direction};
use windows::Win32::Media::Audio::{
    IAudioSessionControl2, IAudioSessionEnumerator, IAudioSessionManager2, ISimpleAudioVolume,
};
use windows::Win32::System::Com::{CLSCTX_ALL, CoTaskMemFree};
use windows::core::{Interface, PWSTR};

use super::ducking::Player;
use crate::capture::Error;

/// Opens COM for the rest of this thread's life. Playback opens it only once a thread, so closing it would break that.
pub fn open_com() {
    // Playback may have opened it in the other mode, which serves as well. Any other failure shows at first use.
    let _ = wasapi::initialize_mta();
}

/// One program's sound on one output.
pub struct Session {
    program: String,
    instance: String,
    volume: ISimpleAudioVolume,
}

/// Every other program's sessions on every output, as the capture hears them all. What goes meanwhile is passed over.
pub fn sessions() -> Result<Vec<Session>, Error> {
    let failed = |error| {
        Error::of_system(format!("cannot list the outputs: {error}. Check that the Windows Audio service runs"))
    };
    let outputs = DeviceEnumerator::new().and_then(|all| all.get_device_collection(&Direction::Render));
    let outputs = outputs.map_err(failed)?;
    let outputs = (0..outputs.get_nbr_devices().map_err(failed)?).filter_map(|i| outputs.get_device_at_index(i).ok());
    Ok(outputs.filter_map(|output| sessions_on(&output).ok()).flatten().collect())
}

fn sessions_on(output: &Device) -> windows::core::Result<Vec<Session>> {
    // SAFETY: the device is live, and this interface takes no parameters.
    let manager: IAudioSessionManager2 = unsafe { output.as_immdevice().Activate(CLSCTX_ALL, None) }?;
    // SAFETY: a call with no arguments on a live interface.
    let list = unsafe { manager.GetSessionEnumerator() }?;
    // SAFETY: the same.
    let count = unsafe { list.GetCount() }?;
    Ok((0..count).filter_map(|index| session_at(&list, index)).collect())
}

fn session_at(list: &IAudioSessionEnumerator, index: i32) -> Option<Session> {
    // SAFETY: the list is live, and checks the index.
    let control: IAudioSessionControl2 = unsafe { list.GetSession(index) }.ok()?.cast().ok()?;
    // SAFETY: a call with no arguments on a live interface.
    if unsafe { control.GetProcessId() }.ok()? == std::process::id() {
        return None;
    }
    // SAFETY: the same, and the string that it gives is ours to free.
    let program = unsafe { take_string(control.GetSessionIdentifier().ok()?) }?;
    // SAFETY: the same.
    let instance = unsafe { take_string(control.GetSessionInstanceIdentifier().ok()?) }?;
    Some(Session { program, instance, volume: control.cast().ok()? })
}

/// # Safety
/// `text` is null, or a string that COM allocated and that nothing else will use.
unsafe fn take_string(text: PWSTR) -> Option<String> {
    // SAFETY: such a string ends in a zero.
    let copy = (!text.is_null()).then(|| String::from_utf16_lossy(unsafe { text.as_wide() }));
    // SAFETY: it is ours, and freeing null does nothing.
    unsafe { CoTaskMemFree(Some(text.as_ptr().cast())) };
    copy
}

impl Player for Session {
    fn program(&self) -> &str {
        &self.program
    }

    fn instance(&self) -> &str {
        &self.instance
    }

    fn volume(&self) -> Option<f32> {
        // SAFETY: a call with no arguments on a live interface.
        unsafe { self.volume.GetMasterVolume() }.ok()
    }

    fn set_volume(&self, volume: f32) -> bool {
        // SAFETY: the interface is live and checks the range, and the event's context may be null.
        unsafe { self.volume.SetMasterVolume(volume, ptr::null()) }.is_ok()
    }
}
