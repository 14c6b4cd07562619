//! The open sentence's audio and times, and when it ends. All times are on the clock of the audio given.

use booth_protocol::Samples;

/// The pause that ends a sentence which has lasted this long. A long one takes any breath, then any break, and at last none.
const PAUSES: [(Samples, Samples); 5] = [
    (Samples::ZERO, Samples::from_ms(800)),
    (Samples::from_ms(10_000), Samples::from_ms(400)),
    (Samples::from_ms(18_000), Samples::from_ms(160)),
    (Samples::from_ms(22_000), Samples::from_ms(60)),
    (Samples::from_ms(25_000), Samples::ZERO),
];
/// How much audio is kept while nothing is said.
const LONGEST_WAIT: Samples = Samples::from_ms(20_000);
/// Sound later than this after the words is something else.
const REACH: Samples = Samples::from_ms(600);
/// How long after its sound a token may be dated. X-ASR's own example needs about this much.
const EMISSION: Samples = Samples::from_ms(600);
/// How long a word may go on after its token, in a model that dates them early.
const WORD: Samples = Samples::from_ms(400);
/// The most that the streaming model is behind its audio: a chunk, and its look ahead.
const DECODING: Samples = Samples::from_ms(800);
/// The audio on each side of the speech that the second pass gets.
const MARGIN: Samples = Samples::from_ms(300);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: Samples,
    pub end: Samples,
}

#[derive(Default)]
pub(crate) struct Sentence {
    /// When its audio begins.
    pub origin: Samples,
    pub audio: Vec<f32>,
    /// From the first sound that the detector heard to the last.
    sound: Option<Span>,
    /// From the model's first token to its last.
    pub words: Option<Span>,
    /// A token that the model is known to be about to give is dated so.
    pub foreseen: Option<Samples>,
}

impl Sentence {
    pub fn now(&self) -> Samples {
        self.origin + Samples::of(&self.audio)
    }

    pub fn push(&mut self, frame: &[f32], sound: bool) {
        let start = self.sound.map_or(self.now(), |sound| sound.start);
        self.audio.extend(frame);
        if sound {
            self.sound = Some(Span { start, end: self.now() });
        }
    }

    /// How long it has surely been quiet. A voice too soft for the detector still gives words, but they come late.
    fn pause(&self) -> Option<Samples> {
        let last_word = self.words.map(|words| words.end).max(self.foreseen);
        let soft = last_word.filter(|&word| !self.was_heard(word)).map(|word| word + DECODING);
        Some(self.now() - soft.or(self.sound.map(|sound| sound.end))?)
    }

    /// Whether the detector has heard the word whose token is dated so.
    fn was_heard(&self, word: Samples) -> bool {
        self.sound.is_some_and(|sound| word <= sound.end + EMISSION)
    }

    pub fn has_begun(&self) -> bool {
        self.pause().is_some()
    }

    /// How much of its end may hold the start of a word that has no token yet, and none of the last word that has.
    pub fn unspent(&self) -> Samples {
        let since_last_word = self.words.map(|words| self.now() - (words.end + WORD));
        since_last_word.map_or(DECODING + EMISSION, |since| since.min(DECODING + EMISSION))
    }

    pub fn is_over(&self) -> bool {
        let (Some(span), Some(pause)) = (self.words.or(self.sound), self.pause()) else { return false };
        PAUSES.iter().any(|&(length, needed)| self.now() - span.start >= length && pause >= needed)
    }

    pub fn has_waited_long(&self) -> bool {
        !self.has_begun() && Samples::of(&self.audio) >= LONGEST_WAIT
    }

    /// Takes the sentence out. The next one begins with its last `carried` samples.
    pub fn take(&mut self, carried: Samples) -> Self {
        let audio = self.audio.split_off(self.audio.len().saturating_sub(carried.0 as usize));
        let next = Self { origin: self.now(), audio, ..Self::default() };
        std::mem::replace(self, next)
    }

    /// When the speech was. A token marks some moment of its word, so the sound around gives the edges.
    pub fn speech(&self) -> Option<Span> {
        let (words, sound) = (self.words.or(self.sound)?, self.sound.or(self.words)?);
        let end = if self.was_heard(words.end) { sound.end.min(words.end + REACH) } else { words.end.min(self.now()) };
        Some(Span { start: sound.start.clamp(words.start - (EMISSION + WORD), words.start).min(end), end })
    }

    pub fn audio_around(&self, speech: Span) -> &[f32] {
        let place = |time: Samples| ((time - self.origin).0 as usize).min(self.audio.len());
        &self.audio[place(speech.start - MARGIN)..place(speech.end + MARGIN)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When the sentence ends, in ms, if there is sound at these times.
    fn end_of(sound: impl Fn(u64) -> bool) -> u64 {
        let mut sentence = Sentence::default();
        while !sentence.is_over() {
            sentence.push(&[0.0; 320], sound(sentence.now().ms()));
        }
        sentence.now().ms()
    }

    #[test]
    fn the_longer_a_sentence_the_shorter_the_pause_that_ends_it() {
        assert_eq!(end_of(|ms| ms < 2_000), 2_800);
        assert_eq!(end_of(|ms| ms % 3_000 < 2_500), 11_900);
        assert_eq!(end_of(|ms| ms % 1_000 < 800), 18_000);
        assert_eq!(end_of(|_| true), 25_000);
    }

    #[test]
    fn noise_long_before_and_after_the_words_is_not_speech() {
        let span = |start, end| Some(Span { start: Samples::from_ms(start), end: Samples::from_ms(end) });
        let mut sentence = Sentence { words: span(4_000, 6_000), ..Sentence::default() };
        sentence.push(&vec![0.0; 160_000], true);
        assert_eq!(sentence.speech(), span(3_000, 6_600));
    }
}
