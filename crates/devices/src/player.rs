//! Keeps the right output open, with the playlist playing on it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use booth_protocol::Why;
use rodio::cpal::{self, ErrorKind};
use rodio::{DeviceSinkBuilder, MixerDeviceSink};

use crate::outputs::{Device, Devices};
use crate::playlist::SharedPlaylist;
use crate::{Error, Options};

/// How often the list of outputs is read, and a missing one is tried again.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// An output that takes no sound for this many looks has hung. Waking a Bluetooth one can take two seconds.
const HUNG_AFTER_LOOKS: u32 = 4;
const CLOSE_PATIENCE: Duration = Duration::from_millis(300);

pub struct Player<'a> {
    options: &'a Options,
    devices: &'a mut Devices,
    playlist: SharedPlaylist,
    output: Result<Output, Error>,
    speakers: Option<String>,
    next_look: Instant,
}

impl<'a> Player<'a> {
    pub fn new(options: &'a Options, devices: &'a mut Devices, playlist: SharedPlaylist) -> Self {
        Self { options, devices, playlist, output: Err(Error::default()), speakers: None, next_look: Instant::now() }
    }

    /// Gives the output's name, or why there is none. `speakers` is as in [`crate::capture::Status`].
    pub fn tend(&mut self, speakers: Option<&str>) -> Result<&str, &Error> {
        let is_broken = self.output.as_ref().is_ok_and(|output| output.broken.load(Ordering::Relaxed));
        if is_broken || self.speakers.as_deref() != speakers {
            (self.output, self.next_look) = (Err(Error::default()), Instant::now());
            self.speakers = speakers.map(str::to_owned);
        }
        if Instant::now() >= self.next_look {
            self.output = self.look();
            self.playlist.lock().set_has_output(self.output.is_ok());
            self.next_look = Instant::now() + LOOK_EVERY;
        }
        self.output.as_ref().map(|output| output.device.name.as_str())
    }

    fn look(&mut self) -> Result<Output, Error> {
        let open = std::mem::replace(&mut self.output, Err(Error::default())).ok();
        let device = self.devices.choose(self.options, self.speakers.as_deref())?;
        let Some(mut output) = open.filter(|output| output.device.id == device.id) else {
            return Output::open(device, &self.playlist);
        };
        let taken = self.playlist.lock().taken;
        output.idle_looks =
            if std::mem::replace(&mut output.taken, taken) == taken { output.idle_looks + 1 } else { 0 };
        if output.idle_looks >= HUNG_AFTER_LOOKS {
            return Err(Error::new(
                Why::OutputUnusable { device: device.name.clone() },
                format!("{} takes no sound. Choose another with --output-device", device.name),
            ));
        }
        Ok(output)
    }
}

struct Output {
    device: Device,
    broken: Arc<AtomicBool>,
    taken: u64,
    idle_looks: u32,
    sink: Option<MixerDeviceSink>,
}

impl Output {
    fn open(device: Device, playlist: &SharedPlaylist) -> Result<Self, Error> {
        let broken = Arc::new(AtomicBool::new(false));
        let flag = broken.clone();
        let on_error = move |error: cpal::Error| {
            // After these the sound goes on by itself.
            if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
                flag.store(true, Ordering::Relaxed);
            }
        };
        let builder = DeviceSinkBuilder::from_device(device.handle.clone());
        let opened = builder.and_then(|builder| builder.with_error_callback(on_error).open_sink_or_fallback());
        let mut sink = opened.map_err(|error| {
            let cause = std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
            Error::new(
                Why::OutputUnusable { device: device.name.clone() },
                format!("{} cannot be opened ({cause}). Choose another with --output-device", device.name),
            )
        })?;
        sink.log_on_drop(false);
        sink.mixer().add(playlist.source());
        tracing::debug!("the voice plays on {}", device.name);
        Ok(Self { device, broken, taken: 0, idle_looks: 0, sink: Some(sink) })
    }
}

impl Drop for Output {
    /// On another thread, as cpal never finishes closing a stream that PulseAudio has killed.
    fn drop(&mut self) {
        let (sink, (closing, closed)) = (self.sink.take(), mpsc::channel::<()>());
        std::thread::spawn(move || drop((sink, closing)));
        let _ = closed.recv_timeout(CLOSE_PATIENCE);
    }
}
