//! Reads a glossary as people and spreadsheets save it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Glossary, GlossaryError, Term};

/// In the order of trust: a tab is never part of a term, and a comma often is.
const SEPARATORS: [u8; 3] = *b"\t;,";

const TERM_HEADINGS: &[&str] = &[
    "term",
    "terms",
    "source",
    "source term",
    "source text",
    "src",
    "original",
    "word",
    "phrase",
    "hotword",
    "hotwords",
    "术语",
    "術語",
    "原文",
    "源文",
    "源语言",
    "词语",
    "詞語",
    "词条",
    "詞條",
    "词汇",
    "热词",
];
const TRANSLATION_HEADINGS: &[&str] = &[
    "translation",
    "translations",
    "target",
    "target term",
    "target text",
    "tgt",
    "译文",
    "譯文",
    "翻译",
    "翻譯",
    "译名",
    "譯名",
    "目标语言",
];
/// These head either column, as a glossary serves both directions.
const LANGUAGE_HEADINGS: &[&str] = &["english", "chinese", "en", "zh", "英文", "英语", "英語", "中文", "汉语", "漢語"];

/// What is wrong with a glossary's text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", line.map_or(String::new(), |line| format!("line {line}: ")))]
pub struct TableError {
    line: Option<u64>,
    problem: String,
}

struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty())
    }

    fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    fn refuse(&self, problem: impl Into<String>) -> TableError {
        TableError { line: Some(self.line), problem: problem.into() }
    }
}

/// Where the terms and the translations are.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Columns {
    term: usize,
    translation: Option<usize>,
}

impl Glossary {
    /// Reads CSV or TSV: a term and its translation on each line, under an optional title and header.
    pub fn from_table(text: &str) -> Result<Self, TableError> {
        let rows = split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))?;
        let header = rows.iter().take(10).enumerate().find_map(|(at, row)| Some((at, headed_columns(row)?)));
        // What stands above a header is a title, unless it is pairs: then "source,target" is a pair too.
        let header =
            header.filter(|&(at, _)| rows[..at].iter().filter(|row| row.filled().count() > 1).count() * 2 <= at);
        let (columns, body) = match header {
            Some((at, columns)) => (columns, &rows[at + 1..]),
            None => {
                let mut used = BTreeSet::from_iter(rows.iter().flat_map(Row::filled)).into_iter();
                (Columns { term: used.next().unwrap_or(0), translation: used.next() }, &rows[..])
            }
        };
        let width = header.map_or(columns.translation.unwrap_or(columns.term) + 1, |(at, _)| {
            rows[at].filled().last().unwrap_or(0) + 1
        });
        let body: Vec<&Row> =
            body.iter().filter(|row| header.is_none_or(|(at, _)| row.cells != rows[at].cells)).collect();
        if let Some(row) = body.iter().find(|row| row.filled().any(|column| column >= width)) {
            return Err(row.refuse(
                "it has too many columns. Put quotes round a term that holds the separator, or add a header that names \
                 each column, such as term,translation,note",
            ));
        }
        let terms = body.iter().map(|row| Term::new(row.cell(Some(columns.term)), row.cell(columns.translation)));
        Self::try_from(terms.collect::<Vec<_>>()).map_err(|error| match error {
            GlossaryError::TooMany => TableError { line: None, problem: error.to_string() },
            GlossaryError::NoTerm(at, _) | GlossaryError::TooLong(at, _) | GlossaryError::Conflict(at, ..) => {
                body[at].refuse(error.to_string())
            }
        })
    }
}

/// The rows that are not empty, by the separator that splits the most of them.
fn split(text: &str) -> Result<Vec<Row>, TableError> {
    // Excel's own way to name the separator.
    let (first, _) = text.split_once('\n').unwrap_or_default();
    let (text, separators) = match first.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named] => (&text[first.len()..], std::slice::from_ref(named)),
        _ => (text, &SEPARATORS[..]),
    };
    let readings = separators.iter().map(|&separator| (char::from(separator), split_at(text, separator)));
    let splits = |rows: &[Row]| Reverse(rows.iter().filter(|row| row.cells.len() > 1).count());
    let (separator, rows) = readings.min_by_key(|(_, rows)| splits(rows)).unwrap_or_default();
    if let Some(row) =
        rows.iter().find(|row| row.cells.iter().any(|cell| cell.contains('\n') && cell.contains(separator)))
    {
        return Err(row.refuse("a quote is not closed"));
    }
    // A lone cell that another separator would split may be a hotword or a pair. Quotes, or the separator after it, tell.
    let lines: Vec<&str> = text.lines().collect();
    let header = rows.iter().position(|row| headed_columns(row).is_some()).unwrap_or(0);
    let is_unclear = |row: &&Row| {
        let line = lines.get(row.line as usize - 1).map_or("", |line| line.trim());
        row.cells.len() == 1
            && !line.starts_with('"')
            && line.trim_matches(['，', '；']).contains([',', ';', '\t', '，', '；'])
    };
    match rows[header..].iter().find(is_unclear) {
        Some(row) => Err(row.refuse(
            "is this one term or a pair? Separate every pair by the same comma, semicolon or tab (not a Chinese one), \
             or put quotes round one term",
        )),
        None => Ok(rows),
    }
}

fn split_at(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut rows, mut line, mut counted) = (Vec::new(), 1, 0);
    for record in reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok) {
        // The reader's own line numbers pass over empty lines.
        let from = record.position().map_or(counted, |position| position.byte() as usize);
        let start = from + text.as_bytes()[from..].iter().take_while(|&&byte| byte == b'\n').count();
        line += text.as_bytes()[counted..start].iter().filter(|&&byte| byte == b'\n').count() as u64;
        counted = start;
        let row = Row { line, cells: record.iter().map(unquote).collect() };
        // A table copied from a chat comes between fences.
        if row.filled().next().is_some() && !row.cell(Some(0)).starts_with("```") {
            rows.push(row);
        }
    }
    rows
}

/// The reader sees quotes only right after a separator, and people type a space there.
fn unquote(cell: &str) -> String {
    let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(cell).trim().to_owned()
}

fn headed_columns(row: &Row) -> Option<Columns> {
    let named = |headings: &'static [&str]| {
        row.filled().filter(move |&column| {
            // "Term (English)", "source_term" and "术语：" are all headings.
            let cell = row.cells[column].to_lowercase().replace(['_', '-'], " ");
            let name = cell.split(['(', '（', ':', '：', '*']).next().unwrap_or_default();
            headings.contains(&name.split_whitespace().collect::<Vec<_>>().join(" ").as_str())
        })
    };
    let mut languages = named(LANGUAGE_HEADINGS);
    let term = named(TERM_HEADINGS).next().or_else(|| languages.next())?;
    let translation = named(TRANSLATION_HEADINGS).next().or_else(|| languages.next());
    // One heading alone is a list of hotwords only if it says so: "English" or "word" may well be a term.
    let lists_hotwords = row.filled().count() == 1 && row.line == 1 && named(TERM_HEADINGS).next().is_some();
    (translation.is_some() || lists_hotwords).then_some(Columns { term, translation })
}
