//! Chinese as it is said: simplified characters, with no digits or signs left.

use std::sync::LazyLock;

use super::numerals::{digits, quantity};
use super::rules::{DOTTED, INITIALS, Rule, Rules, find_sign};

/// Before these, 2 counts something and is 两.
const MEASURES: &str = "个 位 名 人 只 条 件 种 次 天 年 周 岁 倍 点 本 张 台 辆 家 项 份 场 块 元 米 吨 斤 磅 秒 百 千 万 亿 座 所 \
                        架 艘 颗 枚 支 把 杯 瓶 篇 部 门 句 小时 分钟 公里 公斤 美元 欧元 英镑 英里 英尺 厘米 毫米 星期";

const RULES: &[Rule] = &[
    DOTTED,
    (r"(\d) +([^ -~])", |found| format!("{}{}", found[1], found[2])),
    (r"([^ -~]) +(\d)", |found| format!("{}{}", found[1], found[2])),
    // Dates and times. A year is read digit by digit, but not a number of years.
    (r"\b(\d{4})[-/.](0?[1-9]|1[0-2])[-/.]([0-3]?\d)\b日?", |found| {
        format!("{}年{}月{}日", found[1], found[2], found[3])
    }),
    (r"\b([12]\d{3}) ?[-~至到] ?(\d{4}|\d\d)(年|赛季|学年|财年)", |found| {
        format!("{}到{}{}", digits(found[1]), digits(found[2]), found[3])
    }),
    (r"(长达|已有|距今|超过|[\d,.])?([12]\d{3})(年|财年|赛季)(前|的?历史)?", year),
    (r"\b0(\d)([月日号点时])", |found| format!("{}{}", found[1], found[2])),
    (r"(:\d\d) ?[-~] ?(\d)", |found| format!("{}到{}", found[1], found[2])),
    (r"\b([012]?\d):([0-5]\d)(?::([0-5]\d))?\b", time),
    (r"(\d):(\d)", |found| format!("{}比{}", found[1], found[2])),
    // Numbers that are names.
    (r"\b(?:\d{2,4}(?:-\d{3,4}){2,}|0\d{2,3}-\d{7,8}|1[3-9]\d{9})\b", |found| telephone(found[0])),
    (r"(电话|号码|拨打|致电|热线|邮编|房间号)([是为:]? ?)(\d{3,})", |found| {
        format!("{}{}{}", found[1], found[2], telephone(found[3]))
    }),
    (r"\d+(?:\.\d+){2,}", |found| found[0].split('.').map(quantity).collect::<Vec<_>>().join("点")),
    // Quantities.
    (r"(MONEY) ?(NUM)(?: ?[-~] ?(?:MONEY)? ?(NUM))?([十百千万亿]*|[KkMB]\b)(?:[美欧港]?元|英镑)?", money),
    (r"(NUM) ?(UNIT|MONEY)", |found| format!("{}{}", found[1], find_sign(found[2]).chinese)),
    (r"(NUM) ?[-~] ?(NUM) ?%", |found| format!("{}%到{}%", found[1], found[2])),
    (r"([\d%度年月日点]) ?[-~] ?(\d)", |found| format!("{}到{}", found[1], found[2])),
    (r"(^|[^A-Za-z])-(NUM)(摄氏度|度)?", |found| {
        format!("{}{}{}{}", found[1], if found[3].is_empty() { "负" } else { "零下" }, found[2], found[3])
    }),
    (r"(NUM) ?%", |found| format!("百分之{}", quantity(found[1]))),
    (r"(NUM) ?‰", |found| format!("千分之{}", quantity(found[1]))),
    (r"(\d+)/(\d+)", fraction),
    (r"(\d)(?:st|nd|rd|th)\b", |found| found[1].to_owned()),
    (r"([A-Za-z])(\d{3,})\b", |found| format!("{}{}", found[1], digits(found[2]))),
    (r"第(\d+)", |found| format!("第{}", quantity(found[1]))),
    (r"(NUM)([^ -~]{0,2})", count),
    INITIALS,
    (r"[&+=@×÷±²]", |found| symbol(found[0]).to_owned()),
];

/// `text` in simplified characters, Latin words and plain punctuation.
pub(crate) fn spoken(text: &str) -> String {
    static COMPILED: LazyLock<Rules> = LazyLock::new(|| Rules::new(RULES));
    // Taiwan writes 著 for 着, which the general table would leave as zhù.
    super::sayable(&COMPILED.apply(hanconv::tw2s(super::plain(text))))
}

fn year(found: &[&str]) -> String {
    let is_a_span = !found[1].is_empty() || (!found[4].is_empty() && found[2].ends_with("00"));
    if is_a_span { found[0].to_owned() } else { format!("{}{}{}", digits(found[2]), found[3], found[4]) }
}

fn time(found: &[&str]) -> String {
    let part = |number: &str, unit| if matches!(number, "" | "00") { String::new() } else { quantity(number) + unit };
    let hour = found[1].strip_prefix('0').filter(|hour| !hour.is_empty()).unwrap_or(found[1]);
    format!("{hour}点{}{}", part(found[2], "分"), part(found[3], "秒"))
}

/// One is 幺, which cannot be misheard as 七.
fn telephone(number: &str) -> String {
    number.split('-').map(digits).collect::<Vec<_>>().join(", ").replace('一', "幺")
}

fn money(found: &[&str]) -> String {
    let scale = match found[4] {
        "K" | "k" => "千",
        "M" => "百万",
        "B" => "十亿",
        scale => scale,
    };
    let to = if found[3].is_empty() { "" } else { "到" };
    format!("{}{to}{}{scale}{}", found[2], found[3], find_sign(found[1]).chinese)
}

fn fraction(found: &[&str]) -> String {
    let (above, below) = (found[1], found[2]);
    let is_proper = (above.len(), above) < (below.len(), below);
    if is_proper { format!("{}分之{}", quantity(below), quantity(above)) } else { format!("{above} {below}") }
}

fn count(found: &[&str]) -> String {
    let (number, after) = (found[1], found[2]);
    let is_measured = after != "年级" && MEASURES.split(' ').any(|measure| after.starts_with(measure));
    let said = if number == "2" && is_measured { "两".to_owned() } else { quantity(number) };
    said + after
}

fn symbol(written: &str) -> &'static str {
    match written {
        "&" => " and ",
        "+" => "加",
        "=" => "等于",
        "@" => " at ",
        "×" => "乘",
        "÷" => "除以",
        "±" => "正负",
        _ => "的平方",
    }
}
