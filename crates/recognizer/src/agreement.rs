//! Whether the second pass may replace the first.

use booth_protocol::Language;
use booth_protocol::glossary::Glossary;

use crate::numbers;
use crate::words::{distances, words};

/// One word in this many may differ. More is a sign that one pass heard something else altogether.
const WORDS_PER_CHANGE: usize = 3;
/// Each number counts as this one word, as one pass spells numbers out and the other writes digits.
const NUMBER: &str = " 0 ";

/// Whether `second` is close to `first`, and keeps each of its numbers and terms.
pub(crate) fn agrees(first: &str, second: &str, glossary: &Glossary) -> bool {
    let [(first_words, first_numbers), (second_words, second_numbers)] = [first, second].map(|text| {
        let (words, mut numbers) = numbers::take_out(text, NUMBER);
        // 一 is also an article, and a part of many words.
        numbers.retain(|number| number != "1");
        (words, numbers)
    });
    first_numbers == second_numbers && is_close(&first_words, &second_words) && keeps_terms(first, second, glossary)
}

fn is_close(first: &str, second: &str) -> bool {
    let (first, second) = (words(first), words(second));
    let [first, second] = [&first, &second].map(|words| Vec::from_iter(words.iter().map(|(word, _)| word.as_str())));
    let changes = distances(&first, &second)[second.len()];
    !second.is_empty() && changes * WORDS_PER_CHANGE <= first.len().max(second.len())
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
            ("这一经花了两百五十元", "这已经花了250元。"),
        ] {
            assert!(agrees(first, second, &Glossary::default()), "{second}");
        }
    }

    #[test]
    fn a_number_may_not_change_come_or_go() {
        for second in
            ["今年我们的收入涨了50%", "今年我们的收入涨了1.5%", "今年我们的收入涨了不少", "今年我们3个收入涨了15%"]
        {
            assert!(!agrees("今年我们的收入涨了百分之十五", second, &Glossary::default()), "{second}");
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
