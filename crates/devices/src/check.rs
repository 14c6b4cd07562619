//! Tries the capture and the player for a moment, for `booth doctor`.

use std::thread::sleep;
use std::time::{Duration, Instant};

use booth_protocol::Why;

use crate::capture::TEND_EVERY;
use crate::capturer::Capturer;
use crate::outputs::Devices;
use crate::player::Player;
use crate::playlist::SharedPlaylist;
use crate::{Error, Options, Original};

/// It listens at least the first, and waits for sound and for the output at most the second.
const AT_LEAST: Duration = Duration::from_millis(600);
const AT_MOST: Duration = Duration::from_secs(3);

/// What [`check`] found.
pub struct Findings {
    /// Whether the capture held any sound. A refused permission on macOS looks the same as nothing playing.
    pub capture: Result<bool, Error>,
    /// The name of the output that took the player's sound.
    pub playback: Result<String, Error>,
}

/// It plays only silence, and leaves the original as it is.
pub fn check(options: &Options) -> Findings {
    let options = Options { original: Original::Keep, ..options.clone() };
    let (mut devices, playlist) = (Devices::default(), SharedPlaylist::default());
    let (feed, mut drain) = crate::capture::feed();
    let mut player = Player::new(&options, &mut devices, playlist.clone());
    let mut capturer = Capturer::new(&options, feed);
    if Capturer::PLAYBACK_FIRST {
        let _ = player.tend(None);
    }
    let (start, mut heard) = (Instant::now(), false);
    loop {
        let speakers = capturer.tend().speakers;
        let output = player.tend(speakers.as_deref());
        sleep(TEND_EVERY);
        heard |= drain.take().is_some_and(|piece| piece.samples.iter().any(|&sample| sample != 0.0));
        let plays = playlist.lock().taken > 0;
        let is_settled = (heard || capturer.fault.is_some()) && (plays || output.is_err());
        if start.elapsed() >= if is_settled { AT_LEAST } else { AT_MOST } {
            let playback = match output {
                Ok(name) if plays => Ok(name.to_owned()),
                Ok(name) => Err(Error::new(
                    Why::OutputUnusable { device: name.into() },
                    format!("{name} takes no sound. Choose another with --output-device"),
                )),
                Err(why) => Err(why.clone()),
            };
            let fault = capturer.fault.take().filter(|_| !heard);
            return Findings { capture: fault.map_or(Ok(heard), Err), playback };
        }
    }
}
