//! The computer's sound as a session's source, and the speakers for its voice.
//!
//! While it is open, two threads run. The `keeper` keeps the capture and the output open, and may block on the system.
//! The `pump` moves the sound. Neither holds up the session, and the audio threads only copy.

mod call;
pub mod capture;
mod capturer;
mod check;
mod convert;
mod guard;
mod keeper;
mod outputs;
mod player;
mod playlist;
mod program;
mod pump;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use booth_protocol::{Condition, Route, SoundAction, SoundEvent};
pub use call::{Mouthpiece, VIRTUAL_MICROPHONE, check_call};
pub use check::{Findings, check};
pub use guard::keep_guard;
use keeper::Keeper;
pub use outputs::{Device, Devices};
use playlist::SharedPlaylist;
use pump::Pump;
use tokio::sync::mpsc::Sender;

use crate::capture::{Capture, System};
pub use crate::capture::{Error, Original};

/// A sound system that has hung does not keep booth from ending. The guard then restores the sound.
const FINISH_PATIENCE: Duration = Duration::from_secs(5);

/// How to capture and where to play.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// What the user hears of the original.
    pub original: Original,
    /// A program and its arguments, whose output takes the place of the system's capture.
    pub capture_cmd: Option<Vec<OsString>>,
    /// The id of the voice's output, or a part of its name.
    pub output_device: Option<String>,
    /// For the user's own side of a call, in place of the three above.
    pub mouthpiece: Option<Mouthpiece>,
    /// Where changes to the user's sound are noted, so that they can be undone after a kill.
    pub state_folder: PathBuf,
    /// A program and its arguments that call [`keep_guard`] on a folder given after them.
    pub guard_cmd: Vec<OsString>,
}

/// Undoes what dead booths have left behind, and nothing of a running one's.
pub fn clear_leftovers(options: &Options) {
    if let Err(error) = System::clear_leftovers(&options.state_folder) {
        tracing::warn!("cannot check that an earlier booth gave the sound back: {error}");
    }
}

/// The capture and the player. Dropping it is as [`Self::finish`], so a panic restores the sound too.
pub struct SystemSound {
    options: Options,
    events: Sender<SoundEvent>,
    /// A keeper holds this while it runs, so each waits until the one before has restored the sound.
    devices: Arc<Mutex<Devices>>,
    /// To the pump and the keeper, which end when these are dropped.
    open: Option<(mpsc::Sender<SoundAction>, mpsc::Sender<bool>)>,
    /// Each keeper holds a clone of the sender until it has ended.
    keepers: (Option<mpsc::Sender<()>>, mpsc::Receiver<()>),
}

impl SystemSound {
    /// Touches nothing until [`SoundAction::Open`].
    pub fn new(options: Options, events: Sender<SoundEvent>) -> Self {
        let (running, ended) = mpsc::channel();
        Self { options, events, devices: Arc::default(), open: None, keepers: (Some(running), ended) }
    }

    /// Never blocks.
    pub fn act(&mut self, action: SoundAction) {
        match (action, &self.open) {
            (SoundAction::Open, _) => self.open(),
            (SoundAction::Close, _) => self.open = None,
            (SoundAction::PassOriginal(passes), Some((_, keeper))) => drop(keeper.send(passes)),
            (action, Some((pump, _))) => drop(pump.send(action)),
            (_, None) => {}
        }
    }

    /// Blocks until the user's sound is restored.
    pub fn finish(self) {}

    fn open(&mut self) {
        let (feed, drain) = capture::feed();
        let playlist = SharedPlaylist::default();
        let ((to_pump, actions), (to_keeper, passing), (tell, notices)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        self.open = Some((to_pump, to_keeper));

        let pump = Pump {
            drain,
            playlist: playlist.clone(),
            notices,
            actions,
            events: self.events.clone(),
            route: Route::default(),
        };
        thread::spawn(|| pump.run());
        let keeper = Keeper { feed, playlist, notices: tell.clone(), passing };
        let (options, devices, running) = (self.options.clone(), self.devices.clone(), self.keepers.0.clone());
        thread::spawn(move || {
            let mut devices = devices.lock().unwrap_or_else(PoisonError::into_inner);
            let keep = || match &options.mouthpiece {
                Some(mouthpiece) => keeper.run_call(&options, mouthpiece, &mut devices),
                None => keeper.run(&options, &mut devices),
            };
            if catch_unwind(AssertUnwindSafe(keep)).is_err() {
                let Error(cause) =
                    Error::of_system("the capture has crashed, and your sound is back. Stop and start again");
                let _ = tell.send(SoundEvent::Notice(Condition::CaptureFailed { cause }.into()));
            }
            drop(running);
        });
    }
}

impl Drop for SystemSound {
    fn drop(&mut self) {
        (self.open, self.keepers.0) = (None, None);
        let _ = self.keepers.1.recv_timeout(FINISH_PATIENCE);
    }
}
