//! Notices an input that gives silence, nothing at all, or more than anyone could be saying.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::{Samples, Time, rms};

const FULL_SCALE: f64 = 32_768.0;
/// -80 dBFS. Any real microphone in any real room is above it.
const SILENT_RMS: f64 = FULL_SCALE * 1e-4;
const SILENT_FOR: Samples = Samples::from_ms(5_000);
const STALLED_AFTER: Duration = Duration::from_secs(3);
/// Levels come each second. One older than this says nothing about the audio.
const LEVEL_LASTS: Duration = Duration::from_secs(3);
/// A level this many times the least of the recent ones (10 dB) is more than the room's noise.
const ABOVE_ROOM: f64 = 3.0;
const RECENT_LEVELS: usize = 30;
/// 100 ms, so that a long frame is judged as its parts would be.
const WINDOW: usize = 1_600;
/// Audio this far ahead of the clock is not live.
const FLOOD_LEAD: Duration = Duration::from_secs(2);
/// The lead is capped, and the clock runs a little fast, so that one burst is soon forgotten.
const LONGEST_LEAD: Duration = Duration::from_secs(4);
const CLOCK_SPEED: f64 = 1.1;
/// Longer than the notice of a drop, which so keeps its cause to the end.
const FLOOD_LASTS: Duration = Duration::from_secs(6);

#[derive(Debug)]
pub(crate) struct InputWatch {
    last_audio: Time,
    /// How far ahead of the clock the audio was then.
    lead: Duration,
    flooded_until: Time,
    silence: Samples,
    has_sounded: bool,
    level: Option<(Time, f64)>,
    recent_levels: VecDeque<f64>,
}

impl InputWatch {
    pub fn new(now: Time) -> Self {
        Self {
            last_audio: now,
            lead: Duration::ZERO,
            flooded_until: now,
            silence: Samples::ZERO,
            has_sounded: false,
            level: None,
            recent_levels: VecDeque::new(),
        }
    }

    pub fn handle_audio(&mut self, now: Time, pcm: &[i16]) {
        for window in pcm.chunks(WINDOW) {
            let heard = rms(window);
            let silent = heard == 0.0 || self.level(now).unwrap_or(heard) < SILENT_RMS;
            self.silence = if silent { self.silence + Samples::of(window) } else { Samples::ZERO };
            self.has_sounded |= !silent;
            self.note_arrival(now, Samples::of(window));
        }
    }

    fn note_arrival(&mut self, now: Time, length: Samples) {
        let left = self.lead.saturating_sub((now - self.last_audio).mul_f64(CLOCK_SPEED));
        self.lead = (left + Duration::from_millis(length.ms())).min(LONGEST_LEAD);
        self.last_audio = now;
        if self.lead > FLOOD_LEAD {
            self.flooded_until = now + FLOOD_LASTS;
        }
    }

    /// Whether audio has lately come faster than real time. A client that reports levels has a microphone, and is
    /// only catching up.
    pub fn is_flooded(&self, now: Time) -> bool {
        now < self.flooded_until && self.level.is_none()
    }

    pub fn handle_level(&mut self, now: Time, fraction: f64) {
        self.level = Some((now, fraction * FULL_SCALE));
        self.recent_levels.push_front(fraction * FULL_SCALE);
        self.recent_levels.truncate(RECENT_LEVELS);
    }

    /// The microphone's level, if it is no more than the room's noise. A voice counts however quiet the microphone is.
    pub fn room_noise(&self, now: Time) -> Option<f64> {
        let floor = self.recent_levels.iter().copied().fold(f64::MAX, f64::min).max(SILENT_RMS);
        self.level(now).filter(|&level| level < ABOVE_ROOM * floor)
    }

    /// The microphone's RMS before the client's gain, on the scale of the samples.
    fn level(&self, now: Time) -> Option<f64> {
        self.level.filter(|&(at, _)| now - at <= LEVEL_LASTS).map(|(_, level)| level)
    }

    pub fn is_silent(&self) -> bool {
        self.silence >= SILENT_FOR
    }

    pub fn has_sounded(&self) -> bool {
        self.has_sounded
    }

    /// The client is back, so the time without audio counts from now.
    pub fn resume(&mut self, now: Time) {
        *self = Self { has_sounded: self.has_sounded, ..Self::new(now) };
    }

    pub fn stalls_at(&self) -> Time {
        self.last_audio + STALLED_AFTER
    }
}
