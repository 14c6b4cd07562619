//! The thread that talks to the system. Its calls may block, so no sound goes through it.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use booth_protocol::SoundEvent;

use crate::Options;
use crate::capture::{Feed, Status, TEND_EVERY};
use crate::capturer::Capturer;
use crate::outputs::Devices;
use crate::player::Player;
use crate::playlist::SharedPlaylist;

/// A phrase is reported as ended when the output has taken it, which is this long before it has been heard.
const OUTPUT_DELAY: Duration = Duration::from_millis(150);

/// Its ties to the [`crate::pump`].
pub struct Keeper {
    pub feed: Feed,
    pub playlist: SharedPlaylist,
    /// Only changes are sent.
    pub notices: Sender<SoundEvent>,
    /// Nothing is sent on it: the other end is dropped.
    pub stop: Receiver<()>,
}

impl Keeper {
    /// Keeps the capture and the player open until the stop. However it ends, the user has their sound back.
    pub fn run(self, options: &Options, devices: &mut Devices) {
        let mut player = Player::new(options, devices, self.playlist.clone());
        let mut capturer = Capturer::new(options, self.feed);
        let mut told = HashMap::new();
        let mut tell = |code, message: Option<String>| {
            if told.insert(code, message.clone()).flatten() != message {
                let _ = self.notices.send(SoundEvent::Notice { code, message });
            }
        };
        let mut wait = Duration::ZERO;
        while self.stop.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            if Capturer::PLAYBACK_FIRST {
                // Its fault is reported below.
                let _ = player.tend(None);
            }
            let Status { speakers, replay, ducked_instead } = capturer.tend();
            self.playlist.lock().replay = replay;
            // Told before the player is tended, as cpal waits for as long as a sound server hangs.
            tell(
                "capture_failed",
                capturer.fault.as_ref().map(|why| format!("booth cannot hear the computer: {why}.")),
            );
            tell("original_ducked", ducked_instead.map(|why| format!("{why}.")));
            let unheard = player.tend(speakers.as_deref()).err();
            tell("no_output", unheard.map(|why| format!("The captions go on without the voice: {why}.")));
            wait = TEND_EVERY;
        }
        drop(capturer);
        if self.playlist.lock().taken > 0 {
            std::thread::sleep(OUTPUT_DELAY);
        }
    }
}
