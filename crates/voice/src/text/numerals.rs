//! Numbers in Chinese characters.

const DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
/// Largest first.
const PLACES: [(u64, char); 5] = [(100_000_000, '亿'), (10_000, '万'), (1000, '千'), (100, '百'), (10, '十')];
/// Ten thousand 万亿 has no everyday name.
const MAX_DIGITS: usize = 16;

/// One at a time, as in a year. Anything else is left out.
pub(super) fn digits(number: &str) -> String {
    number.chars().filter_map(|c| c.to_digit(10)).map(|digit| DIGITS[digit as usize]).collect()
}

/// A quantity such as 1,250.5. With a leading zero it is a code, and is read digit by digit.
pub(super) fn quantity(number: &str) -> String {
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let whole = whole.replace(',', "");
    let mut said = match whole.parse() {
        Ok(value) if !whole.starts_with('0') && whole.len() <= MAX_DIGITS => cardinal(value, true),
        _ => digits(&whole),
    };
    if !decimals.is_empty() {
        said += &format!("点{}", digits(decimals));
    }
    said
}

/// `leads` says that nothing comes before it: 15 is 十五, but 115 is 一百一十五.
fn cardinal(value: u64, leads: bool) -> String {
    let Some(&(size, place)) = PLACES.iter().find(|(size, _)| value >= *size) else {
        return DIGITS[value as usize].into();
    };
    let count = match (value / size, place) {
        (1, '十') if leads => String::new(),
        (2, '千' | '万' | '亿') => "两".to_owned(),
        (2, '百') if leads => "两".to_owned(),
        (count, _) => cardinal(count, leads),
    };
    match value % size {
        0 => format!("{count}{place}"),
        rest if rest < size / 10 => format!("{count}{place}零{}", cardinal(rest, false)),
        rest => format!("{count}{place}{}", cardinal(rest, false)),
    }
}
