//! The glossary: mends its terms in the transcript, and has the translation use them.
//!
//! Prompted with a whole glossary, Whisper writes terms that nobody said. So a term is considered only where the
//! transcript has something that sounds like it, and then the model, prompted with that term, weighs the two spellings.

mod sound;

use std::collections::HashMap;
use std::ops::Range;

use booth_protocol::glossary::{Glossary, Term};
use booth_protocol::{Language, is_unspaced};
use booth_whisper::{Favoured, Task, Token, Vocabulary};

use self::sound::Sound;
use super::ear::{Ear, Encoded, Writing};
use super::script::{self, Unit};
use super::timing::Word;
use crate::Error;

/// The most units that a term is heard as.
const LONGEST_SPAN: usize = 8;
/// Each weighing is a pass of the decoder, so only the nearest few of a look get one. The last look has more.
const MOST_WEIGHED: usize = 4;
/// More pairs than this in one sentence would crowd it out of the prompt.
const MOST_PAIRS: usize = 12;
/// What a lone term gains over Whisper's own spelling, and what it loses for sounding otherwise, or for taking half of
/// a word that makes sense as it is. They are natural logarithms of odds.
const FAVOUR: f32 = 8.0;
const DOUBT_PER_DISTANCE: f32 = 12.0;
const DOUBT_OF_SPLIT_WORD: f32 = 4.0;
/// How far around a term's words the translation may attend when it writes the term, in frames of 20 ms.
const REACH: usize = 5;

#[derive(Default)]
pub(super) struct Terms {
    glossary: Glossary,
    sounds: Vec<(String, Sound)>,
}

/// What has been decided about one sentence's words: for each that was looked at, the term that it is, if any.
#[derive(Default)]
pub(super) struct Mends(HashMap<String, Option<String>>);

/// A term that was said, with the English that the glossary gives it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Pair {
    pub english: String,
    frames: Range<usize>,
}

struct Candidate<'a> {
    units: Range<usize>,
    term: &'a str,
    distance: f32,
}

impl Terms {
    pub fn new(glossary: &Glossary) -> Self {
        let sides = glossary.terms().iter().flat_map(Term::sides);
        Self {
            sounds: sides.filter_map(|side| Some((side.to_owned(), Sound::of(side)?))).collect(),
            glossary: glossary.clone(),
        }
    }

    /// The more terms there are, the more often one sounds like something by chance, and the nearer it has to be.
    fn furthest(&self) -> f32 {
        (0.72 - 0.06 * (self.sounds.len() as f32).ln()).clamp(0.15, 0.45)
    }

    /// How much less likely than what Whisper wrote a term may be, and still be taken.
    fn favour(&self, distance: f32, splits_word: bool) -> f32 {
        let doubt = (self.sounds.len() as f32).ln() + DOUBT_PER_DISTANCE * distance;
        FAVOUR - doubt - if splits_word { DOUBT_OF_SPLIT_WORD } else { 0.0 }
    }

    /// Respells what was a term in `transcript`. Its last word is left alone unless it is `over`.
    pub fn mend(
        &self,
        ear: &mut Ear,
        encoded: &Encoded,
        language: Language,
        transcript: &mut Writing,
        mends: &mut Mends,
        over: bool,
    ) -> Result<(), Error> {
        if self.sounds.is_empty() {
            return Ok(());
        }
        let mut candidates = self.candidates(transcript, language, mends, over);
        candidates.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(b.units.len().cmp(&a.units.len())));
        let mut taken: Vec<Range<usize>> = Vec::new();
        let mut weighings = 0..if over { 3 * MOST_WEIGHED } else { MOST_WEIGHED };
        for Candidate { units, term, distance } in candidates {
            let heard = script::join(&transcript.units[units.clone()]);
            if taken.iter().any(|other| other.start < units.end && units.start < other.end) {
                continue;
            }
            if weighings.next().is_none() {
                // The next look tries it again.
                mends.0.remove(&heard);
                continue;
            }
            let term = language.in_script(term);
            let is_inside_word = |&at: &usize| transcript.units.get(at).is_some_and(|unit| !unit.starts_word);
            let favour = self.favour(distance, [units.start, units.end].iter().any(is_inside_word));
            if lead_of(ear, encoded, language, transcript, &units, &term)? + favour > 0.0 {
                mends.0.insert(heard, Some(term));
                taken.push(units);
            }
        }
        respell(&mut transcript.units, mends);
        Ok(())
    }

    /// The runs of words not yet looked at that sound like a term. What is a term already is none.
    fn candidates(
        &self,
        transcript: &Writing,
        language: Language,
        mends: &mut Mends,
        over: bool,
    ) -> Vec<Candidate<'_>> {
        let units = &transcript.units[..transcript.units.len().saturating_sub(usize::from(!over))];
        let text = script::join(units);
        let written = self.glossary.words_in(&text);
        let terms: Vec<_> = written.iter().filter_map(|term| units_of(units, term)).collect();
        let mut candidates = Vec::new();
        for span in spans(units) {
            let heard = script::join(&units[span.clone()]);
            // It may hold a shorter term, but must not cut into one.
            let spoils = |term: &Range<usize>| {
                term.start < span.end
                    && span.start < term.end
                    && !(span.len() > term.len() && span.start <= term.start && term.end <= span.end)
            };
            if terms.iter().any(spoils) || mends.0.contains_key(&heard) {
                continue;
            }
            let sound = Sound::of(&heard);
            let near = self
                .sounds
                .iter()
                .filter_map(|(term, other)| Some((term, sound.as_ref()?.distance(other, self.furthest())?)));
            let near =
                near.filter(|(term, _)| !heard.to_lowercase().contains(&language.in_script(term).to_lowercase()));
            candidates.extend(near.map(|(term, distance)| Candidate { units: span.clone(), term, distance }));
            mends.0.insert(heard, None);
        }
        candidates
    }

    /// Whether `other` is the English for what was `said`. Of two in Latin letters, that is the one in the second column.
    fn is_english(&self, other: &str, said: &str) -> bool {
        let is_latin = |text: &str| text.chars().all(|letter| !letter.is_alphabetic() || letter <= '\u{24f}');
        is_latin(other) && (!is_latin(said) || self.glossary.terms().iter().any(|entry| entry.term == said))
    }

    /// The terms among `words` that have an English translation.
    pub fn pairs(&self, words: &[Word]) -> Vec<Pair> {
        let texts = || words.iter().map(|word| word.text.as_str());
        let pairs = self.glossary.pairs_in(&texts().collect::<String>());
        let timed =
            pairs.into_iter().filter(|&(said, other)| self.is_english(other, said)).filter_map(|(said, english)| {
                let said = &words[place_of(texts(), said)?];
                Some(Pair {
                    english: english.to_owned(),
                    frames: said.first()?.onset.saturating_sub(REACH)..said.last()?.last_onset + REACH,
                })
            });
        timed.take(MOST_PAIRS).collect()
    }
}

impl Pair {
    /// Text for the translation to carry on from, which puts the terms in its mind.
    pub fn prompt(pairs: &[Self]) -> String {
        let terms: Vec<&str> = pairs.iter().map(|pair| pair.english.as_str()).collect();
        if terms.is_empty() { String::new() } else { format!(" This is about {}.", terms.join(", ")) }
    }

    pub fn favoured(&self, vocabulary: &Vocabulary) -> Favoured {
        let mut letters = self.english.chars();
        let capitalised: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let spellings = [&self.english, &capitalised].map(|spelling| vocabulary.encode(&format!(" {spelling}")));
        Favoured { spellings: spellings.into(), frames: self.frames.clone() }
    }

    /// The terms that `translation` lacks, to put after it.
    pub fn afterthought(pairs: &[Self], translation: &str) -> String {
        let translation = translation.to_lowercase();
        let missing =
            pairs.iter().map(|pair| pair.english.as_str()).filter(|term| !translation.contains(&term.to_lowercase()));
        let missing: Vec<&str> = missing.collect();
        if missing.is_empty() { String::new() } else { format!(" ({})", missing.join(", ")) }
    }
}

/// How much likelier `term` is than the transcript's `units`, when the decoder has been prompted with it.
fn lead_of(
    ear: &mut Ear,
    encoded: &Encoded,
    language: Language,
    transcript: &Writing,
    units: &Range<usize>,
    term: &str,
) -> Result<f32, Error> {
    let vocabulary = ear.model.vocabulary();
    let tokens: Vec<Token> = transcript.pieces.iter().map(|piece| piece.token).collect();
    let [start, end] = [units.start, units.end].map(|at| script::end_of(&transcript.units[..at]));
    let prompt =
        if language.is_spaced() { format!(" {term}.") } else { format!("{}{term}。", script::prompt(language)) };
    let header = vocabulary.header(language.code(), Task::Transcribe, &vocabulary.encode(&prompt))?;
    let space = if vocabulary.bytes(tokens[start]).starts_with(b" ") { " " } else { "" };
    // The token after it shows whether the term has used up the same sound.
    let next = tokens.get(end..=end).unwrap_or_default();
    let endings =
        [[&tokens[start..end], next].concat(), [&vocabulary.encode(&format!("{space}{term}")), next].concat()];
    let scores = ear.model.weigh(&encoded.encoding, &[&header, &tokens[..start]].concat(), &endings)?;
    Ok(scores[1] - scores[0])
}

/// Every run of words with no mark among them.
fn spans(units: &[Unit]) -> impl Iterator<Item = Range<usize>> {
    (0..units.len()).flat_map(move |start| {
        let words = units[start..].iter().take(LONGEST_SPAN).take_while(|unit| unit.is_word()).count();
        (1..=words).rev().map(move |length| start..start + length)
    })
}

fn units_of(units: &[Unit], term: &str) -> Option<Range<usize>> {
    place_of(units.iter().map(|unit| unit.text.as_str()), term)
}

/// Which of the `parts` of a text hold `term`, in any letter case.
fn place_of<'a>(parts: impl Iterator<Item = &'a str>, term: &str) -> Option<Range<usize>> {
    let (mut text, mut ends, term) = (String::new(), Vec::new(), term.to_lowercase());
    for part in parts {
        text += &part.to_lowercase();
        ends.push(text.len());
    }
    let start = text.find(&term)?;
    Some(ends.partition_point(|&end| end <= start)..ends.partition_point(|&end| end < start + term.len()) + 1)
}

fn respell(units: &mut Vec<Unit>, mends: &Mends) {
    let term_at = |span: Range<usize>| Some((mends.0.get(&script::join(&units[span.clone()]))?.clone()?, span));
    let mut found: Vec<(String, Range<usize>)> = Vec::new();
    for (term, span) in spans(units).filter_map(term_at) {
        found.extend(found.last().is_none_or(|(_, before)| before.end <= span.start).then_some((term, span)));
    }
    for (term, span) in found.into_iter().rev() {
        let heard = &mut units[span.clone()];
        if term.contains(is_unspaced) {
            // A character for a character, as some of them may be committed already.
            let mut letters = term.chars().filter(|letter| letter.is_alphanumeric());
            for (i, unit) in heard.iter_mut().enumerate() {
                unit.text = letters.by_ref().take(unit.text.chars().count()).collect();
                unit.starts_word = i == 0;
            }
        } else {
            let space = if heard[0].text.starts_with(' ') { " " } else { "" };
            let whole = Unit { text: format!("{space}{term}"), starts_word: true, ..heard[heard.len() - 1].clone() };
            units.splice(span, [whole]);
        }
    }
}
