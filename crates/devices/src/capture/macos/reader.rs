//! Reads a tap on Core Audio's own thread, which must never wait or allocate.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use objc2_core_audio::{
    AudioDeviceCreateIOProcID, AudioDeviceDestroyIOProcID, AudioDeviceIOProcID, AudioDeviceStart, AudioDeviceStop,
    AudioObjectID,
};
use objc2_core_audio_types::{AudioBuffer, AudioBufferList, AudioTimeStamp};

use super::hardware::check;
use super::tap::Tap;
use crate::capture::{Error, Feed, Format, Inlet};

/// Drop it before its tap.
pub struct Reader {
    device: AudioObjectID,
    callback: AudioDeviceIOProcID,
    /// The audio thread's own, for as long as the callback exists.
    client: NonNull<Client>,
    signs: Arc<Signs>,
    pub format: Format,
}

struct Client {
    inlet: Inlet,
    channels: u32,
    signs: Arc<Signs>,
}

#[derive(Default)]
struct Signs {
    sound: AtomicBool,
    misshapen: AtomicBool,
}

impl Reader {
    pub fn start(tap: &Tap, feed: &Feed) -> Result<Self, Error> {
        let (device, format, signs) = (tap.device(), tap.format()?, Arc::<Signs>::default());
        let client = Client { inlet: feed.inlet(format), channels: format.channels.into(), signs: signs.clone() };
        let client = NonNull::from(Box::leak(Box::new(client)));
        let mut reader = Self { device, callback: None, client, signs, format };
        let callback = NonNull::from(&mut reader.callback);
        // SAFETY: `on_input` takes a `Client`, and `drop` frees this one only once the callback is destroyed.
        let status = unsafe { AudioDeviceCreateIOProcID(device, Some(on_input), client.as_ptr().cast(), callback) };
        check(status, "connect to the tap")?;
        // SAFETY: the callback has just been made for this device.
        check(unsafe { AudioDeviceStart(device, reader.callback) }, "start the tap")?;
        Ok(reader)
    }

    /// Whether a sample that is not zero has come since the last call.
    pub fn take_sound(&self) -> Result<bool, Error> {
        if self.signs.misshapen.load(Ordering::Relaxed) {
            return Err(Error::of_system(
                "the tap gives other channels than it said. If that lasts, choose another output",
            ));
        }
        Ok(self.signs.sound.swap(false, Ordering::Relaxed))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if self.callback.is_some() {
            // SAFETY: the callback is this device's. Stopping one that never started is only a status.
            unsafe { AudioDeviceStop(self.device, self.callback) };
            // SAFETY: as above, and it is destroyed once.
            if unsafe { AudioDeviceDestroyIOProcID(self.device, self.callback) } != 0 {
                // It may yet be called, so its client has to stay.
                return;
            }
        }
        // SAFETY: this is the box that `start` leaked, and no callback is left to use it.
        drop(unsafe { Box::from_raw(self.client.as_ptr()) });
    }
}

/// # Safety
/// Only Core Audio calls this, with the pointer that [`Reader::start`] gave it.
unsafe extern "C-unwind" fn on_input(
    _device: AudioObjectID,
    _now: NonNull<AudioTimeStamp>,
    input: NonNull<AudioBufferList>,
    _input_time: NonNull<AudioTimeStamp>,
    _output: NonNull<AudioBufferList>,
    _output_time: NonNull<AudioTimeStamp>,
    client: *mut c_void,
) -> i32 {
    // SAFETY: the client lives as long as the callback, whose calls never overlap.
    let client = unsafe { &mut *client.cast::<Client>() };
    let list = input.as_ptr();
    // SAFETY: the list ends in as many buffers as it says. Its type has room for one, so no reference to it is made.
    let buffers: &[AudioBuffer] =
        unsafe { slice::from_raw_parts((&raw const (*list).mBuffers).cast(), (*list).mNumberBuffers as usize) };
    let samples = |buffer: &AudioBuffer| match NonNull::new(buffer.mData.cast::<f32>()) {
        // SAFETY: `Tap::format` has checked that the data are `f32`, and they stay until this call returns.
        Some(data) => unsafe { slice::from_raw_parts(data.as_ptr(), buffer.mDataByteSize as usize / size_of::<f32>()) },
        None => &[],
    };
    let has_our_channels = buffers.iter().map(|buffer| buffer.mNumberChannels).sum::<u32>() == client.channels;
    match buffers {
        [] => {}
        [interleaved] if has_our_channels => client.inlet.push(samples(interleaved).iter().copied()),
        [left, right] if has_our_channels => {
            let sides = [samples(left), samples(right)];
            client.inlet.push((0..2 * sides[0].len().min(sides[1].len())).map(|i| sides[i % 2][i / 2]));
        }
        _ => client.signs.misshapen.store(true, Ordering::Relaxed),
    }
    if buffers.iter().flat_map(samples).any(|&sample| sample != 0.0) {
        client.signs.sound.store(true, Ordering::Relaxed);
    }
    0
}
