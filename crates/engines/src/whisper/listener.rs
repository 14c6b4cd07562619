//! Decides whether a sentence is speech, and in which language.

use booth_protocol::child::Line;
use booth_protocol::{Direction, Language, Samples};
use booth_whisper::Heard;

use crate::language_watch::LanguageWatch;

/// An expected language is believed from this share. Any other needs [`OTHER_SHARE`].
const EXPECTED_SHARE: f32 = 0.3;
const OTHER_SHARE: f32 = 0.8;
/// How much speech another language takes to displace the chosen one while the sentence is open, as a sentence may
/// begin with a foreign name. Once it is over, or to raise the notice, it takes [`SOME_SPEECH`].
const MUCH_SPEECH: Samples = Samples::from_ms(3_000);
const SOME_SPEECH: Samples = Samples::from_ms(1_500);
/// The mean log-probability that a transcript needs: any plausible one, or if the sound is in doubt Whisper's own bar.
const LENIENT: f32 = -2.0;
const STRICT: f32 = -1.0;

/// How to read a sentence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Reading {
    pub language: Language,
    /// A transcript whose mean log-probability is lower was invented.
    pub min_confidence: f32,
    /// Whether it is plainly speech, whatever its transcript.
    pub is_speech: bool,
}

/// What some sound is taken for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Read(Reading),
    /// Speech, of which nothing can be made, or not yet.
    Unclear,
    Noise,
}

impl Reading {
    /// What the sound was, if its transcript cannot be believed.
    pub fn if_unreadable(self) -> Verdict {
        if self.is_speech { Verdict::Unclear } else { Verdict::Noise }
    }
}

/// The language that some sound is plainly in, if there is one.
pub(super) fn plain_language(heard: &Heard) -> Option<Language> {
    heard.languages.first().filter(|(_, share)| *share >= OTHER_SHARE).and_then(|(code, _)| Language::from_code(code))
}

pub(super) struct Listener {
    direction: Direction,
    /// The language of the last sentence that was long enough to tell.
    last: Option<Language>,
    watch: LanguageWatch,
}

impl Listener {
    pub fn new(direction: Direction) -> Self {
        Self { direction, last: None, watch: LanguageWatch::new(direction) }
    }

    /// What to make of a sentence with this much speech, of which there may be words in a `known` language already.
    pub fn judge(&self, heard: &Heard, voiced: Samples, over: bool, known: Option<Language>) -> Verdict {
        let share = |language: Language| {
            heard.languages.iter().find(|(code, _)| code == language.code()).map_or(0.0, |&(_, share)| share)
        };
        let top = heard.languages.first().and_then(|(code, _)| Language::from_code(code));
        let Direction { source, target, both_ways } = self.direction;
        let (chosen, known, last) = match source.filter(|_| both_ways) {
            Some(source) => {
                let likelier = likelier([source, target].map(|language| (language, share(language))), known);
                (Some(likelier), known.map(|_| likelier), None)
            }
            None => (source, known, self.last),
        };
        let expected = [chosen, known, last].into_iter().flatten().find(|&language| share(language) >= EXPECTED_SHARE);
        let enough = chosen.is_none() || voiced >= if over { SOME_SPEECH } else { MUCH_SPEECH };
        let other = plain_language(heard).filter(|_| enough && !both_ways);
        // A sentence in any language may begin with an English name.
        let may_be_a_name = both_ways && chosen == Some(Language::EN) && !over && voiced < SOME_SPEECH;
        // A single word, a strong accent or a mix of languages leaves the language unclear, yet it may be plainly speech.
        let is_speech = heard.no_speech < if voiced >= SOME_SPEECH { 0.5 } else { 0.25 };
        // Speech over music, or through a poor microphone, scores high for no speech, but has a language.
        let is_speech =
            is_speech || (voiced >= MUCH_SPEECH && plain_language(heard).is_some() && heard.no_speech < 0.8);
        let read = |language, min_confidence| {
            Verdict::Read(Reading { language: self.with_script(language), min_confidence, is_speech })
        };
        if may_be_a_name && known.is_none() {
            return if is_speech { Verdict::Unclear } else { Verdict::Noise };
        }
        if let Some(language) = expected.or(other).or(known) {
            // The plainer its language, the more it may sound like noise.
            let plainness = ((share(language) - EXPECTED_SHARE) / (OTHER_SHARE - EXPECTED_SHARE)).clamp(0.0, 1.0);
            let in_doubt = heard.no_speech > 0.25 + 0.25 * plainness;
            return read(language, if in_doubt { STRICT } else { LENIENT });
        }
        match chosen.or(self.last.filter(|_| voiced < SOME_SPEECH)).or(top) {
            Some(language) if is_speech && (over || voiced >= MUCH_SPEECH) => read(language, STRICT),
            _ if is_speech => Verdict::Unclear,
            _ => Verdict::Noise,
        }
    }

    /// Chinese is written as the direction has it: for captions by its target, and otherwise by its source.
    fn with_script(&self, language: Language) -> Language {
        let Direction { source, target, .. } = self.direction;
        let named = if self.direction.is_captions() && source == Some(Language::ZH) {
            [Some(target), source]
        } else {
            [source, Some(target)]
        };
        named.into_iter().flatten().find(|named| named.code() == language.code()).unwrap_or(language)
    }

    /// Notes that this much speech gave text in `language`, and gives the notice if that changes it.
    pub fn confirm(&mut self, language: Language, voiced: Samples) -> Option<Line> {
        if voiced < SOME_SPEECH {
            return None;
        }
        self.last = Some(language);
        self.watch.heard(language)
    }
}

/// Which of two languages, by their shares. One that has given words already holds until it is clearly the lesser.
fn likelier(pair: [(Language, f32); 2], known: Option<Language>) -> Language {
    let [one, other] = pair.map(|(language, share)| {
        let is_known = known.is_some_and(|known| known.is(language));
        share * if is_known { 1.0 - EXPECTED_SHARE } else { EXPECTED_SHARE }
    });
    pair[usize::from(other > one)].0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listener(direction: &str) -> Listener {
        Listener::new(direction.parse().unwrap())
    }

    fn judge(direction: &str, shares: &[(&str, f32)], no_speech: f32, ms: u64, over: bool) -> Option<(String, f32)> {
        let heard = Heard { languages: shares.iter().map(|&(code, share)| (code.into(), share)).collect(), no_speech };
        let Verdict::Read(reading) = listener(direction).judge(&heard, Samples::from_ms(ms), over, None) else {
            return None;
        };
        Some((reading.language.to_string(), reading.min_confidence))
    }

    #[test]
    fn sound_with_no_language_is_noise_and_doubtful_sound_needs_a_confident_transcript() {
        assert_eq!(judge("zh-en", &[("en", 0.4), ("zh", 0.05)], 0.7, 5000, true), None);
        assert_eq!(judge("auto-en", &[("ko", 0.3)], 0.4, 900, true), None);
        assert_eq!(judge("en-en", &[("en", 0.4)], 0.7, 900, true), Some(("en".into(), STRICT)));
        assert_eq!(judge("en-en", &[("en", 0.7)], 0.3, 600, true), Some(("en".into(), LENIENT)));
        assert_eq!(judge("zh-en", &[("ja", 0.4), ("zh", 0.1)], 0.1, 400, true), Some(("zh".into(), STRICT)));
    }

    #[test]
    fn a_foreign_opening_waits_and_a_foreign_sentence_is_read_in_its_language() {
        let english = [("en", 0.95), ("zh", 0.02)];
        assert_eq!(judge("zh-en", &english, 0.0, 1600, false), None);
        assert_eq!(judge("zh-en", &[("en", 0.6), ("zh", 0.35)], 0.0, 2400, false), Some(("zh".into(), LENIENT)));
        assert_eq!(judge("zh-en", &english, 0.0, 3200, false), Some(("en".into(), LENIENT)));
        assert_eq!(judge("auto-en", &english, 0.0, 1200, false), Some(("en".into(), LENIENT)));
    }

    #[test]
    fn the_direction_sets_the_script() {
        for (direction, script) in [("zh-en", "zh"), ("zh-TW:en", "zh-TW"), ("zh:zh-TW", "zh-TW"), ("auto-en", "zh")] {
            assert_eq!(judge(direction, &[("zh", 1.0)], 0.0, 2000, true).unwrap().0, script, "{direction}");
        }
    }

    #[test]
    fn both_ways_it_is_the_likelier_of_the_two_however_short_and_an_english_opening_waits() {
        let language = |shares, ms, over| judge("zh-TW+en", shares, 0.0, ms, over).map(|reading| reading.0);
        assert_eq!(language(&[("ko", 0.85), ("zh", 0.1), ("en", 0.02)], 400, true).unwrap(), "zh-TW");
        assert_eq!(language(&[("en", 0.5), ("zh", 0.2)], 400, true).unwrap(), "en");
        assert_eq!(language(&[("en", 0.9)], 1200, false), None);
        assert_eq!(language(&[("en", 0.9)], 1600, false).unwrap(), "en");
    }
}
