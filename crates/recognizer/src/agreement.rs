//! Whether the second pass may replace the first.

use booth_protocol::Language;
use booth_protocol::glossary::Glossary;

use crate::words::{distances, words};

/// One word in this many may differ. More is a sign that one pass heard something else altogether.
const WORDS_PER_CHANGE: usize = 3;
const NUMBER: &str = "#";
const NUMERALS: &str = "零 〇 一 二 两 兩 三 四 五 六 七 八 九 十 百 千 万 萬 亿 億 zero one two three four five six seven eight \
    nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty \
    seventy eighty ninety hundred thousand million billion";
/// These are part of a number only inside or after one.
const LINKS: &str = "点 點 分 之 point and percent";

/// Whether `second` is close to `first`, and keeps each of its terms.
pub(crate) fn agrees(first: &str, second: &str, glossary: &Glossary) -> bool {
    is_close(first, second) && keeps_terms(first, second, glossary)
}

fn is_close(first: &str, second: &str) -> bool {
    let (first, second) = (words(first), words(second));
    let (first, second) = (without_numbers(&first), without_numbers(&second));
    let changes = distances(&first, &second)[second.len()];
    !second.is_empty() && changes * WORDS_PER_CHANGE <= first.len().max(second.len())
}

/// One pass spells numbers out and the other writes digits, so each number counts as the same one word.
fn without_numbers(words: &[(String, usize)]) -> Vec<&str> {
    let mut plain = Vec::new();
    for (word, _) in words {
        let among = |list: &str| list.split(' ').any(|listed| listed == word);
        let numeral = among(NUMERALS) || word.starts_with(|c: char| c.is_ascii_digit());
        if plain.last() != Some(&NUMBER) || !(numeral || among(LINKS)) {
            plain.push(if numeral { NUMBER } else { word });
        }
    }
    plain
}

/// The glossary may be in the other Chinese script than the captions.
fn keeps_terms(first: &str, second: &str, glossary: &Glossary) -> bool {
    let keeps = |first: &str, second: &str| {
        let times = |text: &str, term: &str| text.to_lowercase().matches(&term.to_lowercase()).count();
        let kept = glossary.words_in(second);
        glossary.words_in(first).iter().all(|term| kept.contains(term) && times(second, term) >= times(first, term))
    };
    let keeps_in = |script: Language| keeps(&script.in_script(first), &script.in_script(second));
    glossary.terms().is_empty() || (keeps(first, second) && keeps_in(Language::ZH) && keeps_in(Language::ZH_TW))
}

#[cfg(test)]
mod tests {
    use booth_protocol::glossary::Term;

    use super::*;

    #[test]
    fn punctuation_digits_and_a_few_words_may_change() {
        for (first, second) in [
            ("今天天气很好", "今天，天气真好。"),
            ("在二零二五年涨了百分之三点五", "在2025年涨了3.5%。"),
            ("It cost two hundred and fifty dollars", "it cost 250 dollars."),
        ] {
            assert!(agrees(first, second, &Glossary::default()), "{second}");
        }
    }

    #[test]
    fn other_text_or_half_of_it_is_refused() {
        for second in ["", "。", "今天天", "明日は晴れです", "今天天气很好谢谢大家观看"] {
            assert!(!agrees("今天天气很好", second, &Glossary::default()), "{second}");
        }
    }

    #[test]
    fn no_use_of_a_term_is_undone_in_either_script() {
        let glossary = Glossary::try_from(vec![Term::new("Qwen", "通义")]).unwrap();
        assert!(agrees("we like Qwen a lot", "We liked qwen a lot.", &glossary));
        assert!(!agrees("we like Qwen a lot", "We like Gwen a lot.", &glossary));
        assert!(!agrees("通义就是我们的通义", "通义就是我们的同意", &glossary));
        assert!(!agrees("這就是我們的通義", "這就是我們的同意", &glossary));
    }
}
