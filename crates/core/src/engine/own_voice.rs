//! Knows booth's own voice when a microphone hears it from a loudspeaker, so that it is not interpreted back.
//!
//! To close the microphone while the voice speaks would lose the speaker's words. So a sentence is left out only if it
//! is in the voice's language, came while the voice spoke, and has its words or the rise and fall of its loudness.
//! A sentence that may turn out so is held back until that is known. All times are on the session's clock.

use std::collections::VecDeque;

use booth_protocol::child::Turn;
use booth_protocol::{Condition, Language, Samples, pcm_from_bytes, rms, words};

use crate::audio::Span;

const FRAME: Samples = Samples::from_ms(20);
/// How much of the input, and of what the voice has said, is remembered.
const MEMORY: Samples = Samples::from_ms(40_000);
/// A phrase may sound this much later than it is reckoned to.
const LATEST: Samples = Samples::from_ms(1_500);
/// Whoever repeats the voice's words begins later than this after it has ended.
const REPLY_AFTER: Samples = Samples::from_ms(400);
/// The engine's text is about this far behind the sound.
const LAG: Samples = Samples::from_ms(3_000);
/// Over two seconds, an echo in a room correlates by 0.9 or more, and one in a thousand other voices by 0.77.
const ALIKE: f32 = 0.8;
const PROOF: Samples = Samples::from_ms(2_000);
/// Less can be alike by chance, and counts only once a loudspeaker is known to be near. So with fewer words than these.
const HINT: Samples = Samples::from_ms(600);
const PROOF_WORDS: usize = 4;
/// No engine's sentence is longer.
const MOST_HELD_BYTES: usize = 2_000;
const SHOWN_FOR: Samples = Samples::from_ms(10_000);
const WAV_HEADER_BYTES: usize = 44;

#[derive(Debug, Default)]
pub(crate) struct OwnVoice {
    /// The input's loudness in each frame, up to `heard_until`.
    input: VecDeque<f32>,
    heard_until: Samples,
    phrases: VecDeque<Said>,
    held: Option<(Screened, Span)>,
    left_out: usize,
    last_left_out: Option<Samples>,
}

/// Text that may be passed on.
#[derive(Debug, Default)]
pub(super) struct Screened {
    pub src: String,
    pub tgt: String,
}

#[derive(Debug)]
struct Said {
    language: Language,
    words: Vec<String>,
    loudness: Vec<f32>,
    /// It cannot sound earlier.
    sent: Samples,
    /// When it sounds, if all before it are played.
    due: Span,
}

impl OwnVoice {
    /// A phrase has been sent to be played.
    pub fn note(&mut self, now: Samples, language: Language, text: &str, length: Samples, wav: &[u8]) {
        self.phrases.retain(|said| now - said.due.end < MEMORY);
        let start = self.phrases.back().map_or(now, |last| last.due.end.clamp(now, now + MEMORY));
        let pcm = pcm_from_bytes(wav.get(WAV_HEADER_BYTES..).unwrap_or_default());
        let frames = frames(length);
        let frame = |at| &pcm[at * pcm.len() / frames..(at + 1) * pcm.len() / frames];
        let loudness = (0..frames.min(pcm.len())).map(|at| loudness(frame(at))).collect();
        let due = Span { start, end: start + length };
        self.phrases.push_back(Said { language, words: keys(text), loudness, sent: now, due });
    }

    pub(super) fn hear(&mut self, span: Span, pcm: &[i16]) {
        let dropped = frames((span.start - self.heard_until).min(MEMORY));
        self.input.extend(std::iter::repeat_n(0.0, dropped).chain(pcm.chunks(FRAME.0 as usize).map(loudness)));
        self.input.drain(..self.input.len().saturating_sub(frames(MEMORY)));
        self.input.make_contiguous();
        self.heard_until = span.end;
    }

    pub(super) fn condition(&self, now: Samples) -> Option<Condition> {
        self.last_left_out.filter(|&at| now - at < SHOWN_FOR).map(|_| Condition::OwnVoice { sentences: self.left_out })
    }

    /// The text to pass on for `turn`: none while its sentence is suspect, and then all that was held.
    pub(super) fn screen(&mut self, language: Option<Language>, turn: &Turn, span: Span) -> Screened {
        let (mut text, _) = self.held.take().unwrap_or_default();
        text.src += &turn.src;
        text.tgt += &turn.tgt;
        let size = text.src.len() + text.tgt.len();
        if (1..MOST_HELD_BYTES).contains(&size) && self.suspects(language, &text.src) {
            self.held = Some((text, span));
            return Screened::default();
        }
        text
    }

    pub(super) fn take_held(&mut self) -> Option<(Screened, Span)> {
        self.held.take()
    }

    /// Whether a sentence that begins with `text` may be the voice's.
    pub(super) fn suspects(&self, language: Option<Language>, text: &str) -> bool {
        let lately = Span { start: self.heard_until - LAG, end: self.heard_until };
        let spoken = self.spoken(language, Span { start: lately.start - LAG, ..lately });
        self.held.is_some()
            || (!spoken.is_empty()
                && (has_words_of(&spoken, text) || self.echo_in(&spoken, lately, HINT) > Samples::ZERO))
    }

    /// Whether a finished sentence is the voice's. If so it is counted.
    pub(super) fn leaves_out(&mut self, language: Option<Language>, text: &str, speech: Span) -> bool {
        let spoken = self.spoken(language, speech);
        let is_near = self.last_left_out.is_some_and(|at| speech.start - at < MEMORY);
        let (least_sound, least_words) = if is_near { (HINT, 1) } else { (PROOF, PROOF_WORDS) };
        let sounds_alike = 3 * self.echo_in(&spoken, speech, least_sound).0 > 2 * (speech.end - speech.start).0;
        let is_own = sounds_alike || (words(text).count() >= least_words && has_words_of(&spoken, text));
        if is_own {
            (self.left_out, self.last_left_out) = (self.left_out + 1, Some(self.heard_until));
        }
        is_own
    }

    /// The phrases in `language` that may have sounded during `span`.
    fn spoken(&self, language: Option<Language>, span: Span) -> Vec<&Said> {
        let in_language = self.phrases.iter().filter(|said| language.is_some_and(|it| it.is(said.language)));
        in_language.filter(|said| said.sent < span.end && span.start < said.due.end + REPLY_AFTER).collect()
    }

    /// How much of `span` has the sound of these phrases, going by those of which at least `least` has come.
    fn echo_in(&self, spoken: &[&Said], span: Span, least: Samples) -> Samples {
        let found = spoken.iter().filter_map(|said| self.find(said, least));
        Samples(found.map(|echo| (echo.end.min(span.end) - echo.start.max(span.start)).0).sum())
    }

    fn find(&self, said: &Said, least: Samples) -> Option<Span> {
        let (input, _) = self.input.as_slices();
        let likeness = |start: Samples| {
            let rest = input.get(input.len().checked_sub(frames(self.heard_until - start))?..)?;
            let common = rest.len().min(said.loudness.len());
            (common >= frames(least)).then(|| (correlation(&rest[..common], &said.loudness[..common]), start))
        };
        let starts = (said.sent.0..(said.due.start + LATEST).0).step_by(FRAME.0 as usize).map(Samples);
        let (best, start) = starts.filter_map(likeness).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (best >= ALIKE).then_some(Span { start, end: start + (said.due.end - said.due.start) })
    }
}

fn frames(length: Samples) -> usize {
    (length.0 / FRAME.0) as usize
}

/// The root keeps a few loud syllables from deciding the matter.
fn loudness(frame: &[i16]) -> f32 {
    rms(frame).sqrt() as f32
}

fn correlation(one: &[f32], other: &[f32]) -> f32 {
    let [mean_one, mean_other] = [one, other].map(|values| values.iter().sum::<f32>() / values.len() as f32);
    let pairs = || one.iter().zip(other).map(|(a, b)| (a - mean_one, b - mean_other));
    let sum = |term: fn((f32, f32)) -> f32| pairs().map(term).sum::<f32>();
    sum(|(a, b)| a * b) / (sum(|(a, _)| a * a) * sum(|(_, b)| b * b)).sqrt().max(f32::EPSILON)
}

fn keys(text: &str) -> Vec<String> {
    words(text).map(|word| text[word].to_lowercase()).collect()
}

/// Whether three quarters of the words of `text` were spoken, in that order.
fn has_words_of(spoken: &[&Said], text: &str) -> bool {
    let heard = keys(text);
    let mut in_common = vec![0; heard.len() + 1];
    for word in spoken.iter().flat_map(|said| &said.words) {
        let mut diagonal = 0;
        for (at, other) in heard.iter().enumerate() {
            let best = if word == other { diagonal + 1 } else { in_common[at].max(in_common[at + 1]) };
            diagonal = std::mem::replace(&mut in_common[at + 1], best);
        }
    }
    !heard.is_empty() && 4 * in_common[heard.len()] >= 3 * heard.len()
}

#[cfg(test)]
mod tests {
    use booth_protocol::pcm_to_bytes;

    use super::*;

    const SAID: &str = "We leave for the harbour at nine.";

    /// Three seconds of syllables, whose loudness follows from `seed`.
    fn speech(seed: usize) -> Vec<i16> {
        (0..48_000)
            .map(|at| (((at / 2_400 + seed).pow(3) * seed % 17) as i16 * 500) * (1 - 2 * (at % 2) as i16))
            .collect()
    }

    /// The voice has said `SAID` from the start, and the microphone has this, a third of a second later.
    fn hearing(pcm: &[i16]) -> OwnVoice {
        let mut own = OwnVoice::default();
        let wav = [vec![0; WAV_HEADER_BYTES], pcm_to_bytes(&speech(3))].concat();
        own.note(Samples::ZERO, Language::EN, SAID, Samples::from_ms(3_000), &wav);
        let input = [&[0; 5_120], pcm, &[0; 10_880]].concat();
        own.hear(Span { start: Samples::ZERO, end: Samples::of(&input) }, &input);
        own
    }

    fn leaves_out(own: &mut OwnVoice, language: Language, text: &str, from_ms: u64) -> bool {
        let start = Samples::from_ms(from_ms);
        own.leaves_out(Some(language), text, Span { start, end: start + Samples::from_ms(3_000) })
    }

    #[test]
    fn the_voice_is_known_by_its_sound_however_it_is_misheard_or_else_by_its_words() {
        let quieter = Vec::from_iter(speech(3).iter().map(|sample| sample / 8));
        assert!(leaves_out(&mut hearing(&quieter), Language::EN, "Believe or the arbor had mine.", 320));
        assert!(leaves_out(&mut hearing(&speech(5)), Language::EN, "We leave for the harbor at nine", 320));
    }

    #[test]
    fn someone_who_speaks_over_it_answers_briefly_or_repeats_it_afterwards_is_kept() {
        assert!(!leaves_out(&mut hearing(&speech(5)), Language::EN, "No, the boat is at ten.", 320));
        assert!(!leaves_out(&mut hearing(&speech(5)), Language::EN, "At nine.", 320));
        assert!(!leaves_out(&mut hearing(&speech(3)), Language::ZH, "我们九点出发。", 320));
        assert!(!leaves_out(&mut hearing(&speech(3)), Language::EN, SAID, 3_500));
    }
}
