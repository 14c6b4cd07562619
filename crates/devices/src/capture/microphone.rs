//! The user's side of a call on macOS and Windows, where a virtual microphone is a driver that the user installs.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rodio::cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use rodio::cpal::{self, ErrorKind};

use crate::capture::{Error, Feed, Format};

/// What the recording ends of such drivers are called. They carry booth's own voice.
const CABLES: [&str; 2] = ["blackhole", "cable output"];

/// There is nothing to make.
pub struct Cable;

impl Cable {
    /// A part of the name of the output that feeds it.
    pub const OUTPUT: &str = if cfg!(windows) { "CABLE Input" } else { "BlackHole" };
    pub const OUTLIVES_US: bool = false;
    /// What to do if that output is not there.
    pub const ADVICE: Option<&str> = Some(if cfg!(windows) {
        "install VB-Cable from https://vb-audio.com/Cable/"
    } else {
        "install BlackHole with `brew install blackhole-2ch`"
    });

    pub fn make() -> Result<Self, Error> {
        Ok(Self)
    }

    pub fn tend(&mut self) -> Result<bool, Error> {
        Ok(true)
    }

    pub fn clear_leftovers(_: &Path) -> Result<(), Error> {
        Ok(())
    }
}

/// A real microphone, which is being recorded.
pub struct Microphone {
    pub name: String,
    broken: Arc<AtomicBool>,
    _stream: cpal::Stream,
}

impl Microphone {
    pub fn open(wanted: Option<&str>, feed: &Feed) -> Result<Option<Self>, Error> {
        let Some((name, device)) = choose(wanted).map_err(failed)? else { return Ok(None) };
        let config = device.default_input_config().map_err(failed)?.config();
        let mut inlet = feed.inlet(Format { rate: config.sample_rate, channels: config.channels });
        let broken = Arc::new(AtomicBool::new(false));
        let flag = broken.clone();
        let on_error = move |error: cpal::Error| _ = flag.fetch_or(error.kind() != ErrorKind::Xrun, Ordering::Relaxed);
        let on_sound = move |samples: &[f32], _: &_| inlet.push(samples.iter().copied());
        let stream = device.build_input_stream(config, on_sound, on_error, None).map_err(failed)?;
        stream.play().map_err(failed)?;
        Ok(Some(Self { name, broken, _stream: stream }))
    }

    /// Whether it still runs.
    pub fn tend(&mut self, _: Option<&str>) -> Result<bool, Error> {
        Ok(!self.broken.load(Ordering::Relaxed))
    }
}

fn choose(wanted: Option<&str>) -> Result<Option<(String, cpal::Device)>, cpal::Error> {
    let host = cpal::default_host();
    let devices = host.default_input_device().into_iter().chain(host.input_devices()?);
    let mut named = devices.filter_map(|device| Some((device.description().ok()?.name().to_owned(), device)));
    Ok(named.find(|(name, _)| {
        let name = name.to_lowercase();
        !CABLES.iter().any(|cable| name.contains(cable))
            && wanted.is_none_or(|wanted| name.contains(&wanted.to_lowercase()))
    }))
}

fn failed(error: cpal::Error) -> Error {
    Error::of_system(format!("the microphone cannot be opened ({error}). Allow it in the system's privacy settings"))
}
