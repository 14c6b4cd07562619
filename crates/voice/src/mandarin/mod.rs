//! How simplified Chinese is pronounced: words, their syllables, and the tones that change in company.

mod phonemes;
mod sandhi;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::iter;
use std::sync::LazyLock;

use icu_segmenter::WordSegmenter;
use pinyin::ToPinyin;

pub(crate) use phonemes::ipa;

/// The longest phrase that is looked up, in characters.
const MAX_PHRASE: usize = 4;
const PARTICLES: &str = "和与及的在是了对从把被都也就";
const NUMERALS: &str = "零〇一二两三四五六七八九十百千万亿";

/// Phrases in which a character is not read as usual. Ours come last, and so win.
static PHRASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = [include_str!("../../data/phrases.txt"), include_str!("../../data/corrections.txt")];
    lines
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '))
        .collect()
});

/// A character as it is read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Syllable {
    written: char,
    /// Pinyin, with ü.
    sound: &'static str,
    /// 1 to 4, or 5 for the neutral tone.
    tone: u8,
}

impl Syllable {
    /// From pinyin such as `hang2`.
    fn new(written: char, pinyin: &'static str) -> Self {
        let sound = pinyin.trim_end_matches(|c: char| c.is_ascii_digit());
        Self { written, sound, tone: pinyin[sound.len()..].parse().unwrap_or(5) }
    }

    fn usual(written: char) -> Option<Self> {
        Some(Self::new(written, written.to_pinyin()?.with_tone_num_end()))
    }
}

/// Whether `c` is a Chinese character whose reading is known.
pub(crate) fn has_reading(c: char) -> bool {
    c.to_pinyin().is_some()
}

/// `text`, cut wherever it goes into or out of Chinese characters.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let kind = has_reading(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|c| has_reading(c) != kind).unwrap_or(text.len()));
        Some(run)
    })
}

/// One of the [`runs`] in Latin letters, for an English voice.
pub(crate) fn romanized(run: &str) -> String {
    if !run.starts_with(has_reading) {
        return run.to_owned();
    }
    let words = read(run).into_iter().map(|word| word.iter().map(|syllable| syllable.sound).collect::<String>());
    format!(" {} ", words.collect::<Vec<_>>().join(" "))
}

/// A run of Chinese characters in pinyin, with a digit for each tone and v for ü.
pub(crate) fn numbered(run: &str) -> String {
    let spelt = |syllable: &Syllable| format!("{}{} ", syllable.sound.replace('ü', "v"), syllable.tone);
    read(run).iter().flatten().map(spelt).collect()
}

/// The words of a run of Chinese characters.
pub(crate) fn read(run: &str) -> Vec<Vec<Syllable>> {
    let mut syllables: Vec<Syllable> = run.chars().filter_map(Syllable::usual).collect();
    let breaks = WordSegmenter::new_dictionary(Default::default()).segment_str(run);
    let mut breaks: Vec<usize> = breaks.map(|at| run[..at].chars().filter(|&c| has_reading(c)).count()).collect();
    breaks.dedup();

    for at in 0..syllables.len() {
        if let Some(pinyin) = reading_by_place(&syllables, at, &breaks) {
            syllables[at] = Syllable::new(syllables[at].written, pinyin);
        }
    }
    let mut start = 0;
    while start < syllables.len() {
        // The segmenter is greedy, and takes 和会计 for 和会 and 计.
        let follows_a_particle =
            start > 0 && breaks.contains(&(start - 1)) && PARTICLES.contains(syllables[start - 1].written);
        let starts_a_word = breaks.contains(&start) || follows_a_particle;
        // A phrase is whole words or lies inside one, so that 中行 is not found in 其中行人.
        let fits =
            |&end: &usize| (starts_a_word && breaks.contains(&end)) || !breaks.iter().any(|&at| start < at && at < end);
        let mut ends = (start + 2..=syllables.len().min(start + MAX_PHRASE)).rev().filter(fits);
        start = ends.find(|&end| read_as_phrase(&mut syllables[start..end])).unwrap_or(start + 1);
    }
    sandhi::apply(&mut syllables, &breaks);
    breaks.windows(2).map(|word| syllables[word[0]..word[1]].to_vec()).collect()
}

/// Says whether `syllables` are a known phrase.
fn read_as_phrase(syllables: &mut [Syllable]) -> bool {
    let written: String = syllables.iter().map(|syllable| syllable.written).collect();
    let Some(reading) = PHRASES.get(&*written) else { return false };
    for (syllable, pinyin) in syllables.iter_mut().zip(reading.split(' ')) {
        *syllable = Syllable::new(syllable.written, pinyin);
    }
    true
}

/// Some characters are mostly read another way at one end of a word, or as a word by themselves.
fn reading_by_place(syllables: &[Syllable], at: usize, breaks: &[usize]) -> Option<&'static str> {
    let written = |at: Option<usize>| Some(syllables.get(at?)?.written);
    let (before, after) = (written(at.checked_sub(1)), written(Some(at + 1)));
    let follows = |characters: &str| before.is_some_and(|c| characters.contains(c));
    let (starts, ends) = (breaks.contains(&at), breaks.contains(&(at + 1)));
    let (is_alone, is_inside) = (starts && ends, before.is_some() && after.is_some());
    let is_counted = follows(NUMERALS) || follows("几每");
    Some(match syllables[at].written {
        '长' if (starts || follows("很多太更最较全超不")) && !after.is_some_and(|c| "了得出着".contains(c)) => {
            "chang2"
        }
        '得' if is_alone && follows("我你他她们就还也总都") => "dei3",
        '得' if ends && is_inside => "de",
        '地' if is_alone && is_inside && !is_counted && !follows("的在该此各块") => "de",
        '地' if ends && is_inside && before == written(at.checked_sub(2)) => "de",
        '为' if ends && (!starts || follows("称较极最更约值格度率量数额别")) => "wei2",
        '只' if is_alone && is_counted => "zhi1",
        '行' if is_alone && is_counted => "hang2",
        '教' if is_alone => "jiao1",
        '干' if is_alone => "gan4",
        _ => return None,
    })
}
