//! What a text's letters show: how much it says, and whether it can be in the target language.

use booth_protocol::{Language, is_han};

use crate::Request;

/// Roughly how much a text says, in Latin letters.
pub(crate) fn weight(text: &str) -> usize {
    text.chars().map(|c| if matches!(script(c), Some(Script::Han | Script::Hangul)) { 3 } else { 1 }).sum()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Script {
    Latin,
    Han,
    Hangul,
    Other,
}

/// Kana go with Han, as Japanese mixes them.
fn script(c: char) -> Option<Script> {
    c.is_alphabetic().then_some(match c {
        ..='\u{2ff}' | '\u{1e00}'..='\u{1eff}' => Script::Latin,
        '\u{3000}'..='\u{30ff}' => Script::Han,
        _ if is_han(c) => Script::Han,
        '\u{ac00}'..='\u{d7af}' => Script::Hangul,
        _ => Script::Other,
    })
}

fn scripts_of(language: Language) -> &'static [Script] {
    const OTHERS: &str = "am ar as ba be bg bn bo el fa gu he hi hy ka kk km kn lo mk ml mn mr my ne pa ps ru sa sd si ta te tg th tt uk ur yi";
    match language.code() {
        "zh" | "yue" | "ja" => &[Script::Han],
        "ko" => &[Script::Hangul],
        "sr" | "uz" => &[Script::Latin, Script::Other],
        code if OTHERS.split(' ').any(|other| other == code) => &[Script::Other],
        _ => &[Script::Latin],
    }
}

/// Whether it is mostly in a script that the target is not written in, or just the source again.
pub(crate) fn is_wrong_language(text: &str, request: &Request) -> bool {
    let scripts = scripts_of(request.direction.target);
    let bare = request.terms.iter().fold(text.to_owned(), |text, (_, translation)| text.replace(translation, " "));
    // Names stay in Latin letters in any language.
    let is_name = |word: &&str| word.contains(char::is_uppercase);
    let latin = bare.split(|c| script(c) != Some(Script::Latin)).filter(|word| !word.is_empty());
    let count = |wanted| bare.chars().filter(|&c| script(c) == Some(wanted)).count();
    let amounts = [
        (Script::Latin, latin.filter(|word| scripts.contains(&Script::Latin) || !is_name(word)).count()),
        (Script::Han, count(Script::Han)),
        (Script::Hangul, count(Script::Hangul)),
        (Script::Other, count(Script::Other).div_ceil(5)),
    ];
    let total = |native: bool| -> usize {
        amounts.iter().filter(|(script, _)| scripts.contains(script) == native).map(|(_, amount)| amount).sum()
    };
    let same_script = request.direction.source.is_some_and(|source| scripts_of(source) == scripts);
    let is_echo = same_script && weight(text) > 24 && text == request.source;
    total(false) > total(true) || is_echo
}
