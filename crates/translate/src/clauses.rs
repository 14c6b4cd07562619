//! Cuts a growing sentence into clauses that are worth translating by themselves, and joins their translations.

use booth_protocol::{Language, is_unspaced};

use crate::script::weight;
use crate::words;

/// The [`weight`] from which a clause may end at a mark, before a conjunction, before any phrase, or anywhere: about 5,
/// 6, 7 and 11 words. A shorter one says too little to be translated rightly. The listener waits for half of a clause
/// on top of the two seconds that the models take, so a longer one would put them over four seconds behind.
const AT_MARK: usize = 24;
const AT_CONJUNCTION: usize = 30;
const AT_PHRASE: usize = 38;
const ANYWHERE: usize = 60;
const CONJUNCTIONS: &str = "and but or so because although though while when where which if unless until before after";
/// Not "of", whose two sides change places in Chinese.
const PHRASE_OPENERS: &str = "that who whose how why as than to in on at by for from with into about during including";
const CHINESE_CONJUNCTIONS: [&str; 9] = ["但是", "可是", "所以", "因为", "因為", "然后", "然後", "而且", "如果"];
/// English words that have a capital only at the start of a sentence.
const COMMON_WORDS: &str = "a an the this that these those it we you he she they there and but or so because if when \
                            then which in on at to for with by from as also even";

/// What has become of the clauses of one sentence.
#[derive(Debug, Default)]
pub(crate) struct Clauses {
    /// The start of the settled source that has been translated.
    done: String,
    /// The start that has been asked about. It is longer while an answer is due, or after one has failed.
    asked: String,
}

impl Clauses {
    pub fn has_begun(&self) -> bool {
        !self.done.is_empty()
    }

    /// The end of `settled` that is not translated. `settled` only ever grows.
    pub fn open<'a>(&self, settled: &'a str) -> &'a str {
        settled.strip_prefix(&self.done).unwrap_or_default()
    }

    /// All the whole clauses that wait, so that a translator that is behind gets them in one piece. What is
    /// `unsettled` may show that one has ended.
    pub fn next<'a>(&mut self, settled: &'a str, unsettled: &str) -> Option<&'a str> {
        let fresh = settled.strip_prefix(&self.asked)?;
        let end = self.asked.len() + last_end(fresh, unsettled)?;
        settled[..end].clone_into(&mut self.asked);
        Some(self.open(&settled[..end]))
    }

    /// What [`Self::next`] last gave has been translated.
    pub fn answered(&mut self) {
        self.done.clone_from(&self.asked);
    }

    /// What is left to translate of the finished sentence, which may correct the words that were settled.
    pub fn rest(&self, sentence: &str) -> String {
        if !self.has_begun() {
            return sentence.to_owned();
        }
        let script = if self.done.contains(is_unspaced) { Language::ZH } else { Language::EN };
        let (done, sentence) = (self.done.trim(), sentence.trim());
        let (head, tail) = sentence.split_at(words::covered(done, sentence, script));
        let mut parts = words::missing_clauses(head, done, script);
        parts.push(tail.trim_start_matches(|c| is_mark(c) || c == ' '));
        parts.retain(|part| !part.is_empty());
        parts.join(if script.is_spaced() { ", " } else { "，" })
    }
}

/// Where the last whole clause of `text` ends.
fn last_end(text: &str, ahead: &str) -> Option<usize> {
    let ends = std::iter::successors(first_end(text, ahead), |&end| Some(end + first_end(&text[end..], ahead)?));
    ends.last()
}

fn first_end(text: &str, ahead: &str) -> Option<usize> {
    let ends_here = |&at: &usize| {
        let (clause, rest) = text.split_at(at);
        let rest = if rest.is_empty() { ahead } else { rest };
        (ends_with_mark(clause, rest) && weight(clause) >= AT_MARK)
            || (begins_with_conjunction(rest) && weight(clause) >= AT_CONJUNCTION)
            || (begins_with(PHRASE_OPENERS, rest) && weight(clause) >= AT_PHRASE)
    };
    let mut places = text.char_indices().map(|(at, c)| at + c.len_utf8());
    places.find(ends_here).or((weight(text) >= ANYWHERE).then_some(text.len()))
}

fn is_mark(c: char) -> bool {
    ",.;:?!，。；：？！".contains(c)
}

/// Not the marks inside 25,000 and 3.5, nor the dots of Dr. and U.S.
fn ends_with_mark(clause: &str, rest: &str) -> bool {
    let Some(mark) = clause.chars().next_back().filter(|&c| is_mark(c)) else { return false };
    let word = clause[..clause.len() - mark.len_utf8()].rsplit(' ').next().unwrap_or_default();
    let is_abbreviation =
        mark == '.' && word.starts_with(char::is_uppercase) && (word.len() <= 3 || word.contains('.'));
    let stands_apart = !mark.is_ascii() || !rest.starts_with(|c: char| c.is_ascii_graphic());
    stands_apart && !is_abbreviation
}

fn begins_with_conjunction(text: &str) -> bool {
    begins_with(CONJUNCTIONS, text) || CHINESE_CONJUNCTIONS.iter().any(|it| text.starts_with(it))
}

fn begins_with(list: &str, text: &str) -> bool {
    text.strip_prefix(' ').and_then(|text| text.split(' ').next()).is_some_and(|word| is_among(list, word))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A model ends any text with a full stop. Where the speaker did not, it becomes a comma.
pub(crate) fn left_open(translation: &str, clause: &str, target: Language) -> String {
    let comma = match target.code() {
        _ if clause.trim_end().ends_with(['.', '?', '!', '。', '？', '！']) => return translation.to_owned(),
        "zh" | "yue" => "，",
        "ja" => "、",
        "en" => ",",
        // In the others the next clause would keep its capital, so each is left a short sentence.
        _ => return translation.to_owned(),
    };
    // The dot of "U.S." stays.
    let has_stop = translation.ends_with('。') || ends_with_mark(translation, "");
    match translation.strip_suffix(['.', '。']).filter(|_| has_stop) {
        Some(bare) => format!("{bare}{comma}"),
        None => translation.to_owned(),
    }
}

/// `translation` as it goes on from `committed`: in mid-sentence, without the capital that a model begins with.
pub(crate) fn going_on(committed: &str, translation: &str, target: Language) -> String {
    let first = translation.split([' ', ',', '\'']).next().unwrap_or_default();
    let is_inside = !committed.is_empty() && !committed.ends_with(['.', '?', '!']);
    let is_capitalised = !first.chars().skip(1).any(char::is_uppercase);
    if target == Language::EN && is_inside && is_capitalised && is_among(COMMON_WORDS, first) {
        return first.to_lowercase() + &translation[first.len()..];
    }
    translation.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The clauses that come of settling `pieces` one by one, and then the rest of `sentence`.
    fn cut(pieces: impl IntoIterator<Item = impl AsRef<str>>, sentence: &str) -> Vec<String> {
        let (mut clauses, mut settled, mut all) = (Clauses::default(), String::new(), Vec::new());
        for piece in pieces {
            settled += piece.as_ref();
            all.extend(clauses.next(&settled, "").map(|clause| clause.trim().to_owned()));
            clauses.answered();
        }
        all.push(clauses.rest(sentence));
        all
    }

    fn by_words(sentence: &str) -> Vec<String> {
        cut(sentence.split(' ').map(|word| format!(" {word}")), sentence)
    }

    #[test]
    fn a_clause_ends_at_a_mark_or_a_conjunction_and_a_short_one_joins_the_next() {
        let clauses =
            ["Well, when the bridge was opened,", "nobody in the village had ever owned a motor car", "but me."];
        assert_eq!(by_words(&clauses.join(" ")), clauses);
        let chinese = "今天，天气真的非常好，我们大家打算一起走路去图书馆学习然后回家。";
        let expected = ["今天，天气真的非常好，", "我们大家打算一起走路去图书馆学习", "然后回家。"];
        assert_eq!(cut(chinese.chars().map(String::from), chinese), expected);
    }

    #[test]
    fn a_long_clause_ends_before_a_phrase() {
        let clauses = ["The harbour master's weekly report warned", "that the old wall had cracked"];
        assert_eq!(by_words(&clauses.join(" ")), clauses);
        assert_eq!(Clauses::default().next(clauses[0], " that"), Some(clauses[0]));
    }

    #[test]
    fn a_number_or_an_abbreviation_is_not_cut() {
        let sentence = "The whole new ward of Dr. Li of the U.S. cost 25,000.50";
        assert_eq!(by_words(sentence), [sentence]);
    }

    #[test]
    fn speech_with_no_mark_is_cut_in_the_end_and_none_of_it_is_lost() {
        let sentence = Vec::from_iter((0..50).map(|n| format!("word{n}"))).join(" ");
        let clauses = by_words(&sentence);
        assert_eq!((clauses.len(), clauses.join(" ")), (6, sentence));
    }

    #[test]
    fn clauses_that_pile_up_or_fail_are_asked_for_together() {
        let (first, second) = ("The first train left at noon,", " the second one left at three,");
        assert_eq!(cut([[first, second, " so"].concat()], "")[0], [first, second].concat());
        let mut clauses = Clauses::default();
        assert_eq!([clauses.next(first, ""), clauses.next(first, "")], [Some(first), None]);
        assert_eq!(clauses.next(&[first, second].concat(), "").unwrap(), [first, second].concat());
    }

    #[test]
    fn a_corrected_sentence_gives_what_is_new_wherever_it_stands() {
        let rest = |sentence| cut(["We took the early train to Leeds,"], sentence).pop().unwrap();
        assert_eq!(rest("We took an early train to Leeds. It was late."), "It was late.");
        assert_eq!(rest("We took the early train to Leeds."), "");
        assert_eq!(
            rest("Good morning everyone, we took the early train to Leeds, alas."),
            "Good morning everyone, alas."
        );
    }

    #[test]
    fn translations_of_clauses_read_as_one_sentence() {
        assert_eq!(left_open("天气很好。", "It is fine,", Language::ZH), "天气很好，");
        assert_eq!(left_open("天气很好。", "It is fine.", Language::ZH), "天气很好。");
        assert_eq!(left_open("It is fine.", "天气很好，", Language::EN), "It is fine,");
        assert_eq!(left_open("In the U.S.", "在美国，", Language::EN), "In the U.S.");
        for (next, joined) in [("We're going.", "we're going."), ("IT is down.", "IT is down."), ("Li is.", "Li is.")] {
            assert_eq!(going_on("It is fine,", next, Language::EN), joined);
            assert_eq!(going_on("It is fine.", next, Language::EN), next);
        }
    }
}
