//! A process tap, and the private device through which it is read.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::ptr::NonNull;

use objc2::AnyThread;
use objc2::rc::Retained;
use objc2_core_audio::{
    AudioHardwareCreateAggregateDevice, AudioHardwareCreateProcessTap, AudioHardwareDestroyAggregateDevice,
    AudioHardwareDestroyProcessTap, AudioObjectID, CATapDescription, CATapMuteBehavior,
    kAudioAggregateDeviceIsPrivateKey, kAudioAggregateDeviceNameKey, kAudioAggregateDeviceTapListKey,
    kAudioAggregateDeviceUIDKey, kAudioObjectUnknown, kAudioSubTapDriftCompensationKey, kAudioSubTapUIDKey,
    kAudioTapPropertyFormat,
};
use objc2_core_audio_types::{AudioStreamBasicDescription, kAudioFormatFlagIsFloat, kAudioFormatLinearPCM};
use objc2_core_foundation::{CFArray, CFDictionary, CFNumber, CFRetained, CFString, CFType};
use objc2_foundation::{NSArray, NSNumber, NSString};

use super::hardware::{check, property};
use crate::capture::{Error, Format};

const NAME: &str = "booth";

pub struct Tap {
    id: AudioObjectID,
    device: AudioObjectID,
}

impl Tap {
    /// A tap on every process but `us`. It does nothing until it is read.
    pub fn new(us: AudioObjectID, mutes: bool) -> Result<Self, Error> {
        let description = describe(us, mutes);
        let mut id = kAudioObjectUnknown;
        // SAFETY: the description is whole, and `id` outlives the call.
        check(unsafe { AudioHardwareCreateProcessTap(Some(&description), &raw mut id) }, "make a tap")?;
        let mut tap = Self { id, device: kAudioObjectUnknown };

        // SAFETY: every description has a UUID.
        let uid = unsafe { description.UUID() }.UUIDString().to_string();
        let composition = compose(&uid);
        let mut device = kAudioObjectUnknown;
        // SAFETY: each value has the type that its key calls for, and `device` outlives the call.
        let status = unsafe { AudioHardwareCreateAggregateDevice(composition.as_opaque(), NonNull::from(&mut device)) };
        check(status, "make a device for the tap")?;
        tap.device = device;
        Ok(tap)
    }

    pub fn device(&self) -> AudioObjectID {
        self.device
    }

    /// Usually 48 kHz stereo, but it follows the output.
    pub fn format(&self) -> Result<Format, Error> {
        let stream: AudioStreamBasicDescription =
            property(self.id, kAudioTapPropertyFormat, None, "read the tap's format")?;
        let is_f32 = stream.mFormatID == kAudioFormatLinearPCM
            && stream.mFormatFlags & kAudioFormatFlagIsFloat != 0
            && stream.mBitsPerChannel == 32;
        match (stream.mSampleRate.round() as u32, stream.mChannelsPerFrame) {
            (rate @ 8000..=768_000, channels @ 1..=2) if is_f32 => Ok(Format { rate, channels: channels as u16 }),
            _ => Err(Error::of_system(format!(
                "booth cannot read this output's sound, so choose another. It is {stream:?}"
            ))),
        }
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        if self.device != kAudioObjectUnknown {
            // SAFETY: the device is ours, and is destroyed once. If it has gone already, that is only a status.
            unsafe { AudioHardwareDestroyAggregateDevice(self.device) };
        }
        // SAFETY: so is the tap, and nothing holds it now.
        unsafe { AudioHardwareDestroyProcessTap(self.id) };
    }
}

fn describe(us: AudioObjectID, mutes: bool) -> Retained<CATapDescription> {
    let excluded = NSArray::from_retained_slice(&[NSNumber::new_u32(us)]);
    // Never `Muted`, which holds whether or not anyone is left to read the tap.
    let behaviour = if mutes { CATapMuteBehavior::MutedWhenTapped } else { CATapMuteBehavior::Unmuted };
    // SAFETY: `System::open` has checked that this macOS has the class. The array holds object ids, as it must, and no
    // other thread knows the new object.
    unsafe {
        let description =
            CATapDescription::initStereoGlobalTapButExcludeProcesses(CATapDescription::alloc(), &excluded);
        description.setName(&NSString::from_str(NAME));
        description.setPrivate(true);
        description.setMuteBehavior(behaviour);
        description
    }
}

/// The device holds the tap alone: with the output in it, a Bluetooth headset's change of profile can stall it. It has
/// no auto-start key, which would hold back the start until something plays.
fn compose(tap_uid: &str) -> CFRetained<CFDictionary<CFString, CFType>> {
    let yes = CFNumber::new_i32(1);
    let tap =
        dictionary([(kAudioSubTapUIDKey, &CFString::from_str(tap_uid)), (kAudioSubTapDriftCompensationKey, &yes)]);
    dictionary([
        (kAudioAggregateDeviceNameKey, &CFString::from_str(NAME)),
        (kAudioAggregateDeviceUIDKey, &CFString::from_str(&format!("{NAME}-{tap_uid}"))),
        (kAudioAggregateDeviceIsPrivateKey, &yes),
        (kAudioAggregateDeviceTapListKey, &CFArray::from_retained_objects(&[tap])),
    ])
}

fn dictionary<const N: usize>(entries: [(&CStr, &CFType); N]) -> CFRetained<CFDictionary<CFString, CFType>> {
    let keys = entries.map(|(key, _)| CFString::from_str(&key.to_string_lossy()));
    CFDictionary::from_slices(&keys.each_ref().map(|key| &**key), &entries.map(|(_, value)| value))
}
