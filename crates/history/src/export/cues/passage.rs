//! Where a text may be broken, and how well.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use booth_protocol::{Language, is_han, sentence_end};
use icu_segmenter::WordSegmenter;
use jieba_rs::Jieba;
use unicode_linebreak::linebreaks;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::LINE_COLUMNS;

const CLAUSE_MARKS: &[char] = &[',', ';', ':', '—', '–', '…', '，', '；', '：'];
const CLOSERS: &[char] = &['"', '\'', '”', '’', ')', '）', '」', '』', '》', ' '];
/// Words that begin a phrase.
const OPENERS: &str = "about after although and as at because before between but by during for from if in into on or \
    since so than that through to unless until when where whether which while who with without \
    但是 但 因为 因為 所以 如果 虽然 雖然 而且 而 并且 並且 并 並 或者 或 以及 和 与 與 然后 然後 为了 為了 由于 由於 在 把 被 从 從";
/// Words that belong to the next one. So do those above.
const LEANERS: &str =
    "a an dr. her his its mr. mrs. ms. my no not of our the their very your 不 没 沒 很 最 第 每 这 這 那";
/// Words that belong to the one before, and that the dictionary sets apart from it.
const TAILS: &str = "的 地 得 了 着 著 过 過 到 们 們 吗 嗎 呢 吧 啊 上 下 中 里 裡 内 內 时 時 后 後 性 化 者 \
    个 個 年 月 日 号 號 万 萬 亿 億 の は が を に で と も へ";

/// What lies between two pieces of text, from the best place for a break to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seam {
    Sentence,
    Clause,
    Phrase,
    Word,
    /// Between two words that are read as one.
    Tight,
    /// Inside a word that no line could hold.
    Letter,
}

impl Seam {
    /// How much a break here hinders a reader. Every cost of a layout is on this scale.
    pub fn cost(self) -> f64 {
        match self {
            Self::Sentence => 0.0,
            Self::Clause => 10.0,
            Self::Phrase => 35.0,
            Self::Word => 50.0,
            Self::Tight => 110.0,
            Self::Letter => 200.0,
        }
    }

    fn between(before: &str, last_word: &str, next_word: &str) -> Self {
        let is_in = |list: &str, word: &str| list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word.trim()));
        // A dictionary that lacks a word gives its characters one by one.
        let is_lone = |word: &str| word.chars().count() == 1;
        if before.trim_end_matches(CLOSERS).ends_with(CLAUSE_MARKS) {
            Self::Clause
        } else if before.ends_with('、') {
            Self::Phrase
        } else if is_in(TAILS, next_word) || is_in(LEANERS, last_word) || is_in(OPENERS, last_word) {
            Self::Tight
        } else if is_in(OPENERS, next_word) {
            Self::Phrase
        } else if !before.ends_with(' ') && !is_in(TAILS, last_word) && is_lone(last_word) && is_lone(next_word) {
            Self::Tight
        } else {
            Self::Word
        }
    }
}

/// A place where a line may end.
pub struct Stop {
    at: usize,
    column: usize,
    pub seam: Seam,
    /// How many sentences have ended by here.
    sentences: usize,
    /// How much of the speech has been said by here, from 0 to 1.
    pub share: f64,
}

/// The text from one stop to another, by their numbers.
pub type Part = Range<usize>;

/// A text with no line break, and its stops, which include its two ends.
pub struct Passage<'a> {
    text: &'a str,
    pub stops: Vec<Stop>,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str) -> Self {
        let all_letters = letters(text).max(1) as f64;
        let mut stops = vec![Stop { at: 0, column: 0, seam: Seam::Sentence, sentences: 0, share: 0.0 }];
        let (mut start, mut column, mut said, mut sentences) = (0, 0, 0, 0);
        for (at, seam) in seams(text) {
            let piece = &text[std::mem::replace(&mut start, at)..at];
            (column, said) = (column + piece.width(), said + letters(piece));
            sentences += usize::from(seam == Seam::Sentence);
            stops.push(Stop { at, column, seam, sentences, share: said as f64 / all_letters });
        }
        Self { text, stops }
    }

    pub fn whole(&self) -> Part {
        0..self.stops.len() - 1
    }

    pub fn text(&self, part: &Part) -> &'a str {
        self.text[self.stops[part.start].at..self.stops[part.end].at].trim()
    }

    pub fn width(&self, part: &Part) -> usize {
        let (start, end) = (&self.stops[part.start], &self.stops[part.end]);
        end.column - start.column - usize::from(self.text[start.at..end.at].ends_with(' '))
    }

    pub fn shares(&self, part: &Part) -> Range<f64> {
        self.stops[part.start].share..self.stops[part.end].share
    }

    /// Whether a sentence ends inside `part`, which is not empty.
    pub fn spans_sentences(&self, part: &Part) -> bool {
        self.stops[part.end - 1].sentences > self.stops[part.start].sentences
    }

    /// The stops inside `part` that are at least as good as `seam`.
    pub fn inside(&self, part: &Part, seam: Seam) -> impl Iterator<Item = usize> {
        (part.start + 1..part.end).filter(move |&stop| self.stops[stop].seam <= seam)
    }
}

/// What is spoken of a text, whatever its spaces and marks.
pub fn letters(text: &str) -> usize {
    text.chars().filter(|letter| letter.is_alphanumeric()).count()
}

/// Unicode's own dictionary cuts everyday Chinese words such as 图书馆 in two, so Chinese gets a better one.
fn word_ends(text: &str) -> HashSet<usize> {
    static CHINESE: LazyLock<Jieba> = LazyLock::new(Jieba::new);
    let is_japanese = text.contains(|letter| matches!(letter, 'ぁ'..='ヺ'));
    if is_japanese || !text.contains(is_han) {
        return WordSegmenter::new_dictionary(Default::default()).segment_str(text).collect();
    }
    // It knows simplified characters, which stand for the traditional ones one for one.
    let ends = Vec::from_iter(text.char_indices().map(|(at, letter)| at + letter.len_utf8()));
    let simplified = Language::ZH.in_script(text);
    CHINESE
        .cut(&simplified, true)
        .iter()
        .filter_map(|word| ends.get(word.end - 1).copied())
        .chain([text.len()])
        .collect()
}

/// Unicode lets a line end between any two Chinese characters, so a dictionary must agree that a word ends there.
fn seams(text: &str) -> Vec<(usize, Seam)> {
    let word_ends = word_ends(text);
    let stops = std::iter::successors(sentence_end(text, 0), |&end| sentence_end(text, end));
    let sentences: HashSet<usize> = stops.map(|end| text.len() - text[end..].trim_start().len()).collect();
    // Thai, Lao, Burmese and Khmer have no spaces either, and for them Unicode leaves it all to the dictionary.
    let is_unmarked =
        |letter| matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    let unmarked = word_ends
        .iter()
        .copied()
        .filter(|&at| text[..at].ends_with(is_unmarked) && text[at..].starts_with(is_unmarked));
    let allowed = linebreaks(text).map(|(at, _)| at).filter(|at| word_ends.contains(at));
    let ends = Vec::from_iter(BTreeSet::from_iter(allowed.chain(unmarked).chain([0])));
    let mut seams = Vec::new();
    for (index, pair) in ends.windows(2).enumerate() {
        let (start, end) = (pair[0], pair[1]);
        let word = &text[start..end];
        if word.trim_end().width() > LINE_COLUMNS {
            let letters = word.trim_end().char_indices().skip(1).filter(|(_, letter)| letter.width() != Some(0));
            seams.extend(letters.map(|(at, _)| (start + at, Seam::Letter)));
        }
        let next_word = ends.get(index + 2).filter(|_| !sentences.contains(&end)).map(|&next| &text[end..next]);
        let seam =
            |next: &str| Seam::between(&text[..end], word, next.trim_end_matches(|mark: char| !mark.is_alphanumeric()));
        seams.push((end, next_word.map_or(Seam::Sentence, seam)));
    }
    seams
}
