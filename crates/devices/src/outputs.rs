//! The outputs that there are, and which of them the voice should use.

use booth_protocol::Why;
use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, Host};

use crate::capture::{CALL_OUTPUT, CAPTURED_OUTPUT};
use crate::{Error, Options};

/// An output that the voice can use.
pub struct Device {
    /// Stays the same from one run to the next.
    pub id: String,
    /// As the system shows it.
    pub name: String,
    /// Whether the system sends sound here unless told otherwise.
    pub is_default: bool,
    pub(crate) handle: cpal::Device,
}

impl Device {
    /// Whether `--output-device` with this value may mean it: its id, or a part of its name.
    pub fn answers_to(&self, wanted: &str) -> bool {
        self.id == wanted || self.name.to_lowercase().contains(&wanted.to_lowercase())
    }
}

/// The system's list of outputs. One is kept for good, as cpal never closes an idle connection to PulseAudio.
#[derive(Default)]
pub struct Devices {
    host: Option<Host>,
}

impl Devices {
    /// The outputs at this moment.
    pub fn list(&mut self, options: &Options) -> Result<Vec<Device>, Error> {
        // A host whose server has gone stays broken, so a failure calls for a new one.
        if let Some(Ok(devices)) = self.host.as_ref().map(outputs) {
            return Ok(devices);
        }
        self.host = None;
        let listed = outputs(self.host.insert(host(options)?));
        listed.map_err(|error| Error::of_system(format!("the system does not list its outputs ({error})")))
    }

    /// The one that the user has named, or else the `speakers` behind the capture, or else the default.
    pub(crate) fn choose(&mut self, options: &Options, speakers: Option<&str>) -> Result<Device, Error> {
        let mut devices = self.list(options)?;
        let (chosen, missing) = match &options.output_device {
            Some(wanted) => {
                devices.sort_by_key(|device| (device.id != *wanted, device.name != *wanted));
                let missing = format!("no output is called {wanted:?}. Plug it in, or see `booth devices`");
                (
                    devices.into_iter().find(|device| device.answers_to(wanted)),
                    Error::new(Why::OutputUnusable { device: wanted.clone() }, missing),
                )
            }
            None if devices.is_empty() => {
                (None, Error::new(Why::NoOutputDevice, "this computer has no sound output. Plug one in"))
            }
            None => (
                devices.into_iter().find(|device| speakers.map_or(device.is_default, |id| device.id == id)),
                Error::new(
                    Why::NoOutputDevice,
                    "the default output cannot be used. Choose another with --output-device",
                ),
            ),
        };
        chosen.ok_or(missing)
    }
}

fn outputs(host: &Host) -> Result<Vec<Device>, cpal::Error> {
    let id_of = |device: &cpal::Device| Some(device.id().ok()?.id().to_owned());
    let default = host.default_output_device().as_ref().and_then(id_of);
    let describe = |handle: cpal::Device| {
        let id = id_of(&handle).filter(|id| id != CAPTURED_OUTPUT)?;
        let name = handle.description().map_or_else(|_| id.clone(), |description| description.name().to_owned());
        // The other end of a call must not get what is meant for the user.
        Some(Device { is_default: default.as_ref() == Some(&id) && id != CALL_OUTPUT, id, name, handle })
    };
    Ok(host.output_devices()?.filter_map(describe).collect())
}

#[cfg(target_os = "linux")]
fn host(options: &Options) -> Result<Host, Error> {
    let cookie = crate::capture::cookie::provide();
    // ALSA would take the sound card from a server that is restarting. Only another capture can do without one.
    if options.capture_cmd.is_some() {
        return Ok(cpal::default_host());
    }
    cookie?;
    let is_refusal = |error: &cpal::Error| error.kind() == cpal::ErrorKind::PermissionDenied;
    crate::capture::cookie::knock(|| cpal::host_from_id(cpal::HostId::PulseAudio), is_refusal).map_err(|error| {
        match error.kind() {
            cpal::ErrorKind::PermissionDenied => Error::new(
                Why::SoundServerLocked,
                "the sound server does not let this user in. Set PULSE_COOKIE to a copy of its cookie",
            ),
            _ => Error::new(Why::NoSoundServer, "no sound server answers. Start PulseAudio or pipewire-pulse"),
        }
    })
}

#[cfg(not(target_os = "linux"))]
fn host(_: &Options) -> Result<Host, Error> {
    Ok(cpal::default_host())
}
