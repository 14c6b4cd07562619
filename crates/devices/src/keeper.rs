//! The thread that talks to the system. Its calls may block, so no sound goes through it.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use booth_protocol::{Condition, Notice, SoundEvent};

use crate::call::{Line, Mouthpiece};
use crate::capture::{Feed, Status, TEND_EVERY};
use crate::capturer::Capturer;
use crate::outputs::Devices;
use crate::player::Player;
use crate::playlist::SharedPlaylist;
use crate::{Error, Options, Original};

/// A phrase is reported as ended when the output has taken it, which is this long before it has been heard.
const OUTPUT_DELAY: Duration = Duration::from_millis(150);

/// Its ties to the [`crate::pump`].
pub struct Keeper {
    pub feed: Feed,
    pub playlist: SharedPlaylist,
    /// Only changes are sent.
    pub notices: Sender<SoundEvent>,
    /// Whether the original is to be heard in full. To stop the keeper, the other end is dropped.
    pub passing: Receiver<bool>,
}

impl Keeper {
    /// Keeps the capture and the player open until the stop. However it ends, the user has their sound back.
    pub fn run(self, options: &Options, devices: &mut Devices) {
        let mut player = Player::new(options, devices, self.playlist.clone());
        let mut capturer = Capturer::new(options, self.feed.clone());
        let teller = || Teller { notices: &self.notices, told: None };
        let (mut capture_fault, mut ducking, mut output_fault) = (teller(), teller(), teller());
        let mut wait = Duration::ZERO;
        loop {
            match self.passing.recv_timeout(wait) {
                Ok(passes) => capturer.original = if passes { Original::Keep } else { options.original },
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if Capturer::PLAYBACK_FIRST {
                // Its fault is reported below.
                let _ = player.tend(None);
            }
            let Status { speakers, replay, ducked_instead } = capturer.tend();
            self.playlist.lock().replay = replay;
            // Told before the player is tended, as cpal waits for as long as a sound server hangs.
            capture_fault.set(capturer.fault.as_ref().map(|why| Condition::CaptureFailed { cause: why.0.clone() }));
            ducking.set(ducked_instead.then_some(Condition::OriginalDucked));
            let unheard = player.tend(speakers.as_deref()).err();
            output_fault.set(unheard.map(|why| Condition::NoOutput { cause: why.0.clone() }));
            wait = TEND_EVERY;
        }
        drop(capturer);
        self.let_output_end();
    }

    /// Likewise for the user's side of a call. Their own voice goes out only when they say so, and never as a fallback.
    pub fn run_call(self, options: &Options, mouthpiece: &Mouthpiece, devices: &mut Devices) {
        let options = mouthpiece.as_output(options);
        let mut line = Line::new(&options, mouthpiece, self.feed.clone());
        let mut player = Player::new(&options, devices, self.playlist.clone());
        let [mut capture_fault, mut output_fault] = [(); 2].map(|()| Teller { notices: &self.notices, told: None });
        loop {
            output_fault.set(line.tend_output(&mut player).err().map(|Error(cause)| Condition::NoOutput { cause }));
            capture_fault.set(line.tend_microphone().err().map(|Error(cause)| Condition::CaptureFailed { cause }));
            if self.passing.recv_timeout(TEND_EVERY) == Err(RecvTimeoutError::Disconnected) {
                return self.let_output_end();
            }
        }
    }

    fn let_output_end(&self) {
        if self.playlist.lock().taken > 0 {
            std::thread::sleep(OUTPUT_DELAY);
        }
    }
}

/// Tells of each change in one condition.
struct Teller<'a> {
    notices: &'a Sender<SoundEvent>,
    told: Option<Condition>,
}

impl Teller<'_> {
    fn set(&mut self, holding: Option<Condition>) {
        let before = std::mem::replace(&mut self.told, holding.clone());
        if before != holding
            && let Some(condition) = holding.or(before)
        {
            let _ = self.notices.send(SoundEvent::Notice(Notice::from(condition).active(self.told.is_some())));
        }
    }
}
