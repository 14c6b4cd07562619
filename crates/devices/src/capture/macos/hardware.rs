//! What Core Audio says of the machine's output and of the programs that play.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use booth_protocol::Why;
use objc2_core_audio::{
    AudioObjectGetPropertyData, AudioObjectID, AudioObjectPropertyAddress, AudioObjectPropertySelector,
    AudioObjectSetPropertyData, kAudioDevicePropertyNominalSampleRate, kAudioHardwarePropertyDefaultOutputDevice,
    kAudioHardwarePropertyProcessObjectList, kAudioHardwarePropertyRunLoop,
    kAudioHardwarePropertyTranslatePIDToProcessObject, kAudioObjectPropertyElementMain,
    kAudioObjectPropertyScopeGlobal, kAudioObjectSystemObject, kAudioObjectUnknown,
    kAudioProcessPropertyIsRunningOutput,
};
use objc2_core_audio_types::AudioStreamBasicDescription;

use crate::capture::Error;

const SYSTEM: AudioObjectID = kAudioObjectSystemObject.cast_unsigned();
/// Core Audio knows some dozens on an ordinary Mac.
const MAX_PROCESSES: usize = 1024;

/// What a tap is built for. It does not survive a change in any of them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Surroundings {
    /// Core Audio's object for this process, which is not its pid. It changes when the sound server restarts.
    pub us: AudioObjectID,
    output: AudioObjectID,
    /// A Bluetooth headset changes this when its microphone is turned on.
    output_rate: Option<f64>,
}

impl Surroundings {
    pub fn read() -> Result<Self, Error> {
        let output = property(SYSTEM, kAudioHardwarePropertyDefaultOutputDevice, None, "find the output")?;
        if output == kAudioObjectUnknown {
            return Err(Error::new(
                Why::NoOutputDevice,
                "this Mac has no sound output. Choose one in System Settings > Sound",
            ));
        }
        let pid = Some(std::process::id());
        let us = property(SYSTEM, kAudioHardwarePropertyTranslatePIDToProcessObject, pid, "find booth's own sound")?;
        // That counts as success, and the tap would then fail with no more than `!obj`.
        if us == kAudioObjectUnknown {
            return Err(Error::new(
                Why::NoOutputDevice,
                "macOS can leave booth's voice out of the capture only once booth has an output open. \
                 Check --output-device, and System Settings > Sound",
            ));
        }
        let output_rate = property(output, kAudioDevicePropertyNominalSampleRate, None, "read the output's rate").ok();
        Ok(Self { us, output, output_rate })
    }

    /// Whether another program has its output running. If Core Audio will not list them, one may have.
    pub fn others_play(&self) -> bool {
        let is_playing = |&process: &AudioObjectID| {
            property(process, kAudioProcessPropertyIsRunningOutput, None, "see what plays").is_ok_and(|on: u32| on != 0)
        };
        // The list fills the start of the array, and the rest stays unknown.
        property(SYSTEM, kAudioHardwarePropertyProcessObjectList, None, "list the programs").map_or(
            true,
            |all: [AudioObjectID; MAX_PROCESSES]| {
                all.iter().filter(|&&process| process != kAudioObjectUnknown && process != self.us).any(is_playing)
            },
        )
    }
}

/// Has Core Audio learn of changes on a thread of its own. It may otherwise wait for the main thread's run loop, which
/// booth never runs, and go on naming an output that has gone.
pub fn follow_changes() {
    let address = address(kAudioHardwarePropertyRunLoop);
    let no_run_loop: *const c_void = ptr::null();
    let (size, data) = (size_of_val(&no_run_loop) as u32, NonNull::from(&no_run_loop).cast());
    // SAFETY: the property is one pointer, which may be null, and both arguments outlive the call.
    let _ = unsafe { AudioObjectSetPropertyData(SYSTEM, NonNull::from(&address), 0, ptr::null(), size, data) };
}

/// A type that Core Audio may write.
///
/// # Safety
/// Any bytes must make a valid value.
pub unsafe trait Plain {}
// SAFETY: a number.
unsafe impl Plain for u32 {}
// SAFETY: a number.
unsafe impl Plain for f64 {}
// SAFETY: a C struct of numbers.
unsafe impl Plain for AudioStreamBasicDescription {}
// SAFETY: an array has no bytes but those of its items.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

pub fn property<T: Plain>(
    object: AudioObjectID,
    selector: AudioObjectPropertySelector,
    qualifier: Option<u32>,
    purpose: &str,
) -> Result<T, Error> {
    let address = address(selector);
    let (qualifier_size, qualifier) = match &qualifier {
        Some(qualifier) => (size_of::<u32>() as u32, ptr::from_ref(qualifier).cast()),
        None => (0, ptr::null()),
    };
    // SAFETY: `T` is `Plain`.
    let mut value: T = unsafe { std::mem::zeroed() };
    let mut size = size_of::<T>() as u32;
    let (size, data) = (NonNull::from(&mut size), NonNull::from(&mut value).cast());
    // SAFETY: each pointer is to a local of the size that goes with it, and `value` can take any bytes.
    let status =
        unsafe { AudioObjectGetPropertyData(object, NonNull::from(&address), qualifier_size, qualifier, size, data) };
    check(status, purpose).map(|()| value)
}

fn address(selector: AudioObjectPropertySelector) -> AudioObjectPropertyAddress {
    AudioObjectPropertyAddress {
        mSelector: selector,
        mScope: kAudioObjectPropertyScopeGlobal,
        mElement: kAudioObjectPropertyElementMain,
    }
}

/// Most of Core Audio's statuses spell four letters, which is how its manual names them.
pub fn check(status: i32, purpose: &str) -> Result<(), Error> {
    let letters = status.to_be_bytes();
    let name = match status {
        0 => return Ok(()),
        _ if letters.iter().all(|letter| (b' '..=b'~').contains(letter)) => format!("'{}'", letters.escape_ascii()),
        _ => status.to_string(),
    };
    Err(Error::of_system(format!(
        "Core Audio could not {purpose} (error {name}). If that lasts, restart it with: sudo killall coreaudiod"
    )))
}
