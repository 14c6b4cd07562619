//! An MP4's edit list: which parts of a track are played, and when. Symphonia reads past it.

use std::collections::VecDeque;

use booth_protocol::Samples;

const LONGEST_PRIMING: Samples = Samples::from_ms(80);

/// One entry. Entries play one after another.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    /// Where it begins in the track, or `None` for silence.
    pub from: Option<Samples>,
    pub length: Samples,
}

/// What is played of some sound.
pub(crate) enum Played {
    /// This part of it.
    Part(std::ops::Range<usize>),
    Silence(Samples),
}

/// The entries still to be played, or `None` to play the track as it is.
#[derive(Clone, Default)]
pub(crate) struct Edits(Option<VecDeque<Edit>>);

impl Edits {
    pub fn new(mut list: Vec<Edit>) -> Self {
        // A file that was written as a stream does not know its length.
        if let Some(last) = list.last_mut().filter(|last| last.length == Samples::ZERO) {
            last.length = Samples(u64::MAX / 4);
        }
        Self(list.iter().any(|edit| edit.from.is_some()).then(|| list.into()))
    }

    /// Whether they can be played in one pass through the track.
    pub fn go_forward(&self) -> bool {
        let starts = self.0.iter().flatten().filter_map(|edit| edit.from);
        starts.is_sorted_by(|earlier, later| earlier < later)
    }

    /// For a decoder that drops the encoder's first samples by itself, which the first edit would drop again.
    pub fn without_priming(mut self) -> Self {
        let first = self.0.iter_mut().flatten().find_map(|edit| edit.from.as_mut());
        first.filter(|from| **from <= LONGEST_PRIMING).into_iter().for_each(|from| *from = Samples::ZERO);
        self
    }

    /// How long a track of this length plays.
    pub fn length(&self, track: Samples) -> Samples {
        let Some(list) = &self.0 else { return track };
        let played = list.iter().map(|edit| edit.from.map_or(edit.length, |from| edit.length.min(track - from)).0);
        Samples(played.fold(0, u64::saturating_add))
    }

    /// Takes the next `len` samples of the track, which begin `at`.
    pub fn play(&mut self, at: Samples, len: usize) -> Vec<Played> {
        let Some(list) = &mut self.0 else { return vec![Played::Part(0..len)] };
        let mut played = Vec::new();
        while let Some(&Edit { from, length }) = list.front() {
            if let Some(from) = from {
                let [start, end] = [from, from + length].map(|edge| (edge - at).0.min(len as u64) as usize);
                played.push(Played::Part(start..end));
                if end == len {
                    break;
                }
            } else {
                played.push(Played::Silence(length));
            }
            list.pop_front();
        }
        played
    }
}
