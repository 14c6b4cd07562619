//! Cuts audio into sentences, given the speech detector's verdict on each frame.

use std::mem;

use booth_core::{BLOCK_LEN, Samples};

/// Speech begins above the first probability, and goes on above the second.
const OPENS: f32 = 0.6;
const CONTINUES: f32 = 0.35;
/// Kept from before the detector fired, which it does a little late.
const PREROLL: Samples = Samples::from_ms(300);
/// Less speech than this is a click or a breath.
const SHORTEST: Samples = Samples::from_ms(200);
const PAUSE: Samples = Samples::from_ms(600);
/// From here on a breath ends the sentence.
const LONG: Samples = Samples::from_ms(12_000);
const BREATH: Samples = Samples::from_ms(150);
/// From here on a gap between two words does, and at the longest the quietest moment.
const TOO_LONG: Samples = Samples::from_ms(14_000);
const LONGEST: Samples = Samples::from_ms(20_000);
/// A gap is this long, so more than the closure of a consonant, and 25 dB under the sentence.
const GAP_LEN: usize = 1_600;
const GAP_POWER: f32 = 0.003;

/// A stretch of speech. Positions count all the audio so far.
#[derive(Debug, Default)]
pub(crate) struct Sentence {
    pub audio: Vec<f32>,
    /// Where `audio` begins.
    pub start: Samples,
    pub speech_start: Samples,
    pub speech_end: Samples,
    /// How much of it the detector took for speech.
    pub voiced: Samples,
    /// Whether it ended at a pause, and not for being long.
    pub complete: bool,
    /// Whether it is the rest of one that was cut for being long.
    continued: bool,
}

impl Sentence {
    pub fn len(&self) -> Samples {
        Samples::of(&self.audio)
    }

    fn end(&self) -> Samples {
        self.start + self.len()
    }

    fn is_speech(&self) -> bool {
        self.voiced >= SHORTEST || (self.continued && self.voiced > Samples::ZERO)
    }
}

#[derive(Default)]
pub(crate) struct Sentences {
    /// The open sentence, or between sentences the preroll.
    current: Sentence,
    open: bool,
}

impl Sentences {
    /// The sentence that is being spoken.
    pub fn open(&self) -> Option<&Sentence> {
        (self.open && self.current.is_speech()).then_some(&self.current)
    }

    /// Takes a frame, and gives the sentence that it ends.
    pub fn push(&mut self, frame: &[f32], probability: f32) -> Option<Sentence> {
        let sentence = &mut self.current;
        let frame_start = sentence.end();
        sentence.audio.extend(frame);
        if probability > if self.open { CONTINUES } else { OPENS } {
            if !mem::replace(&mut self.open, true) {
                sentence.speech_start = frame_start;
            }
            sentence.speech_end = sentence.end();
            sentence.voiced += Samples::of(frame);
        }
        if !self.open {
            let excess = sentence.len() - PREROLL;
            sentence.audio.drain(..excess.0 as usize);
            sentence.start += excess;
            return None;
        }
        let pause = sentence.end() - sentence.speech_end;
        let complete = pause >= PAUSE;
        (complete || (pause >= BREATH && sentence.len() >= LONG)).then(|| self.close(complete)).flatten()
    }

    /// Call after each block: cuts a sentence that has no pause. The cut lies in that block, of which no text has
    /// been committed, so no word is on both sides of it.
    pub fn cut_if_too_long(&mut self) -> Option<Sentence> {
        let Sentence { audio, .. } = &self.current;
        if !self.open || self.current.len() < TOO_LONG {
            return None;
        }
        let starts = (audio.len() - BLOCK_LEN..=audio.len() - GAP_LEN).step_by(GAP_LEN / 10);
        let (quietest, at) =
            starts.map(|at| (power(&audio[at..at + GAP_LEN]), at)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        if quietest > GAP_POWER * power(audio) && self.current.len() < LONGEST {
            return None;
        }
        let rest = self.current.audio.split_off(at + GAP_LEN / 2);
        let cut = self.current.end();
        let speech_end = self.current.speech_end.max(cut);
        self.current.speech_end = self.current.speech_end.min(cut);
        let voiced = speech_end - cut;
        let next = Sentence {
            audio: rest,
            start: cut,
            speech_start: cut,
            speech_end,
            voiced,
            complete: false,
            continued: true,
        };
        Some(mem::replace(&mut self.current, next))
    }

    /// Ends the open sentence here.
    pub fn close(&mut self, complete: bool) -> Option<Sentence> {
        let next = Sentence { start: self.current.end(), ..Sentence::default() };
        let sentence = mem::replace(&mut self.current, next);
        (mem::take(&mut self.open) && sentence.is_speech()).then_some(Sentence { complete, ..sentence })
    }
}

fn power(audio: &[f32]) -> f32 {
    audio.iter().map(|sample| sample * sample).sum::<f32>() / audio.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cuts stretches of `(ms, level, probability)`, and gives each sentence's speech in ms and all their audio.
    fn cut(stretches: &[(u64, f32, f32)]) -> (Vec<(u64, u64)>, Samples) {
        let frames =
            stretches.iter().flat_map(|&(ms, level, probability)| vec![(level, probability); ms as usize / 32]);
        let (mut sentences, mut found) = (Sentences::default(), Vec::new());
        for (i, (level, probability)) in frames.enumerate() {
            found.extend(sentences.push(&[level; 512], probability));
            if i % 25 == 24 {
                found.extend(sentences.cut_if_too_long());
            }
        }
        found.extend(sentences.close(true));
        let bounds = found.iter().map(|sentence| (sentence.speech_start.ms(), sentence.speech_end.ms())).collect();
        (bounds, found.iter().map(Sentence::len).sum())
    }

    #[test]
    fn a_pause_ends_a_sentence_and_a_breath_or_a_click_does_not_make_one() {
        let [speech, quiet] = [(0.5, 0.9), (0.0, 0.0)].map(|(level, probability)| move |ms| (ms, level, probability));
        let stretches =
            [quiet(960), speech(960), quiet(320), speech(960), quiet(960), speech(96), quiet(960), speech(320)];
        assert_eq!(cut(&stretches).0, [(960, 3200), (5216, 5536)]);
    }

    #[test]
    fn speech_without_a_pause_is_cut_at_its_quietest_and_no_sample_is_lost() {
        let (bounds, kept) = cut(&[(15_040, 0.5, 0.9), (128, 0.0, 0.9), (48_832, 0.5, 0.9)]);
        assert!((15_040..15_168).contains(&bounds[0].1), "{bounds:?}");
        assert!(bounds.windows(2).all(|pair| pair[0].1 == pair[1].0), "{bounds:?}");
        assert!(bounds.iter().all(|(start, end)| end - start <= 20_800), "{bounds:?}");
        assert_eq!(kept.ms(), 64_000);
    }
}
