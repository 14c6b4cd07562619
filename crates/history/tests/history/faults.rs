use std::fs;

use booth_history::{History, State};

use crate::{Folder, PATIENCE, began, ended, eventually, sentence};

/// Checks that reading and recording are both refused in these words, and that no file changes or appears.
#[track_caller]
fn assert_refused_untouched(folder: &Folder, words: &str) {
    let before = folder.files();
    let error = History::open(&folder.database()).err().unwrap().to_string();
    let (recorder, reports) = folder.recorder();
    recorder.record(began("b"));
    recorder.finish();
    assert!(error.contains(words), "{error}");
    assert_eq!(Vec::from_iter(reports), [Some(error)]);
    assert!(folder.files() == before);
}

#[test]
fn a_database_from_a_newer_booth_is_refused_untouched() {
    for journal in ["DELETE", "WAL"] {
        let folder = Folder::new();
        folder.store("a", &[("一", "One")]);
        folder.sql().execute_batch(&format!("PRAGMA journal_mode = {journal}; PRAGMA user_version = 3")).unwrap();
        assert_refused_untouched(&folder, "newer booth (format 3)");
    }
}

#[test]
fn the_log_that_a_killed_newer_booth_left_is_not_replayed() {
    let (source, folder) = (Folder::new(), Folder::new());
    let newer = source.sql();
    newer.execute_batch("PRAGMA user_version = 3; PRAGMA journal_mode = WAL; CREATE TABLE later (x)").unwrap();
    for name in ["history.sqlite", "history.sqlite-wal"] {
        fs::copy(source.0.path().join(name), folder.0.path().join(name)).unwrap();
    }
    assert_refused_untouched(&folder, "newer booth");
}

#[test]
fn any_other_file_in_its_place_is_refused_untouched() {
    let (foreign, damaged) = (Folder::new(), Folder::new());
    foreign.sql().execute_batch("CREATE TABLE recipes (name)").unwrap();
    assert_refused_untouched(&foreign, "not booth's history. Move it away");
    fs::write(damaged.database(), "notes ".repeat(999)).unwrap();
    assert_refused_untouched(&damaged, "not a database. Move it away");
}

#[test]
fn a_lock_is_reported_and_what_waited_is_stored_once_it_is_gone() {
    let folder = Folder::new();
    folder.store("a", &[]);
    let lock = folder.sql();
    lock.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let (recorder, reports) = folder.recorder();
    [began("b"), sentence("b", 0, "一", "One"), ended("b")].into_iter().for_each(|record| recorder.record(record));
    assert!(reports.recv_timeout(PATIENCE).unwrap().unwrap().contains("locked"));
    drop(lock);
    assert_eq!(reports.recv_timeout(PATIENCE), Ok(None));
    recorder.finish();
    let session = folder.open().session("b").unwrap();
    assert_eq!((session.sentences, session.state), (1, State::Finished));
}

#[test]
fn what_cannot_wait_any_longer_is_counted() {
    let folder = Folder::new();
    fs::create_dir(folder.database()).unwrap();
    let (recorder, reports) = folder.recorder();
    recorder.record(began("a"));
    let next = || reports.recv_timeout(PATIENCE).unwrap();
    assert!(next().unwrap().contains("cannot use"));
    (0..10_007).for_each(|id| recorder.record(sentence("a", id, "一", "")));
    while !next().unwrap().ends_with("lost so far: 7") {}

    fs::remove_dir(folder.database()).unwrap();
    assert!(next().unwrap().ends_with("lost: 7"));
    assert_eq!(next(), None);
    recorder.finish();
    assert_eq!(folder.open().session("a").unwrap().sentences, 10_000);
}

#[test]
fn a_session_whose_end_cannot_be_stored_can_be_deleted_and_does_not_come_back() {
    let folder = Folder::new();
    let (recorder, reports) = folder.recorder();
    [began("a"), sentence("a", 0, "一", "One")].into_iter().for_each(|record| recorder.record(record));
    eventually(|| folder.open().session("a").is_ok_and(|session| session.sentences == 1));
    folder
        .sql()
        .execute_batch("CREATE TRIGGER full BEFORE INSERT ON sentences BEGIN SELECT raise(FAIL, 'full'); END")
        .unwrap();
    recorder.record(sentence("a", 1, "二", "Two"));
    assert!(reports.recv_timeout(PATIENCE).unwrap().is_some());
    assert_eq!(folder.open().session("a").unwrap().state, State::Running);

    [sentence("a", 2, "三", "Three"), ended("a"), began("b")].into_iter().for_each(|record| recorder.record(record));
    eventually(|| folder.open().delete("a").is_ok());
    assert_eq!(reports.recv_timeout(PATIENCE), Ok(None));
    recorder.finish();
    let left = folder.open().sessions(9, None).unwrap().sessions;
    assert_eq!(Vec::from_iter(left.iter().map(|session| session.id.as_str())), ["b"]);
}
