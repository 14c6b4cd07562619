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
const NUMERALS: &str = "零〇一二两三四五六七八九十百千万亿";

/// Phrases in which a character has another reading than its usual one. Ours come last, and so win.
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
pub(crate) fn is_han(c: char) -> bool {
    c.to_pinyin().is_some()
}

/// `text`, cut wherever it goes into or out of Chinese characters.
pub(crate) fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let kind = is_han(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|c| is_han(c) != kind).unwrap_or(text.len()));
        Some(run)
    })
}

/// One of the [`runs`] in Latin letters, for an English voice.
pub(crate) fn romanized(run: &str) -> String {
    if !run.starts_with(is_han) {
        return run.to_owned();
    }
    let words = read(run).into_iter().map(|word| word.iter().map(|syllable| syllable.sound).collect::<String>());
    format!(" {} ", words.collect::<Vec<_>>().join(" "))
}

/// The words of a run of Chinese characters.
pub(crate) fn read(run: &str) -> Vec<Vec<Syllable>> {
    let mut syllables: Vec<Syllable> = run.chars().filter_map(Syllable::usual).collect();
    let breaks = WordSegmenter::new_dictionary(Default::default()).segment_str(run);
    let mut breaks: Vec<usize> = breaks.map(|at| run[..at].chars().filter(|&c| is_han(c)).count()).collect();
    breaks.dedup();

    for word in breaks.windows(2).filter(|word| word[1] - word[0] == 1) {
        read_alone(&mut syllables, word[0]);
    }
    let mut start = 0;
    while start < syllables.len() {
        // A phrase is whole words or lies inside one, so that 中行 is not found in 其中行人.
        let fits = |&end: &usize| {
            (breaks.contains(&start) && breaks.contains(&end)) || !breaks.iter().any(|&at| start < at && at < end)
        };
        let ends = (start + 2..=syllables.len().min(start + MAX_PHRASE)).rev().filter(fits);
        start = ends.into_iter().find(|&end| read_as_phrase(&mut syllables[start..end])).unwrap_or(start + 1);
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

/// Some characters are mostly read another way when they are a word by themselves.
fn read_alone(syllables: &mut [Syllable], at: usize) {
    let before = at.checked_sub(1).map(|at| syllables[at].written);
    let follows = |characters: &str| before.is_some_and(|c| characters.contains(c));
    let is_counted = follows(NUMERALS) || follows("几每这那");
    let is_inside = before.is_some() && at + 1 < syllables.len();
    let pinyin = match syllables[at].written {
        '长' if !syllables.get(at + 1).is_some_and(|next| "了得出着".contains(next.written)) => "chang2",
        '得' if follows("我你他她们就还也总都") => "dei3",
        '得' if is_inside => "de",
        '地' if is_inside && !is_counted && !follows("的在该此各块") => "de",
        '只' if is_counted && !follows("这那") => "zhi1",
        '行' if is_counted => "hang2",
        '为' if follows("称较极最更约值格度率量数额别") => "wei2",
        '教' => "jiao1",
        '干' => "gan4",
        _ => return,
    };
    syllables[at] = Syllable::new(syllables[at].written, pinyin);
}
