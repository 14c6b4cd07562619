//! The dumps beside the database: which are listed, and which expire.

use std::fs::{self, File};

use booth_history::{DUMPS, Error, Recordings, Room, State};

use crate::Folder;

fn id(day: u32) -> String {
    format!("202001{day:02}T120000Z-0000abcd")
}

fn put(folder: &Folder, name: &str, bytes: u64) {
    let dumps = folder.database().with_file_name(DUMPS);
    fs::create_dir_all(&dumps).unwrap();
    File::create(dumps.join(format!("{name}.wav"))).unwrap().set_len(bytes).unwrap();
}

#[test]
fn only_booths_own_untitled_and_stopped_recordings_expire_and_the_history_shows_it() {
    let folder = Folder::new();
    let recordings = Recordings::beside(&folder.database());
    for day in 1..=5 {
        folder.store(&id(day), &[("一", "One")]);
        put(&folder, &id(day), 1_000);
    }
    let users = ["my-interview".to_owned(), format!("{} copy", id(1))];
    users.iter().for_each(|name| put(&folder, name, 50_000));
    folder.open().rename(&id(1), "Keep this").unwrap();
    let _running = recordings.mark(&id(2)).unwrap();
    let expired = || (1..=5).filter(|&day| folder.open().session(&id(day)).unwrap().audio_expired).collect::<Vec<_>>();

    assert_eq!((recordings.shrink_to(5_000).unwrap(), expired()), (Room::Enough, vec![]));
    assert_eq!((recordings.shrink_to(4_500).unwrap(), expired()), (Room::Enough, vec![3]));
    assert_eq!((recordings.shrink_to(1_500).unwrap(), expired()), (Room::TakenByTitled, vec![3]));
    assert_eq!((recordings.shrink_to(2_000).unwrap(), expired()), (Room::Enough, vec![3, 4, 5]));
    assert_eq!(folder.database().with_file_name(DUMPS).read_dir().unwrap().count(), 2 + users.len());
}

#[test]
fn nothing_expires_while_the_titles_cannot_be_read() {
    let folder = Folder::new();
    put(&folder, &id(1), 1_000);
    fs::write(folder.database(), "notes ".repeat(999)).unwrap();
    let recordings = Recordings::beside(&folder.database());
    assert!(recordings.shrink_to(0).is_err() && recordings.file(&id(1)).exists());
}

#[test]
fn a_recording_with_no_session_is_listed_in_its_place_and_can_be_deleted_once_it_has_stopped() {
    let folder = Folder::new();
    let later = "29990101T000000Z-0000abcd";
    folder.store("stored", &[("一", "One")]);
    [&id(1), &id(2), later, "my-interview"].iter().for_each(|name| put(&folder, name, 32_044));
    let running = Recordings::beside(&folder.database()).mark(later).unwrap();
    let history = folder.open();
    let listed =
        |before| Vec::from_iter(history.sessions(9, before).unwrap().sessions.into_iter().map(|session| session.id));
    assert_eq!(listed(None), [later, "stored", &id(2), &id(1)]);
    assert_eq!(listed(Some("20200102T120000Z-0000abcd")), [id(1)]);
    let session = history.transcript(&history.find("20200101").unwrap().id).unwrap().session;
    assert_eq!(
        (session.started_at.as_str(), session.duration_ms, session.has_audio),
        ("2020-01-01T12:00:00Z", 1_000, true)
    );

    assert_eq!(history.find("last").unwrap().state, State::Running);
    assert!(matches!(history.delete(later), Err(Error::Running(_))));
    assert!(matches!(history.delete("my-interview"), Err(Error::NotFound(_))));
    drop(running);
    listed(None).iter().for_each(|id| history.delete(id).unwrap());
    assert_eq!(folder.database().with_file_name(DUMPS).read_dir().unwrap().count(), 1);
}
