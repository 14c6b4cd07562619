//! What the speakers are to play. It outlives any one device, so a phrase carries on when the output changes.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use booth_protocol::SoundEvent;
use rodio::{ChannelCount, SampleRate, Source};

/// Everything is brought to this rate with a proper filter. What rodio then has to convert is far above the speech.
pub const RATE: u32 = 48_000;
/// The audio thread takes 5 ms at a time.
const CHUNK: usize = RATE as usize / 200;
/// The replayed original waits for 60 ms of itself, as it comes in bursts, and may lag by 250 ms at most.
const REPLAY_LEAD: usize = 12 * CHUNK;
const REPLAY_LIMIT: usize = 50 * CHUNK;

struct Phrase {
    id: u64,
    samples: Vec<f32>,
    played: usize,
}

#[derive(Default)]
pub struct Playlist {
    phrases: VecDeque<Phrase>,
    reports: Vec<SoundEvent>,
    has_no_output: bool,
    original: VecDeque<f32>,
    original_flows: bool,
    /// The amplitude at which the captured sound is to be played too.
    pub replay: Option<f32>,
    /// How many chunks have been taken. A device that has hung takes none.
    pub taken: u64,
}

impl Playlist {
    /// Without samples, the phrase is reported as unplayed.
    pub fn add(&mut self, id: u64, samples: Option<Vec<f32>>) {
        match samples.filter(|_| !self.has_no_output) {
            Some(samples) => self.phrases.push_back(Phrase { id, samples, played: 0 }),
            None => self.reports.push(SoundEvent::Unplayed(id)),
        }
    }

    pub fn skip(&mut self, id: u64) {
        self.phrases.retain(|phrase| phrase.id != id || phrase.played > 0);
    }

    pub fn interrupt(&mut self) {
        self.phrases.clear();
    }

    pub fn set_has_output(&mut self, has_output: bool) {
        self.has_no_output = !has_output;
        if !has_output {
            self.reports.extend(self.phrases.drain(..).map(|phrase| SoundEvent::Unplayed(phrase.id)));
        }
    }

    /// Gives the number of samples that were dropped to keep the original in time.
    pub fn add_original(&mut self, samples: &[f32]) -> usize {
        let Some(level) = self.replay.filter(|_| !self.has_no_output) else { return 0 };
        self.original.extend(samples.iter().map(|sample| sample * level));
        let late = if self.original.len() > REPLAY_LIMIT { self.original.len() - REPLAY_LEAD } else { 0 };
        self.original.drain(..late).len()
    }

    pub fn take_reports(&mut self) -> Vec<SoundEvent> {
        // Draining keeps the room, so that the audio thread need not allocate.
        self.reports.drain(..).collect()
    }

    fn fill(&mut self, chunk: &mut [f32]) {
        self.taken += 1;
        chunk.fill(0.0);
        let mut filled = 0;
        while filled < chunk.len()
            && let Some(phrase) = self.phrases.front_mut()
        {
            self.reports.extend((phrase.played == 0).then_some(SoundEvent::Began(phrase.id)));
            let length = (phrase.samples.len() - phrase.played).min(chunk.len() - filled);
            chunk[filled..][..length].copy_from_slice(&phrase.samples[phrase.played..][..length]);
            (filled, phrase.played) = (filled + length, phrase.played + length);
            if phrase.played == phrase.samples.len() {
                self.reports.push(SoundEvent::Ended(phrase.id));
                self.phrases.pop_front();
            }
        }
        self.original_flows = self.original.len() >= if self.original_flows { chunk.len() } else { REPLAY_LEAD };
        if self.original_flows {
            let original = self.original.drain(..chunk.len());
            chunk.iter_mut().zip(original).for_each(|(sum, sample)| *sum = (*sum + sample).clamp(-1.0, 1.0));
        }
    }
}

/// Nobody holds the lock for longer than a small copy.
#[derive(Clone, Default)]
pub struct SharedPlaylist(Arc<Mutex<Playlist>>);

impl SharedPlaylist {
    pub fn lock(&self) -> MutexGuard<'_, Playlist> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn source(&self) -> impl Source + Send + use<> {
        Endless { playlist: self.clone(), chunk: [0.0; CHUNK], at: CHUNK }
    }
}

/// The playlist for rodio: silence between the phrases, so that the device stays awake for the next.
struct Endless {
    playlist: SharedPlaylist,
    chunk: [f32; CHUNK],
    at: usize,
}

impl Iterator for Endless {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.at == CHUNK {
            self.playlist.lock().fill(&mut self.chunk);
            self.at = 0;
        }
        self.at += 1;
        Some(self.chunk[self.at - 1])
    }
}

impl Source for Endless {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        NonZero::<u16>::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        const { NonZero::new(RATE).expect("the rate is not zero") }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}

#[cfg(test)]
mod tests;
