//! The table in a glossary's file, which is text or an Excel workbook.

use std::collections::BTreeMap;
use std::io::Cursor;

use booth_protocol::glossary::MAX_CELLS;
use booth_protocol::{Cause, Why};
use calamine::{Data, Reader, Xlsx, XlsxError};

/// Far above 5,000 terms with notes.
pub const MAX_BYTES: usize = 4 << 20;
const MAX_UNPACKED_BYTES: u128 = 64 << 20;
/// Of a workbook. A cell may stand anywhere, and the text must hold all the empty ones before it.
const MAX_ROWS: u32 = 100_000;
const MAX_COLUMNS: u32 = 40;

/// Its text, in which a workbook's rows keep their numbers.
pub fn table_in(bytes: &[u8]) -> Result<String, Cause> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    if bytes.starts_with(b"PK\x03\x04") {
        return workbook(bytes);
    }
    // A byte-order mark says UTF-16, which is what Excel calls Unicode Text.
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Why::NotUnicode
            .worded("it is not Unicode text: load the .xlsx workbook itself, or save it as \"CSV UTF-8\"")),
    }
}

fn too_large() -> Cause {
    Why::TooManyTerms.worded("it is too large: a glossary may have 5,000 terms, in a file of 4 MiB")
}

/// Of the first sheet that has anything in it.
fn workbook(bytes: &[u8]) -> Result<String, Cause> {
    let unreadable = |error: XlsxError| {
        Why::BadWorkbook
            .worded(format!("it cannot be read as a workbook ({error}): save it as .xlsx, with no password"))
    };
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| unreadable(error.into()))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(too_large());
    }
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut cells = BTreeMap::new();
    for sheet in book.sheet_names() {
        let mut reader = book.worksheet_cells_reader(&sheet).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (place, text) = (cell.get_position(), Data::from(cell.get_value().clone()).to_string());
            if text.trim().is_empty() {
                continue;
            }
            if place.0 >= MAX_ROWS || place.1 >= MAX_COLUMNS || cells.len() >= MAX_CELLS {
                return Err(too_large());
            }
            cells.insert(place, text);
        }
        if !cells.is_empty() {
            break;
        }
    }
    Ok(as_text(&cells))
}

fn as_text(cells: &BTreeMap<(u32, u32), String>) -> String {
    let (mut table, mut row, mut column) = (String::new(), 0, 0);
    for (&(its_row, its_column), text) in cells {
        column = if its_row == row { column } else { 0 };
        table += &"\n".repeat((its_row - row) as usize);
        table += &"\t".repeat((its_column - column) as usize);
        (row, column) = (its_row, its_column);
        let text = text.replace(char::is_control, " ");
        table += &if text.contains([',', ';', '，', '；', '"']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text
        };
    }
    table
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use booth_protocol::glossary::Glossary;

    use super::*;

    /// Each sheet is a list of cells, by their names.
    fn workbook_of(sheets: &[&[(&str, &str)]]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let mut add = |name: &str, xml: String| {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(xml.as_bytes()).unwrap();
        };
        let each = |entry: &dyn Fn(usize) -> String| String::from_iter((0..sheets.len()).map(entry));
        let listed = each(&|n| format!(r#"<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>"#));
        let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        add(
            "_rels/.rels",
            format!(
                r#"<Relationships><Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
            ),
        );
        add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>"#));
        let linked =
            each(&|n| format!(r#"<Relationship Id="r{n}" Type="{kind}/worksheet" Target="worksheets/{n}.xml"/>"#));
        add("xl/_rels/workbook.xml.rels", format!("<Relationships>{linked}</Relationships>"));
        for (n, cells) in sheets.iter().enumerate() {
            let cell =
                |(name, text): &(&str, &str)| format!(r#"<c r="{name}" t="inlineStr"><is><t>{text}</t></is></c>"#);
            let cells = String::from_iter(cells.iter().map(cell));
            add(
                &format!("xl/worksheets/{n}.xml"),
                format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>"),
            );
        }
        zip.finish().unwrap().into_inner()
    }

    #[test]
    fn a_workbook_gives_its_first_sheet_that_has_anything() {
        let sheet = [
            ("A1", "术语表"),
            ("B3", "原文"),
            ("C3", "译文"),
            ("B4", "Smith,\nJ \"Jr\""),
            ("C4", "小史"),
            ("B6", "booth"),
        ];
        let table = table_in(&workbook_of(&[&[], &sheet, &[("A1", "other")]])).unwrap();
        assert_eq!(Glossary::from_table(&table), Glossary::from_table("\"Smith, J \"\"Jr\"\"\",小史\nbooth"));
        assert_eq!(table.lines().nth(5), Some("\tbooth"));
    }

    #[test]
    fn what_cannot_be_read_says_what_to_load_instead() {
        let why = |bytes: &[u8]| *table_in(bytes).unwrap_err().why.unwrap();
        assert_eq!(why(b"a,\xd5\xcb\xb1\xbe"), Why::NotUnicode);
        assert_eq!(why(&workbook_of(&[&[("A1", "a")]])[..200]), Why::BadWorkbook);
        assert_eq!(why(&workbook_of(&[&[("A1", "a"), ("XFD1048576", "b")]])), Why::TooManyTerms);
    }
}
