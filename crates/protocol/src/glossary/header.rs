//! Finds a table's header, without mistaking one of its pairs for it.

use super::table::Row;

const TERM: &str = "term|terms|source|source term|source text|src|original|word|phrase|hotword|hotwords|\
                    术语|術語|原文|源文|源语言|词语|詞語|词条|詞條|词汇|热词";
/// Hardly anyone's glossary has these as the translation of a word for "term".
const SURELY_TRANSLATION: &str = "translation|translations|译文|譯文|翻译|翻譯|译名|譯名";
const TARGET: &str = "target|target term|target text|tgt|目标语言";
/// These head either column, as a glossary serves both directions.
const ENGLISH: &str = "english|en|英文|英语|英語";
const CHINESE: &str = "chinese|zh|中文|汉语|漢語";
/// What may follow a language in a heading, as in 英文名称 and "Chinese term".
const KINDS: &str = "|name|names|term|terms|word|words|text|translation|名称|名稱|名|术语|術語|译名|譯名|译文|譯文|原文|翻译|翻譯|词汇|词语|全称";
/// The most rows of title above a header.
const LONGEST_TITLE: usize = 9;

/// Where the terms and the translations are.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub term: usize,
    pub translation: Option<usize>,
}

/// The header's place among `rows`, and what it says. What stands above it is a title.
pub(super) fn find(rows: &[Row]) -> Option<(usize, Columns)> {
    rows.iter().take(LONGEST_TITLE + 1).enumerate().find_map(|(at, row)| {
        let columns = columns(row)?;
        // Below other pairs, "source,target" is a pair too.
        let below_pairs = rows[..at].iter().any(|row| row.filled().count() > 1);
        (!below_pairs || column(row, SURELY_TRANSLATION).is_some()).then_some((at, columns))
    })
}

fn columns(row: &Row) -> Option<Columns> {
    let headings = |names: &str| {
        let joint = |name: &str| if name.is_ascii() { " " } else { "" };
        let with_kinds = |name| KINDS.split('|').map(move |kind| [name, joint(name), kind].concat().trim().to_owned());
        Vec::from_iter(names.split('|').flat_map(with_kinds)).join("|")
    };
    let mut languages =
        Vec::from_iter([ENGLISH, CHINESE].into_iter().filter_map(|names| column(row, &headings(names))));
    languages.sort_unstable();
    let mut languages = languages.into_iter();
    let term = column(row, TERM).or_else(|| languages.next())?;
    let translation = column(row, SURELY_TRANSLATION).or(column(row, TARGET)).or_else(|| languages.next());
    // One heading alone starts a list of hotwords only on the first line: "English" or "word" may well be a term.
    let lists_hotwords = row.filled().count() == 1 && row.line == 1 && column(row, TERM).is_some();
    (translation.is_some() || lists_hotwords).then_some(Columns { term, translation })
}

/// The first column with one of `names`. "Term (English)", "source_term" and "术语：" are all headings.
fn column(row: &Row, names: &str) -> Option<usize> {
    row.filled().find(|&column| {
        let cell = row.cells[column].to_lowercase().replace(['_', '-'], " ");
        let words = cell.split(['(', '（', ':', '：', '*']).next().unwrap_or_default().split_whitespace();
        names.split('|').any(|name| name.split(' ').eq(words.clone()))
    })
}
