//! Pinyin in the symbols that Kokoro was trained on.

use super::Syllable;

/// Those of two letters come first.
#[rustfmt::skip]
const INITIALS: &[(&str, &str)] = &[
    ("zh", "ꭧ"), ("ch", "ꭧʰ"), ("sh", "ʂ"), ("b", "p"), ("p", "pʰ"), ("m", "m"), ("f", "f"), ("d", "t"), ("t", "tʰ"),
    ("n", "n"), ("l", "l"), ("g", "k"), ("k", "kʰ"), ("h", "x"), ("j", "ʨ"), ("q", "ʨʰ"), ("x", "ɕ"), ("r", "ɻ"),
    ("z", "ʦ"), ("c", "ʦʰ"), ("s", "s"),
];

/// The finals that do not sound as they are spelt.
#[rustfmt::skip]
const FINALS: &[(&str, &str)] = &[
    ("e", "ɤ"), ("en", "ən"), ("eng", "əŋ"), ("er", "ɚ"), ("ang", "aŋ"), ("ao", "au"), ("o", "wo"), ("ong", "ʊŋ"),
    ("ia", "ja"), ("ian", "jɛn"), ("iang", "jaŋ"), ("iao", "jau"), ("ie", "je"), ("iu", "jou"), ("iou", "jou"),
    ("ing", "iŋ"), ("io", "jo"), ("iong", "jʊŋ"), ("ua", "wa"), ("uai", "wai"), ("uan", "wan"), ("uang", "waŋ"),
    ("ui", "wei"), ("uei", "wei"), ("un", "wən"), ("uen", "wən"), ("ueng", "wəŋ"), ("uo", "wo"), ("ü", "y"),
    ("üe", "ɥe"), ("üan", "ɥɛn"), ("ün", "yn"), ("ê", "e"),
];

/// Spelling puts y or w where there is no initial. The longer of two that start alike is first.
const GLIDES: &[(&str, &str)] = &[("yu", "ü"), ("yi", "i"), ("y", "i"), ("wu", "u"), ("w", "u")];

pub(crate) fn ipa(syllable: &Syllable) -> String {
    // A hum, as in 嗯, has no vowel to carry its tone.
    let sound = if matches!(syllable.sound, "n" | "ng" | "m") { "en" } else { syllable.sound };
    let starts = |(spelt, _): &&(&str, &str)| sound.starts_with(spelt);
    let (initial, onset) = INITIALS.iter().find(starts).copied().unwrap_or_default();
    let rest = &sound[initial.len()..];
    let spelt = match GLIDES.iter().find(starts) {
        Some((glide, vowel)) => rest.replacen(glide, vowel, 1),
        None if matches!(initial, "j" | "q" | "x") && rest.starts_with('u') => rest.replacen('u', "ü", 1),
        None if matches!(initial, "z" | "c" | "s" | "zh" | "ch" | "sh" | "r") && rest == "i" => "ɨ".to_owned(),
        None => rest.to_owned(),
    };
    let rhyme = FINALS.iter().find(|(name, _)| *name == spelt).map_or(&*spelt, |(_, rhyme)| rhyme);
    let (vowels, nasal) = rhyme.split_at(rhyme.trim_end_matches(['n', 'ŋ']).len());
    let tone = match syllable.tone {
        1 => "→",
        2 => "↗",
        3 => "↓",
        4 => "↘",
        _ => "",
    };
    [onset, vowels, tone, nasal].concat()
}
