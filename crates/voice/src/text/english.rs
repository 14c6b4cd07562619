//! English as it is said. espeak-ng reads plain numbers and ordinals well, so those stay in digits.

use std::sync::LazyLock;

use super::rules::{DOTTED, INITIALS, Rule, Rules, find_sign};
use crate::mandarin;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];
const DECADES: [&str; 9] =
    ["tens", "twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"];

#[rustfmt::skip]
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("Mr", "Mister"), ("Mrs", "Missus"), ("Ms", "Miz"), ("Dr", "Doctor"), ("Prof", "Professor"), ("Jr", "Junior"),
    ("Sr", "Senior"), ("Mt", "Mount"), ("Inc", "Incorporated"), ("Ltd", "Limited"), ("Corp", "Corporation"),
    ("vs", "versus"), ("etc", "et cetera"), ("approx", "approximately"), ("e.g", "for example"), ("i.e", "that is"),
];

const RULES: &[Rule] = &[
    (r"\b([A-Za-z]+|e\.g|i\.e)\.( |,|$)", abbreviation),
    DOTTED,
    (r"\bSt\. ([A-Z])", |found| format!("Saint {}", found[1])),
    (r"\b([A-Z][a-z]+ [A-Z])\. ([A-Z])", |found| format!("{} {}", found[1], found[2])),
    (r"(?:\bNo\. ?|#)(\d)", |found| format!("number {}", found[1])),
    // Dates and times.
    (r"\b(\d{4})[-/](0?[1-9]|1[0-2])[-/]([0-3]?\d)\b", |found| date(found[2], found[3], found[1])),
    (r"\b(0?[1-9]|1[0-2])/([0-3]?\d)/(\d{4})\b", |found| date(found[1], found[2], found[3])),
    (r"\b([0-3]?\d)/(0?[1-9]|1[0-2])/(\d{4})\b", |found| date(found[2], found[1], found[3])),
    (r"\b([A-Z][a-z]{2,8})(\.?) ([0-3]?\d)\b([,.:]\d)?", month_and_day),
    (r"(\d) ?([ap]m|[AP]M)\b", |found| format!("{} {}", found[1], found[2].to_uppercase())),
    (r"(:\d\d) ?[-~] ?(\d)", |found| format!("{} to {}", found[1], found[2])),
    (r"\b([012]?\d):([0-5]\d)(?::([0-5]\d))?\b( [AP]M)?", time),
    // Telephone numbers, then ranges and scores.
    (r"\b\d{2,4}(?:-\d{3,4}){2,}\b", |found| found[0].split('-').map(digits).collect::<Vec<_>>().join(", ")),
    (r"(MONEY) ?(NUM)(?: ?[-~] ?(?:MONEY)? ?(NUM))?(?: ?((?i:thousand|[mb]illion|trillion|bn|[kmb]))\b)?", money),
    (r"(\d%?)(?: ?[-~] ?|:)(\d)", |found| format!("{} to {}", found[1], found[2])),
    (r"(^|[ (])-(\d)", |found| format!("{}minus {}", found[1], found[2])),
    (r"(^| )\.(\d)", |found| format!("{}0.{}", found[1], found[2])),
    (r"(NUM) ?(UNIT|MONEY)", |found| format!("{} {} ", grouped(found[1]), name(found[2], found[1] == "1"))),
    (r"\b(\d+ )?([1-9])/([2-9]|10)\b", fraction),
    // Years. An early one is told from a count by the word before it.
    (r"\b(1\d|20|)([1-9])0'?s\b", |found| format!("{} {}", found[1], DECADES[number(found[2]) - 1])),
    (r"\b(1\d)00'?s\b", |found| format!("{} hundreds", found[1])),
    (r"\b((?i:in|of|since|from|to|by|until|year|before|after) )(1[1-7])(\d\d)\b(\.\d)?", year),
    (r"(^|[^\d.,])\b(1[89]|20)(\d\d)\b(\.\d)?", year),
    (r"NUM", |found| found[0].replace(',', "")),
    INITIALS,
    (r"[%‰&+=@×÷±²]", |found| format!(" {} ", symbol(found[0]))),
    (r" -+ |--+", |_| ", ".to_owned()),
];

/// `text` in words, digits and plain punctuation.
pub(crate) fn spoken(text: &str) -> String {
    static COMPILED: LazyLock<Rules> = LazyLock::new(|| Rules::new(RULES));
    let mut text = super::plain(text);
    // Some recognisers write everything in capitals.
    if !text.contains(char::is_lowercase)
        && text.split(' ').filter(|word| word.contains(char::is_uppercase)).count() > 3
    {
        text = text.to_lowercase();
    }
    // espeak-ng would call each character of a name "Chinese letter".
    let text = mandarin::runs(&text).map(mandarin::romanized).collect();
    super::sayable(&COMPILED.apply(text))
}

fn number(digits: &str) -> usize {
    digits.parse().unwrap_or_default()
}

fn digits(number: &str) -> String {
    number.chars().map(String::from).collect::<Vec<_>>().join(" ")
}

/// 1984 as 1,984, which no later rule takes for a year.
fn grouped(amount: &str) -> String {
    let is_like_a_year = amount.len() == 4 && amount.bytes().all(|c| c.is_ascii_digit());
    if is_like_a_year { format!("{},{}", &amount[..1], &amount[1..]) } else { amount.to_owned() }
}

fn name(sign: &str, is_one: bool) -> &'static str {
    if is_one { find_sign(sign).one } else { find_sign(sign).many }
}

fn abbreviation(found: &[&str]) -> String {
    match ABBREVIATIONS.iter().find(|(short, _)| *short == found[1]) {
        Some((_, long)) => format!("{long}{}", found[2]),
        None => found[0].to_owned(),
    }
}

fn ordinal(day: &str) -> String {
    let day = number(day);
    let ending = match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{day}{ending}")
}

fn date(month: &str, day: &str, year: &str) -> String {
    format!("{} {}, {year}", MONTHS[number(month) - 1], ordinal(day))
}

fn month_and_day(found: &[&str]) -> String {
    let (word, has_dot) = (found[1], !found[2].is_empty());
    // The dot after a whole name ends a sentence.
    let is_it = |&&month: &&&str| if month == word { !has_dot } else { word.len() < 5 && month.starts_with(word) };
    match MONTHS.iter().find(is_it) {
        Some(month) if found[4].is_empty() => format!("{month} {}", ordinal(found[3])),
        _ => found[0].to_owned(),
    }
}

/// The second half of a time or a year.
fn last_two(digits: &str, if_zero: &str) -> String {
    match number(digits) {
        0 => if_zero.to_owned(),
        n @ 1..10 => format!("oh {n}"),
        n => n.to_string(),
    }
}

fn time(found: &[&str]) -> String {
    let minutes = last_two(found[2], if found[4].is_empty() { "o'clock" } else { "" });
    let seconds = if number(found[3]) > 0 { format!(" and {} seconds", number(found[3])) } else { String::new() };
    format!("{} {minutes}{seconds}{}", number(found[1]), found[4])
}

fn year(found: &[&str]) -> String {
    // 2005 is read as a plain number.
    if !found[4].is_empty() || (found[2] == "20" && number(found[3]) < 10) {
        return found[0].to_owned();
    }
    format!("{}{} {}", found[1], found[2], last_two(found[3], "hundred"))
}

fn money(found: &[&str]) -> String {
    let (sign, amount, up_to) = (found[1], grouped(found[2]), grouped(found[3]));
    let scale = match &*found[4].to_lowercase() {
        "k" => "thousand".to_owned(),
        "m" => "million".to_owned(),
        "b" | "bn" => "billion".to_owned(),
        word => word.to_owned(),
    };
    if !up_to.is_empty() {
        return format!(" {amount} to {up_to} {scale} {}", name(sign, false));
    }
    let small = if sign == "£" { ["penny", "pence"] } else { ["cent", "cents"] };
    match amount.split_once('.') {
        Some((whole, cents)) if cents.len() == 2 && scale.is_empty() && sign.ends_with(['$', '€', '£']) => {
            let large = format!("{} {}", grouped(whole), name(sign, whole == "1"));
            match (whole, number(cents)) {
                (_, 0) => format!(" {large}"),
                ("0", cents) => format!(" {cents} {}", small[usize::from(cents > 1)]),
                (_, cents) => format!(" {large} and {cents} {}", small[usize::from(cents > 1)]),
            }
        }
        _ => format!(" {amount} {scale} {}", name(sign, amount == "1" && scale.is_empty())),
    }
}

fn fraction(found: &[&str]) -> String {
    const PARTS: [&str; 9] = ["half", "third", "quarter", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
    let (above, below) = (number(found[2]), number(found[3]));
    if above >= below {
        return found[0].to_owned();
    }
    let and = if found[1].is_empty() { "" } else { "and " };
    format!("{}{and}{above} {}{}", found[1], PARTS[below - 2], if above > 1 { "s" } else { "" })
}

fn symbol(written: &str) -> &'static str {
    match written {
        "%" => "percent",
        "‰" => "per thousand",
        "&" => "and",
        "+" => "plus",
        "=" => "equals",
        "@" => "at",
        "×" => "times",
        "÷" => "divided by",
        "±" => "plus or minus",
        _ => "squared",
    }
}
