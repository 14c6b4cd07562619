use std::fs;

use booth_history::export::{Format, Text};
use booth_history::{DUMPS, Error, Sessions, State};
use booth_protocol::wire::{Gap, GapReason, Word};
use booth_protocol::{Direction, Record};

use crate::{Folder, began, ended, eventually, sentence};

fn ids(page: &Sessions) -> Vec<&str> {
    page.sessions.iter().map(|session| session.id.as_str()).collect()
}

#[test]
fn reading_an_absent_history_finds_nothing_and_makes_no_file() {
    let folder = Folder::new();
    folder.recorder().0.finish();
    let history = folder.open();
    assert!(history.sessions(9, None).unwrap().sessions.is_empty() && history.search("a", 9).unwrap().hits.is_empty());
    assert!(matches!(history.delete("a"), Err(Error::NotFound(_))));
    assert!(matches!(history.find("last"), Err(Error::NotFound(_))));
    assert!(folder.files().is_empty());
}

#[test]
fn the_list_is_newest_first_in_pages_and_has_the_silent_sessions_too() {
    let folder = Folder::new();
    folder.store("silent", &[]);
    for id in ["a", "b", "c"] {
        folder.store(id, &[("", " Hello."), ("再见。", " Bye.")]);
    }
    let history = folder.open();
    let (first, second) = (history.sessions(2, None).unwrap(), history.sessions(2, Some("b")).unwrap());
    assert_eq!(
        (ids(&first), first.more, ids(&second), second.more),
        (vec!["c", "b"], true, vec!["a", "silent"], false)
    );
    let session = &first.sessions[0];
    assert_eq!((session.sentences, session.preview.as_str(), session.duration_ms), (2, "Hello.", 9_000));
    assert_eq!(history.find("last").unwrap().id, "c");
    assert_eq!(history.session("silent").unwrap().ledger["dropped_ms"], 9_000);
}

#[test]
fn a_session_is_found_by_a_beginning_that_only_it_has() {
    let folder = Folder::new();
    folder.store("2026T1-ab", &[("一", "")]);
    folder.store("2026T1-cd", &[("二", "")]);
    let history = folder.open();
    assert_eq!(history.find("2026t1-a").unwrap().id, "2026T1-ab");
    assert!(history.find("2026").unwrap_err().to_string().contains("2026T1-cd or 2026T1-ab"));
    for name in ["", "%", "ab", "2026T1-a_"] {
        assert!(matches!(history.find(name), Err(Error::NotFound(_))), "{name}");
    }
}

#[test]
fn a_title_is_one_short_line_or_none() {
    let folder = Folder::new();
    folder.store("a", &[("一", "")]);
    let history = folder.open();
    let title = |typed: &str| history.rename("a", typed).map(|session| session.title);
    assert_eq!(title(" 周会\n'; DROP -- ").unwrap().unwrap(), "周会 '; DROP --");
    assert!(matches!(title(&"长".repeat(201)), Err(Error::Invalid(_))));
    assert_eq!(title("  ").unwrap(), None);
}

#[test]
fn two_booths_share_a_folder_and_neither_session_can_be_deleted_while_it_runs() {
    let folder = Folder::new();
    let booths = ["a", "b"].map(|id| (id, folder.recorder().0));
    booths.iter().for_each(|(id, recorder)| recorder.record(began(id)));
    for number in 0..50 {
        booths.iter().for_each(|(id, recorder)| recorder.record(sentence(id, number, "一", "One")));
    }
    eventually(|| ["a", "b"].iter().all(|id| folder.open().session(id).is_ok_and(|session| session.sentences == 50)));
    let history = folder.open();
    assert!(["a", "b"].iter().all(|id| matches!(history.delete(id), Err(Error::Running(_)))));

    booths[0].1.record(ended("a"));
    booths.into_iter().for_each(|(_, recorder)| recorder.finish());
    let states = ["a", "b"].map(|id| history.session(id).map(|session| (session.state, session.duration_ms)).unwrap());
    assert_eq!(states, [(State::Finished, 9_000), (State::Interrupted, 50_000)]);
}

#[test]
fn deleting_leaves_no_trace_of_the_text_or_the_dump_and_spares_the_rest() {
    let folder = Folder::new();
    let (recorder, _) = folder.recorder();
    // In turns, so that the two share pages.
    for id in 0..1_000 {
        recorder.record(sentence("gone", id, "机密的收购计划", "Confidential takeover plan"));
        recorder.record(sentence("kept", id, "天气很好", "Fine weather"));
    }
    recorder.finish();
    let dumps = folder.database().with_file_name(DUMPS);
    fs::create_dir(&dumps).unwrap();
    ["gone.wav", "kept.wav"].iter().for_each(|name| fs::write(dumps.join(name), "").unwrap());
    let history = folder.open();
    history.rename("gone", "Secret title").unwrap();
    let on_disk = |text: &str| {
        folder.files().values().flatten().any(|bytes| memchr::memmem::find(bytes, text.as_bytes()).is_some())
    };
    let traces = || ["收购", "onfidential", "Secret"].map(on_disk);
    assert_eq!(traces(), [true; 3]);

    history.delete("gone").unwrap();
    assert_eq!(traces(), [false; 3]);
    assert!(!dumps.join("gone.wav").exists() && history.session("kept").unwrap().has_audio);
    assert_eq!(history.search("weather", 2_000).unwrap().hits.len(), 1_000);
}

#[test]
fn a_stored_id_cannot_lead_out_of_the_dumps_folder() {
    let folder = Folder::new();
    let bystander = folder.database().with_file_name("song.wav");
    fs::create_dir(folder.database().with_file_name(DUMPS)).unwrap();
    fs::write(&bystander, "").unwrap();
    folder.store("../song", &[("一", "")]);
    assert!(!folder.open().session("../song").unwrap().has_audio);
    folder.open().delete("../song").unwrap();
    assert!(bystander.exists());
}

#[cfg(unix)]
#[test]
fn the_database_and_its_journal_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    folder.store("a", &[("一", "")]);
    let writer = folder.sql();
    writer.execute_batch("BEGIN; UPDATE sessions SET title = 'x'").unwrap();
    let paths = fs::read_dir(folder.0.path()).unwrap().map(|entry| entry.unwrap().metadata().unwrap());
    let modes: Vec<_> = paths.filter(fs::Metadata::is_file).map(|file| file.permissions().mode() & 0o777).collect();
    assert_eq!(modes, [0o600; 2]);
}

#[test]
fn gaps_marks_and_word_times_are_kept_in_their_place_and_deleted_with_their_session() {
    let folder = Folder::new();
    let (recorder, _) = folder.recorder();
    let gap = Gap { id: 0, start_ms: 1_000, end_ms: 2_000, reason: GapReason::Unclear };
    let words = vec![Word { text: "二".into(), start_ms: 2_100, end_ms: 2_400 }];
    let mut marked = sentence("talk", 2, "二", "Two");
    if let Record::Sentence { segment, .. } = &mut marked {
        (segment.untranslated, segment.words) = (true, words.clone());
    }
    let gap_record =
        Record::Gap { session: "talk".into(), direction: Direction::ZH_EN, gap, ledger: Default::default() };
    for record in [began("talk"), sentence("talk", 0, "一", "One"), gap_record, marked, ended("talk")] {
        recorder.record(record);
    }
    recorder.finish();

    let transcript = folder.open().transcript("talk").unwrap();
    assert_eq!((&transcript.gaps[..], &transcript.segments[1].words), (&[gap][..], &words));
    assert_eq!(transcript.export(Format::Text, Text::Translation), "One\n[unclear speech]\n二\nTwo\n");
    folder.open().delete("talk").unwrap();
    let left = "SELECT (SELECT count(*) FROM gaps) + (SELECT count(*) FROM details)";
    assert_eq!(folder.sql().query_row(left, [], |row| row.get(0)), Ok(0));
}
