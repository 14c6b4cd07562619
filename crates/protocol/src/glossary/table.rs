//! Reads a glossary as people and spreadsheets save it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::header::{self, Columns};
use super::{Glossary, GlossaryError, MAX_TERMS, Term};
use crate::{Cause, Why};

/// In the order of trust: a tab is never part of a term, and a comma often is.
const SEPARATORS: [u8; 3] = *b"\t;,";

/// Stands on a line after the text. It ends up inside a cell if a quote is still open there.
const END_MARK: &str = "\u{1}end";

/// Forty for each term. A cell costs far more memory than its text, so reading ends here.
pub const MAX_CELLS: usize = 40 * MAX_TERMS;

fn too_large() -> Cause {
    Why::TooManyTerms.worded(GlossaryError::TooMany)
}

pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty())
    }

    fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    fn refuse(&self, why: impl FnOnce(u64) -> Why, problem: impl std::fmt::Display) -> Cause {
        why(self.line).worded(format!("line {}: {problem}", self.line))
    }
}

impl Glossary {
    /// Reads CSV or TSV: a term and its translation on each line, under an optional title and header.
    pub fn from_table(text: &str) -> Result<Self, Cause> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut rows = split(&with_plain_separators(&text))?;
        // An encoding with no Chinese in it saves a question mark for each character.
        let is_lost = |cell: &String| cell.contains("??") || cell == "?";
        if let Some(row) = rows.iter().find(|row| row.cells.iter().take(3).any(is_lost)).filter(|_| text.is_ascii()) {
            return Err(row.refuse(
                |line| Why::LostCharacters { line },
                "the Chinese was lost when this was saved. Load the .xlsx workbook itself, or save it as \"CSV UTF-8\"",
            ));
        }
        drop_row_numbers(&mut rows);
        let header = header::find(&rows);
        let (columns, body) = match header {
            Some((at, columns)) => (columns, &rows[at + 1..]),
            None => {
                let mut used = BTreeSet::from_iter(rows.iter().flat_map(Row::filled)).into_iter();
                (Columns { term: used.next().unwrap_or(0), translation: used.next() }, &rows[..])
            }
        };
        let named = header.and_then(|(at, _)| rows[at].filled().last());
        let width = named.unwrap_or(columns.translation.unwrap_or(columns.term)) + 1;
        // A spreadsheet gives every row the same number of cells, so its further columns are no stray separator.
        let is_from_sheet = rows.len() > 1 && rows.iter().all(|row| row.cells.len() == rows[0].cells.len());
        let are_notes = is_from_sheet && rows.iter().any(|row| row.filled().all(|column| column < width));
        let body: Vec<&Row> =
            body.iter().filter(|row| header.is_none_or(|(at, _)| row.cells != rows[at].cells)).collect();
        if let Some(row) = body.iter().find(|row| !are_notes && row.filled().any(|column| column >= width)) {
            return Err(row.refuse(
                |line| Why::TooManyColumns { line },
                "it has too many columns. Put quotes round a term that holds the separator, or add a header that names \
                 each column, such as term,translation,note",
            ));
        }
        let terms = body.iter().map(|row| Term::new(row.cell(Some(columns.term)), row.cell(columns.translation)));
        Self::try_from(terms.collect::<Vec<_>>()).map_err(|error| match error {
            GlossaryError::TooMany => too_large(),
            GlossaryError::NoTerm(at, _) | GlossaryError::TooLong(at, _) | GlossaryError::Conflict(at, ..) => {
                body[at].refuse(|line| error.clone().why(|_| line), &error)
            }
        })
    }
}

/// A Chinese keyboard types its own comma and semicolon. Beside a Chinese word and one in other letters, or on several
/// lines of a text with no other separator, one is meant as the separator.
fn with_plain_separators(text: &str) -> String {
    const CHINESE: [char; 2] = ['，', '；'];
    let is_split = |line: &&str| {
        !line.contains([',', ';', '\t', '"']) && line.trim().trim_matches(CHINESE).matches(CHINESE).count() == 1
    };
    let plain = SEPARATORS.map(char::from).into_iter().find(|&separator| text.contains(separator));
    let is_habit = plain.is_none() && text.lines().filter(is_split).count() > 1;
    let is_pair = |line: &&str| {
        let (one, other) = line.split_once(CHINESE).unwrap_or_default();
        is_split(line) && (is_habit || one.contains(crate::is_han) != other.contains(crate::is_han))
    };
    let separator = plain.unwrap_or(',').to_string();
    Vec::from_iter(
        text.lines().map(|line| if is_pair(&line) { line.replace(CHINESE, &separator) } else { line.into() }),
    )
    .join("\n")
}

/// A first column that counts 1, 2, 3 beside two others holds no terms.
fn drop_row_numbers(rows: &mut [Row]) {
    let counts =
        rows.iter().zip(1..).all(|(row, number)| row.cell(Some(0)).trim_end_matches('.').parse() == Ok(number));
    if counts && rows.len() > 1 && rows.iter().any(|row| row.filled().count() > 2) {
        rows.iter_mut().for_each(|row| row.cells[0].clear());
    }
}

/// The rows that are not empty, by the separator that splits the most of them.
fn split(text: &str) -> Result<Vec<Row>, Cause> {
    // Excel's own way to name the separator.
    let (first, _) = text.split_once('\n').unwrap_or_default();
    let (text, separators) = match first.as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', named] => (&text[first.len()..], std::slice::from_ref(named)),
        _ => (text, &SEPARATORS[..]),
    };
    let text = &format!("{text}\n{END_MARK}");
    let readings = separators.iter().map(|&separator| Ok((char::from(separator), split_at(text, separator)?)));
    let readings = readings.collect::<Result<Vec<_>, Cause>>()?;
    let splits = |rows: &[Row]| Reverse(rows.iter().filter(|row| row.cells.len() > 1).count());
    let (separator, mut rows) = readings.into_iter().min_by_key(|(_, rows)| splits(rows)).unwrap_or_default();
    rows.pop_if(|row| row.cells == [END_MARK]);
    // A note, after the term and its translation, may well have several lines with commas in them.
    let has_rows = |cell: &String| cell.contains('\n') && cell.contains(separator);
    let runs_on =
        |row: &&Row| row.cells.iter().any(|cell| cell.ends_with(END_MARK)) || row.cells.iter().take(2).any(has_rows);
    if let Some(row) = rows.iter().find(runs_on) {
        return Err(row.refuse(|line| Why::OpenQuote { line }, "a quote is not closed"));
    }
    // A lone cell that another separator would split may be a hotword or a pair. Quotes, or the separator after it, tell.
    let lines: Vec<&str> = text.lines().collect();
    let header = header::find(&rows).map_or(0, |(at, _)| at);
    let is_unclear = |row: &&Row| {
        let line = lines.get(row.line as usize - 1).map_or("", |line| line.trim());
        row.cells.len() == 1
            && !line.starts_with('"')
            && line.trim_matches(['，', '；']).contains([',', ';', '\t', '，', '；'])
    };
    match rows[header..].iter().find(is_unclear) {
        Some(row) => Err(row.refuse(
            |line| Why::TermOrPair { line },
            "is this one term or a pair? Separate every pair by the same comma, semicolon or tab, or put quotes round \
             one term",
        )),
        None => Ok(rows),
    }
}

fn split_at(text: &str, separator: u8) -> Result<Vec<Row>, Cause> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut rows, mut line, mut counted, mut cells) = (Vec::new(), 1, 0, 0);
    for record in reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok) {
        if record.as_slice().is_empty() {
            continue;
        }
        cells += record.len();
        if cells > MAX_CELLS {
            return Err(too_large());
        }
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
    Ok(rows)
}

/// The reader sees quotes only right after a separator, and people type a space there.
fn unquote(cell: &str) -> String {
    let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(cell).trim().to_owned()
}
