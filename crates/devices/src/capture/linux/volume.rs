//! The volume keys act on the default output, which is booth's sink. So that sink shows the speakers' volume, and what
//! is done to it is done to them. The capture stays at its full level.

use pulseaudio::protocol::{ChannelVolume, Command, SetDeviceMuteParams, SetDeviceVolumeParams, SinkInfo, Volume};

use super::connection::{Connection, Result};
use super::sink::{Sinks, wait_until};

/// 100%.
const FULL: u32 = 0x1_0000;
/// PipeWire keeps a level as a float, and gives it back a little different.
const ROUNDING: u32 = FULL / 1_000;
/// On PulseAudio, what a sink plays at zero or muted is lost to its monitor too.
const LOWEST_CAPTURED: u32 = FULL / 100;

#[derive(Clone, Copy)]
struct Setting {
    /// Of the loudest channel.
    level: u32,
    muted: bool,
}

impl Setting {
    fn of(sink: &SinkInfo) -> Self {
        Self { level: sink.cvolume.channels().iter().map(Volume::as_u32).max().unwrap_or(0), muted: sink.muted }
    }

    fn has_level_of(self, other: Self) -> bool {
        self.level.abs_diff(other.level) <= ROUNDING
    }

    /// The speakers' setting once the keys have taken our sink from `before` to `after`.
    fn pressed(self, before: Self, after: Self) -> Self {
        let level = if after.has_level_of(before) { self.level } else { after.level };
        // A desktop unmutes when the volume is raised, but not if our sink could not show it the muting.
        let is_raised = !after.has_level_of(before) && after.level > before.level && !before.muted;
        Self { level, muted: if after.muted == before.muted { self.muted && !is_raised } else { !self.muted } }
    }
}

#[derive(Default)]
pub struct VolumeKeys {
    /// What our sink was left at. A new sink's volume is the server's doing, and is not passed on.
    shown: Option<Setting>,
}

impl VolumeKeys {
    pub fn tend(&mut self, server: &mut Connection, sinks: &Sinks, ours: &SinkInfo) -> Result<()> {
        let (found, speakers) = (Setting::of(ours), sinks.speakers());
        let wanted = match (speakers.map(Setting::of), self.shown) {
            (Some(speakers), Some(shown)) => speakers.pressed(shown, found),
            (speakers, _) => speakers.unwrap_or(found),
        };
        let mut shown = wanted;
        if !sinks.on_pipewire {
            shown = Setting { level: wanted.level.max(LOWEST_CAPTURED), muted: false };
        }
        // Ours first, or a loopback would for a moment be raised twice.
        show(server, ours, shown)?;
        if !sinks.on_pipewire && self.shown.is_none_or(|before| !before.has_level_of(shown)) {
            make_up_for(server, ours, shown.level)?;
        }
        self.shown = Some(shown);
        speakers.map_or(Ok(()), |speakers| set(server, speakers, wanted))
    }
}

/// Waits for the change, as the old setting would next be taken for the user's wish.
fn show(server: &mut Connection, ours: &SinkInfo, setting: Setting) -> Result<()> {
    let old = Setting::of(ours);
    if setting.has_level_of(old) && setting.muted == old.muted {
        return Ok(());
    }
    set(server, ours, setting)?;
    // The user may have moved the level further by now.
    let has_moved = |now: Setting| now.has_level_of(setting) || !now.has_level_of(old);
    let has_changed = |now: Setting| has_moved(now) && (setting.muted == old.muted || now.muted == setting.muted);
    wait_until(server, |sinks| sinks.ours().map(Setting::of).is_none_or(has_changed))
}

/// Keeps the balance between the channels.
fn set(server: &mut Connection, sink: &SinkInfo, setting: Setting) -> Result<()> {
    let (old, device_index) = (Setting::of(sink), Some(sink.index));
    if !setting.has_level_of(old) {
        let share =
            |channel: &Volume| if old.level == 0 { 1.0 } else { f64::from(channel.as_u32()) / f64::from(old.level) };
        let volume = volume_of(sink.cvolume.channels().iter().map(|channel| share(channel) * f64::from(setting.level)));
        server.attempt(Command::SetSinkVolume(SetDeviceVolumeParams { device_index, device_name: None, volume }))?;
    }
    if setting.muted != old.muted {
        let mute = setting.muted;
        server.attempt(Command::SetSinkMute(SetDeviceMuteParams { device_index, device_name: None, mute }))?;
    }
    Ok(())
}

/// Raises our monitor by as much as `level` lowers the sink. The samples are floats, so that loses nothing.
fn make_up_for(server: &mut Connection, ours: &SinkInfo, level: u32) -> Result<()> {
    let (device_index, inverse) = (ours.monitor_source_index, f64::from(FULL).powi(2) / f64::from(level));
    let volume = volume_of(ours.cvolume.channels().iter().map(|_| inverse));
    server
        .attempt(Command::SetSourceVolume(SetDeviceVolumeParams { device_index, device_name: None, volume }))
        .map(drop)
}

fn volume_of(levels: impl Iterator<Item = f64>) -> ChannelVolume {
    let mut volume = ChannelVolume::empty();
    levels.for_each(|level| volume.push(Volume::from_u32_clamped(level.round() as u32)));
    volume
}
