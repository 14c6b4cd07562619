//! Users have such files, so every release has to pass these tests with the same file.

use std::fs;

use booth_history::{Session, State};
use serde_json::json;

use crate::Folder;

const FINISHED: &str = "20261226T064315Z-c231b67f";
const KILLED: &str = "20261226T064317Z-2091f5b5";

fn folder() -> Folder {
    let folder = Folder::new();
    fs::write(folder.database(), include_bytes!("../../../../tests/data/history-1.sqlite")).unwrap();
    folder
}

#[test]
fn a_database_of_the_first_format_is_read_whole() {
    let ledger = |processed_ms: u64, padded_ms: u64| {
        json!({"captured_ms": 0, "sent_ms": 0, "received_ms": 3_200, "processed_ms": processed_ms,
            "pending_ms": 3_200 - processed_ms, "dropped_ms": 0, "rejected_ms": 0, "padded_ms": padded_ms})
    };
    let finished = Session {
        id: FINISHED.into(),
        title: Some("周会 Monday".into()),
        started_at: "2026-12-26T06:43:15Z".into(),
        direction: "zh-en".into(),
        engine: "python3".into(),
        duration_ms: 3_200,
        sentences: 3,
        preview: "今天天气很好。".into(),
        state: State::Finished,
        has_audio: false,
        audio_expired: true,
        damage: None,
        ledger: ledger(3_200, 2_400),
    };
    let killed = Session {
        id: KILLED.into(),
        title: None,
        started_at: "2026-12-26T06:43:17Z".into(),
        direction: "en-zh".into(),
        sentences: 2,
        preview: "Good morning everyone.".into(),
        state: State::Interrupted,
        ledger: ledger(2_400, 0),
        ..finished.clone()
    };
    let folder = folder();
    let history = folder.open();
    assert_eq!(history.sessions(9, None).unwrap().sessions, [killed, finished]);

    for (session, id, span, direction, src, tgt) in [
        (FINISHED, 0, 0..1_600, "zh-en", "今天天气很好。", " The weather is fine today."),
        (FINISHED, 1, 1_600..2_400, "zh-en", "我们一起去图书馆。", " We go to the library together."),
        (FINISHED, 2, 2_400..3_200, "zh-en", "然后去咖啡馆。", " Then to the café."),
        (KILLED, 0, 0..1_600, "en-zh", "Good morning everyone.", "大家早上好。"),
        (KILLED, 1, 1_600..2_400, "en-zh", " This is the history of the railway.", "这是铁路的历史。"),
    ] {
        let read = history.transcript(session).unwrap().segments.remove(id as usize);
        assert_eq!((read.id, read.start_ms..read.end_ms), (u64::from(id), span.clone()));
        assert_eq!([&read.direction.to_string(), &read.src, &read.tgt], [direction, src, tgt]);
        assert_eq!(history.audio(session, id).unwrap().unwrap().1, span);
        let hits = history.search(&format!("{src} {tgt}"), 9).unwrap().hits;
        assert_eq!(Vec::from_iter(hits.into_iter().map(|hit| hit.segment)), [read]);
    }
}

#[test]
fn a_database_of_the_first_format_is_added_to_and_deleted_from() {
    let folder = folder();
    folder.store("new", &[("图书馆关门了。", "The library is closed.")]);
    let history = folder.open();
    let counts = || ["图书", "LIBRARY", "cafe", "铁路"].map(|query| history.search(query, 9).unwrap().hits.len());
    assert_eq!(counts(), [2, 2, 1, 1]);
    history.delete(FINISHED).unwrap();
    assert_eq!(counts(), [1, 1, 0, 1]);
}

#[test]
fn it_becomes_the_present_format_and_is_read_whole_even_while_it_cannot() {
    let folder = folder();
    let version = || folder.sql().pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0)).unwrap();
    let writer = folder.sql();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let before = folder.open().transcript(FINISHED).unwrap();
    assert_eq!((version(), before.segments.len()), (1, 3));
    drop(writer);
    let after = folder.open().transcript(FINISHED).unwrap();
    assert_eq!((version(), after.segments, after.gaps), (2, before.segments, vec![]));
}
