//! Tests that the pages know every notice and refusal. `wording.test.js` sees that each language has their words.

use booth_protocol::wire::RefusalCode;
use booth_protocol::{Language, NoticeCode, WhyKind};
use strum::IntoEnumIterator;

const KINDS: &str = include_str!("../../../static/live/notice-kinds.js");
const ENGLISH: &str = include_str!("../../../static/strings/en.js");

/// Those of `codes` that are not keys of the object `table` in `script`.
fn missing(codes: impl Iterator<Item = &'static str>, script: &str, table: &str) -> Vec<&'static str> {
    let (_, rest) = script.split_once(&format!("export const {table} = {{")).unwrap();
    let (entries, _) = rest.split_once("\n};").unwrap();
    codes.filter(|code| !entries.contains(&format!("\n  {code}: "))).collect()
}

#[test]
fn the_speakers_page_knows_every_notice_and_refusal() {
    let notices = NoticeCode::iter().filter(|code| !code.is_for_listeners_only()).map(Into::into);
    let codes = notices.chain(RefusalCode::iter().map(Into::into));
    assert_eq!(missing(codes, KINDS, "NOTICES"), [""; 0], "add them to static/live/notice-kinds.js");
}

#[test]
fn the_listeners_page_has_words_for_every_notice_that_it_gets() {
    let codes = NoticeCode::iter().filter(|code| code.listeners_message().is_some()).map(Into::into);
    assert_eq!(missing(codes, ENGLISH, "listenerNotices"), [""; 0], "add them to each file in static/strings");
}

#[test]
fn the_pages_have_words_for_every_cause_and_every_language() {
    assert_eq!(missing(WhyKind::iter().map(Into::into), ENGLISH, "causes"), [""; 0], "add them to static/strings");
    let unnamed = Language::all().find(|language| !ENGLISH.contains(&format!(" {}: \"", language.code())));
    assert_eq!(unnamed, None, "add it to `languages` in static/strings");
}
