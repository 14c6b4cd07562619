//! Rewriting by patterns, and the signs that both languages have to say.

use regex_lite::{Captures, Regex};

/// What `NUM` stands for in a pattern: 7, 1,250 or 3.5.
const NUMBER: &str = r"(?:(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?)";

/// A sign, and its names.
pub(super) struct Sign {
    pub written: &'static str,
    pub one: &'static str,
    pub many: &'static str,
    pub chinese: &'static str,
}

const fn sign(written: &'static str, one: &'static str, many: &'static str, chinese: &'static str) -> Sign {
    Sign { written, one, many, chinese }
}

/// What `MONEY` stands for. These come before their number.
const CURRENCIES: &[Sign] = &[
    sign("US$", "US dollar", "US dollars", "美元"),
    sign("HK$", "Hong Kong dollar", "Hong Kong dollars", "港元"),
    sign("NT$", "Taiwan dollar", "Taiwan dollars", "新台币"),
    sign("$", "dollar", "dollars", "美元"),
    sign("USD", "US dollar", "US dollars", "美元"),
    sign("€", "euro", "euros", "欧元"),
    sign("EUR", "euro", "euros", "欧元"),
    sign("£", "pound", "pounds", "英镑"),
    sign("¥", "yuan", "yuan", "元"),
    sign("RMB", "yuan", "yuan", "元"),
    sign("₹", "rupee", "rupees", "卢比"),
    sign("₩", "won", "won", "韩元"),
];

/// What `UNIT` stands for. These come after their number. Of two that start alike, the longer is first.
const UNITS: &[Sign] = &[
    sign("km/h", "kilometer per hour", "kilometers per hour", "公里每小时"),
    sign("km²", "square kilometer", "square kilometers", "平方公里"),
    sign("km", "kilometer", "kilometers", "公里"),
    sign("kg", "kilogram", "kilograms", "公斤"),
    sign("kWh", "kilowatt hour", "kilowatt hours", "千瓦时"),
    sign("kW", "kilowatt", "kilowatts", "千瓦"),
    sign("cm", "centimeter", "centimeters", "厘米"),
    sign("mm", "millimeter", "millimeters", "毫米"),
    sign("mg", "milligram", "milligrams", "毫克"),
    sign("ml", "milliliter", "milliliters", "毫升"),
    sign("mph", "mile per hour", "miles per hour", "英里每小时"),
    sign("ms", "millisecond", "milliseconds", "毫秒"),
    sign("m/s", "meter per second", "meters per second", "米每秒"),
    sign("m²", "square meter", "square meters", "平方米"),
    sign("m³", "cubic meter", "cubic meters", "立方米"),
    sign("m", "meter", "meters", "米"),
    sign("ft", "foot", "feet", "英尺"),
    sign("lbs", "pound", "pounds", "磅"),
    sign("GHz", "gigahertz", "gigahertz", "吉赫兹"),
    sign("MHz", "megahertz", "megahertz", "兆赫兹"),
    sign("Hz", "hertz", "hertz", "赫兹"),
    sign("TB", "terabyte", "terabytes", "TB"),
    sign("GB", "gigabyte", "gigabytes", "GB"),
    sign("MB", "megabyte", "megabytes", "MB"),
    sign("°C", "degree Celsius", "degrees Celsius", "摄氏度"),
    sign("°F", "degree Fahrenheit", "degrees Fahrenheit", "华氏度"),
    sign("°", "degree", "degrees", "度"),
];

/// The currency or unit that `MONEY` or `UNIT` has matched.
pub(super) fn find_sign(written: &str) -> &'static Sign {
    CURRENCIES.iter().chain(UNITS).find(|sign| sign.written == written).expect("the pattern is made of these tables")
}

/// A pattern, and what to put in the place of each match. A group that took no part is given as empty.
pub(super) type Rule = (&'static str, fn(&[&str]) -> String);

/// Rules that are applied in turn, each to what the one before has left.
pub(super) struct Rules(Vec<(Regex, &'static Rule)>);

impl Rules {
    pub fn new(rules: &'static [Rule]) -> Self {
        let compile = |rule: &'static Rule| {
            let pattern = rule.0.replace("NUM", NUMBER).replace("MONEY", &any(CURRENCIES)).replace("UNIT", &any(UNITS));
            (Regex::new(&pattern).expect("the tests compile every rule"), rule)
        };
        Self(rules.iter().map(compile).collect())
    }

    pub fn apply(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (pattern, (_, rewrite))| {
            let groups = |found: &Captures| {
                rewrite(&found.iter().map(|group| group.map_or("", |group| group.as_str())).collect::<Vec<_>>())
            };
            pattern.replace_all(&text, groups).into_owned()
        })
    }
}

/// A pattern for any of `signs`, but not for the start of a longer word.
fn any(signs: &[Sign]) -> String {
    let pattern = |sign: &Sign| {
        let end = if sign.written.ends_with(|c: char| c.is_ascii_alphabetic()) { r"\b" } else { "" };
        regex_lite::escape(sign.written) + end
    };
    signs.iter().map(pattern).collect::<Vec<_>>().join("|")
}

/// Has a short word in capitals spelt out, unless it is one that people say as a word.
pub(super) const INITIALS: Rule = (r"\b([A-Z]{2,3})(s?)\b", |found| match found[1] {
    "RAM" | "ROM" | "SIM" | "PIN" | "LAN" | "GIF" | "NOT" | "THE" | "AND" => found[0].to_lowercase(),
    letters => {
        let dotted = letters.chars().map(String::from).collect::<Vec<_>>().join(".");
        if found[2].is_empty() { dotted } else { dotted + "'s" }
    }
});

/// U.S. and p.m. lose their dots, so that these end no sentence, and are then spelt like any other initials.
pub(super) const DOTTED: Rule = (r"\b(?:[A-Z]\.){2,}|[ap]\.m\.\B", |found| found[0].replace('.', "").to_uppercase());
