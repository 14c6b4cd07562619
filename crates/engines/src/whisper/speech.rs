//! Gathers audio into stretches of speech, given the speech detector's verdict on each frame.

use std::mem;
use std::ops::Range;

use booth_protocol::Samples;
use booth_whisper::FRAME_LEN;

/// Speech begins above the first probability, and goes on above the second.
const OPENS: f32 = 0.6;
const CONTINUES: f32 = 0.35;
/// Kept from before the detector fired, which it does a little late.
const PREROLL: Samples = Samples::from_ms(300);
/// Less speech than this is a click or a breath.
const SHORTEST: Samples = Samples::from_ms(120);
/// Quiet is looked for over this many frames, which is more than the closure of most consonants.
const QUIET_FRAMES: usize = 4;

/// Speech that has not been made into sentences yet. Positions count all the audio so far, and frames of 20 ms count
/// from `start`.
#[derive(Debug, Default, Clone)]
pub(super) struct Stretch {
    pub audio: Vec<f32>,
    /// Where `audio` begins.
    pub start: Samples,
    /// What the detector took for speech, in order.
    voice: Vec<Range<Samples>>,
}

/// The quietest moment in some frames.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dip {
    pub frame: usize,
    /// Its power, as a share of that of the speech around it.
    pub depth: f32,
}

impl Stretch {
    /// Takes a frame of the detector's. Until there is speech, only the preroll is kept.
    pub fn push(&mut self, frame: &[f32], probability: f32) {
        let span = self.end()..self.end() + Samples::of(frame);
        self.audio.extend(frame);
        match self.voice.last_mut() {
            Some(run) if probability > CONTINUES && run.end == span.start => run.end = span.end,
            Some(_) if probability > CONTINUES => self.voice.push(span),
            None if probability > OPENS => self.voice.push(span),
            Some(_) => {}
            None => self.keep_preroll(),
        }
    }

    fn keep_preroll(&mut self) {
        let excess = self.voice.first().map_or(self.end(), |run| run.start) - PREROLL - self.start;
        self.audio.drain(..excess.0 as usize);
        self.start += excess;
    }

    pub fn len(&self) -> Samples {
        Samples::of(&self.audio)
    }

    pub fn frames(&self) -> usize {
        self.audio.len() / FRAME_LEN
    }

    pub fn end(&self) -> Samples {
        self.start + self.len()
    }

    pub fn time_of(&self, frame: usize) -> Samples {
        (self.start + Samples((frame * FRAME_LEN) as u64)).min(self.end())
    }

    /// From its first speech to its last.
    pub fn speech(&self) -> Option<Range<Samples>> {
        Some(self.voice.first()?.start..self.voice.last()?.end)
    }

    /// How long there has been no speech, if there has been any.
    pub fn pause(&self) -> Option<Samples> {
        self.speech().map(|speech| self.end() - speech.end)
    }

    pub fn is_speech(&self) -> bool {
        self.voiced() >= SHORTEST
    }

    pub fn voiced(&self) -> Samples {
        self.voice.iter().map(|run| run.end - run.start).sum()
    }

    pub fn voiced_in(&self, frames: Range<usize>) -> Samples {
        let (start, end) = (self.time_of(frames.start), self.time_of(frames.end));
        self.voice.iter().map(|run| run.end.min(end) - run.start.max(start)).sum()
    }

    /// Where these frames are quietest. It is their first if they are too few to tell.
    pub fn dip(&self, frames: Range<usize>) -> Dip {
        const AROUND: usize = 25;
        let power_at = |centre: usize| self.power(centre.saturating_sub(QUIET_FRAMES / 2)..centre + QUIET_FRAMES / 2);
        let last = self.frames().saturating_sub(QUIET_FRAMES / 2);
        let centres = frames.start.min(last)..=frames.end.max(frames.start).min(last);
        let frame = centres.min_by(|&a, &b| power_at(a).total_cmp(&power_at(b))).unwrap_or(last);
        let around = self.power(frames.start.saturating_sub(AROUND)..frames.end + AROUND);
        Dip { frame, depth: power_at(frame) / around.max(f32::MIN_POSITIVE) }
    }

    pub fn audio_in(&self, frames: Range<usize>) -> &[f32] {
        let [start, end] = [frames.start, frames.end].map(|frame| (frame * FRAME_LEN).min(self.audio.len()));
        &self.audio[start..end.max(start)]
    }

    fn power(&self, frames: Range<usize>) -> f32 {
        let audio = self.audio_in(frames);
        audio.iter().map(|sample| sample * sample).sum::<f32>() / audio.len().max(1) as f32
    }

    /// Takes out what lies before `cut`.
    pub fn take_until(&mut self, cut: Samples) -> Self {
        let cut = cut.clamp(self.start, self.end());
        let audio = self.audio.split_off((cut - self.start).0 as usize);
        let voice = self.voice.iter().filter(|run| run.end > cut).map(|run| run.start.max(cut)..run.end).collect();
        let mut head = mem::replace(self, Self { audio, start: cut, voice });
        head.voice.retain(|run| run.start < cut);
        head.voice.iter_mut().for_each(|run| run.end = run.end.min(cut));
        self.keep_preroll();
        head
    }

    /// Takes out everything.
    pub fn take(&mut self) -> Self {
        let next = Self { start: self.end(), ..Self::default() };
        mem::replace(self, next)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Speech and silence in turn, of these lengths in frames.
    pub fn stretch(lengths: &[usize]) -> Stretch {
        let mut stretch = Stretch::default();
        for (&frames, level) in lengths.iter().zip([0.75, 0.0].into_iter().cycle()) {
            (0..frames).for_each(|_| stretch.push(&[level; FRAME_LEN], level));
        }
        stretch
    }

    #[test]
    fn only_a_little_of_the_silence_before_speech_is_kept_and_a_click_is_no_speech() {
        let late = stretch(&[0, 100, 50, 10]);
        assert_eq!((late.start.ms(), late.voiced().ms(), late.pause()), (1_700, 1_000, Some(Samples::from_ms(200))));
        assert!(late.is_speech() && !stretch(&[4, 10]).is_speech());
    }

    #[test]
    fn a_cut_loses_no_speech() {
        let mut rest = stretch(&[50, 5, 50]);
        let head = rest.take_until(Samples::from_ms(500));
        assert_eq!([head.voiced(), rest.voiced(), head.end(), rest.start].map(Samples::ms), [500, 1_500, 500, 500]);
    }
}
