//! The thread that moves the sound: from the capture to the session, and from the session to the playlist.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use booth_protocol::{Route, SoundAction, SoundEvent};
use tokio::sync::mpsc::Sender;

use crate::capture::{Drain, Piece};
use crate::convert::{self, Converter, Gaps};
use crate::playlist::SharedPlaylist;

const LOOK_EVERY: Duration = Duration::from_millis(20);

pub struct Pump {
    pub drain: Drain,
    pub playlist: SharedPlaylist,
    pub notices: Receiver<SoundEvent>,
    /// The core's playback gate bounds what can wait here.
    pub actions: Receiver<SoundAction>,
    /// While this is full the capture's ring fills, and counts what it loses.
    pub events: Sender<SoundEvent>,
    pub route: Route,
}

impl Pump {
    /// Runs until the sender of the actions is dropped.
    pub fn run(mut self) {
        let (mut converter, mut gaps, mut looked) = (None, Gaps::default(), Instant::now());
        loop {
            let was_muted = self.route == Route::Muted;
            match self.actions.recv_timeout(LOOK_EVERY) {
                Ok(action) => self.act(action),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let mut events = self.playlist.lock().take_reports();
            events.extend(self.notices.try_iter());
            let elapsed = std::mem::replace(&mut looked, Instant::now()).elapsed();
            match self.drain.take() {
                Some(mut piece) => {
                    // What waits when the muting ends was still said under it.
                    if was_muted || self.route == Route::Muted {
                        piece.samples.fill(0.0);
                    }
                    gaps = Gaps::default();
                    events.extend(self.convert(&mut converter, piece).into_iter().flatten());
                }
                None => events.extend(gaps.pad(elapsed)),
            }
            if events.into_iter().any(|event| self.events.blocking_send(event).is_err()) {
                return;
            }
        }
    }

    fn act(&mut self, action: SoundAction) {
        match action {
            SoundAction::Play { id, wav } => {
                let samples = booth_media::read_phrase(&wav, crate::playlist::RATE).ok();
                self.playlist.lock().add(id, samples);
            }
            SoundAction::Skip { id } => self.playlist.lock().skip(id),
            SoundAction::Interrupt => self.playlist.lock().interrupt(),
            SoundAction::Route(route) => {
                self.route = route;
                self.playlist.lock().replay = (route == Route::Direct).then_some(1.0);
            }
            SoundAction::Open | SoundAction::Close | SoundAction::PassOriginal(_) => {}
        }
    }

    fn convert(&self, converter: &mut Option<Converter>, piece: Piece) -> [Option<SoundEvent>; 2] {
        if converter.as_ref().is_none_or(|converter| converter.format != piece.format) {
            *converter = Converter::new(piece.format);
        }
        let lost = convert::loss(&piece, piece.lost_frames);
        let Some(converter) = converter else {
            return [convert::loss(&piece, piece.samples.len() as u64 / u64::from(piece.format.channels)), lost];
        };
        let replay = self.playlist.lock().replay.is_some();
        let (pcm, original) = converter.convert(piece.samples, replay);
        if let late @ 1.. = self.playlist.lock().add_original(&original) {
            tracing::debug!("{late} samples of the ducked original were dropped to keep it in time");
        }
        [(!pcm.is_empty()).then_some(SoundEvent::Audio(pcm)), lost]
    }
}
