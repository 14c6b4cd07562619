//! Reads a glossary as people and spreadsheets save it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::header::{self, Columns};
use super::{Glossary, GlossaryError, MAX_TERMS, Term};

/// In the order of trust: a tab is never part of a term, and a comma often is.
const SEPARATORS: [u8; 3] = *b"\t;,";

/// Stands on a line after the text. It ends up inside a cell if a quote is still open there.
const END_MARK: &str = "\u{1}end";

/// Forty for each term. A cell costs far more memory than its text, so reading ends here.
const MAX_CELLS: usize = 40 * MAX_TERMS;

/// What is wrong with a glossary's text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{problem}", line.map_or(String::new(), |line| format!("line {line}: ")))]
pub struct TableError {
    line: Option<u64>,
    problem: String,
}

impl TableError {
    fn too_large() -> Self {
        Self { line: None, problem: GlossaryError::TooMany.to_string() }
    }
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

    fn refuse(&self, problem: impl Into<String>) -> TableError {
        TableError { line: Some(self.line), problem: problem.into() }
    }
}

impl Glossary {
    /// Reads CSV or TSV: a term and its translation on each line, under an optional title and header.
    pub fn from_table(text: &str) -> Result<Self, TableError> {
        let rows = split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))?;
        let header = header::find(&rows);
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
            GlossaryError::TooMany => TableError::too_large(),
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
    let text = &format!("{text}\n{END_MARK}");
    let readings = separators.iter().map(|&separator| Ok((char::from(separator), split_at(text, separator)?)));
    let readings = readings.collect::<Result<Vec<_>, TableError>>()?;
    let splits = |rows: &[Row]| Reverse(rows.iter().filter(|row| row.cells.len() > 1).count());
    let (separator, mut rows) = readings.into_iter().min_by_key(|(_, rows)| splits(rows)).unwrap_or_default();
    rows.pop_if(|row| row.cells == [END_MARK]);
    let runs_on = |cell: &String| cell.ends_with(END_MARK) || (cell.contains('\n') && cell.contains(separator));
    if let Some(row) = rows.iter().find(|row| row.cells.iter().any(runs_on)) {
        return Err(row.refuse("a quote is not closed"));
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
            "is this one term or a pair? Separate every pair by the same comma, semicolon or tab (not a Chinese one), \
             or put quotes round one term",
        )),
        None => Ok(rows),
    }
}

fn split_at(text: &str, separator: u8) -> Result<Vec<Row>, TableError> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut rows, mut line, mut counted, mut cells) = (Vec::new(), 1, 0, 0);
    for record in reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok) {
        if record.as_slice().is_empty() {
            continue;
        }
        cells += record.len();
        if cells > MAX_CELLS {
            return Err(TableError::too_large());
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
