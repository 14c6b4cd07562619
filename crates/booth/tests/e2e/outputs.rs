//! `-o` spoils no file, and `booth interpret` calls nothing a success that is less than was asked for.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::stand_ins::{Mirror, Refuser, engine_saying};
use crate::support::{Home, Ran, blocks, eventually};

const EDITED: &str = "an evening's corrections";
/// Says anything as half a second of a tone.
const TONE: &str = "ffmpeg -v error -f lavfi -i sine=r=22050:d=0.5 -y {out}";

/// With `talk.wav`, of two sentences, and an edited `old.srt`.
fn home() -> Home {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks([1, 0, 3]));
    fs::write(home.path("old.srt"), EDITED).unwrap();
    home
}

fn interpreting(home: &Home, args: &[&str]) -> Command {
    let mut command = home.booth(&["interpret", "--engine-cmd", &home.scripted(""), "--voice-cmd", TONE]);
    command.args(args);
    command
}

fn ran(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

fn text(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap()
}

/// The files whose names begin so.
fn files(home: &Home, beginning: &str) -> Vec<String> {
    let names = fs::read_dir(home.path("")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names.filter(|name| name.starts_with(beginning)));
    names.sort();
    names
}

#[test]
fn silence_replaces_no_file_and_makes_none() {
    let home = home();
    home.write_wav("quiet.wav", &[0; 51_200]);
    for name in ["old.srt", "new.vtt", "new.json", "new.wav"] {
        ran(&mut interpreting(&home, &["quiet.wav", "-o", name])).assert_fails(1, &["no speech", "nothing to write"]);
    }
    assert_eq!(text(&home, "old.srt"), EDITED);
    assert_eq!([files(&home, "old"), files(&home, "new")].concat(), ["old.srt"]);
    assert_eq!(ran(&mut interpreting(&home, &["quiet.wav"])).assert_ok(), "");
}

#[test]
fn the_recording_is_never_written_to_under_any_name() {
    let home = home();
    let (talk, before) = (home.path("talk.wav"), fs::read(home.path("talk.wav")).unwrap());
    fs::hard_link(&talk, home.path("hard.wav")).unwrap();
    symlink("talk.wav", home.path("soft.wav")).unwrap();
    symlink(".", home.path("here")).unwrap();
    for output in ["talk.wav", "hard.wav", "soft.wav", "here/talk.wav"] {
        for input in ["talk.wav", "soft.wav", "-"] {
            ran(interpreting(&home, &[input, "-o", output]).stdin(File::open(&talk).unwrap()))
                .assert_fails(2, &["the input"]);
        }
    }
    ran(interpreting(&home, &["talk.wav"]).stdout(File::options().append(true).open(&talk).unwrap()))
        .assert_fails(2, &["stdout", "talk.wav"]);
    assert_eq!(fs::read(&talk).unwrap(), before);
}

#[test]
fn from_a_pipe_only_an_earlier_dubbed_track_is_replaced() {
    let home = home();
    let talk = fs::read(home.path("talk.wav")).unwrap();
    let pipe_into = |output| {
        let (reader, mut writer) = std::io::pipe().unwrap();
        let talk = talk.clone();
        std::thread::spawn(move || writer.write_all(&talk));
        ran(interpreting(&home, &["-", "-o", output]).stdin(reader))
    };
    pipe_into("talk.wav").assert_fails(2, &["may be the input"]);
    assert_eq!(fs::read(home.path("talk.wav")).unwrap(), talk);
    pipe_into("dub.wav").assert_ok();
    pipe_into("dub.wav").assert_ok();
}

#[test]
fn a_file_that_has_the_drafts_name_is_left_alone() {
    let home = home();
    let talk = fs::read(home.path("talk.wav")).unwrap();
    fs::write(home.path("other.wav.part"), &talk).unwrap();
    symlink("old.srt", home.path("other.wav.2.part")).unwrap();
    ran(&mut interpreting(&home, &["other.wav.part", "-o", "other.wav"])).assert_ok();
    assert_eq!((fs::read(home.path("other.wav.part")).unwrap(), text(&home, "old.srt")), (talk, EDITED.into()));
    assert_eq!(files(&home, "other"), ["other.wav", "other.wav.2.part", "other.wav.part"]);
}

#[test]
fn no_command_writes_to_what_booth_reads_or_keeps() {
    let home = home();
    ran(&mut interpreting(&home, &["talk.wav"])).assert_ok();
    let kept = ["terms.txt", "settings.txt", "data/dumps/earlier.txt", "m/xasr/tokens.txt"];
    for name in kept {
        fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
        fs::write(home.path(name), "# mine").unwrap();
    }
    symlink("data/history.sqlite", home.path("soft.txt")).unwrap();
    symlink("data/history.sqlite-wal", home.path("wal.txt")).unwrap();
    fs::hard_link(home.path("data/history.sqlite"), home.path("hard.txt")).unwrap();
    for name in kept.into_iter().chain(["soft.txt", "wal.txt", "hard.txt", "data/history.sqlite"]) {
        let flags = ["-o", name, "--glossary", "terms.txt", "--config", "settings.txt", "--models-dir", "m"];
        ran(interpreting(&home, &["talk.wav"]).args(flags)).assert_fails(2, &["reads or keeps"]);
        ran(home.booth(&["sessions", "export", "last", "--format", "txt"]).args(flags))
            .assert_fails(2, &["reads or keeps"]);
    }
    assert_eq!(kept.map(|name| text(&home, name)), ["# mine"; 4]);
    assert_eq!(home.run(&["sessions", "export", "last"]).assert_ok(), "t1.\nt3.\n");
}

#[test]
fn a_replaced_file_keeps_its_link_and_its_privacy_and_a_read_only_one_stays() {
    let home = home();
    symlink("old.srt", home.path("link.srt")).unwrap();
    let exporting = || home.booth(&["sessions", "export", "last", "-o", "link.srt"]);
    for mut command in [interpreting(&home, &["talk.wav", "-o", "link.srt"]), exporting()] {
        fs::write(home.path("old.srt"), EDITED).unwrap();
        fs::set_permissions(home.path("old.srt"), Permissions::from_mode(0o400)).unwrap();
        ran(&mut command).assert_fails(1, &["read-only"]);
        assert_eq!(text(&home, "old.srt"), EDITED);
        fs::set_permissions(home.path("old.srt"), Permissions::from_mode(0o600)).unwrap();
        ran(&mut command).assert_ok();
        assert!(text(&home, "old.srt").contains("t3.") && home.path("link.srt").is_symlink());
        assert_eq!(fs::metadata(home.path("old.srt")).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn an_empty_export_replaces_no_file() {
    let home = home();
    home.run(&["interpret", "talk.wav", "--engine-cmd", &engine_saying(&home, &[("", "Hello.")])]).assert_ok();
    home.run(&["sessions", "export", "last", "--text", "source", "-o", "old.srt"]).assert_fails(1, &["empty"]);
    assert_eq!((text(&home, "old.srt"), files(&home, "old").len()), (EDITED.into(), 1));
}

#[test]
fn sentences_without_a_translation_are_counted_and_the_rest_is_kept() {
    let home = home();
    let engine = engine_saying(&home, &[("一。", "One."), ("二。", "")]);
    let interpret = |flags: &[&str]| home.run(&[&["interpret", "talk.wav", "--engine-cmd", &engine], flags].concat());
    interpret(&[]).assert_fails(1, &["missing for 1 of 2 sentences"]);
    interpret(&["-o", "new.txt"]).assert_fails(1, &["missing for 1 of 2 sentences"]);
    assert_eq!(text(&home, "new.txt"), "One.\n二。\n");
    interpret(&["-o", "source.txt", "--text", "source"]).assert_ok();

    for draft in ["old.srt.part", "old.srt.2.part"] {
        interpret(&["-o", "old.srt"]).assert_fails(1, &["1 of 2", draft]);
        assert!(text(&home, draft).contains("One."));
    }
    assert_eq!(text(&home, "old.srt"), EDITED);

    engine_saying(&home, &[("一。", ""), ("二。", "")]);
    interpret(&["-o", "none.txt"]).assert_fails(1, &["2 of 2", "none.txt.part"]);
    assert_eq!(files(&home, "none"), ["none.txt.part"]);
}

#[test]
fn a_translation_that_cannot_be_made_is_refused_before_any_work() {
    let (home, dead, mirror) = (home(), Refuser::new(), Mirror::new());
    for (flags, code, words) in [
        (&["--engine", "whisper"][..], 2, "--engine cascade"),
        (&["--engine", "cascade", "--translator", "none"], 2, "--direction en-en"),
        (&["--engine", "cascade", "--translator", &dead.url], 1, "Start that server"),
        (&["--engine", "auto"], 1, "`booth models fetch hymt2`"),
    ] {
        let mut command = home.booth(&["interpret", "talk.wav", "--direction", "en-zh", "-o", "new.srt"]);
        let ran = ran(command.args(flags).env("HF_ENDPOINT", &mirror.url));
        ran.assert_fails(code, &[words]);
        assert_eq!((ran.stdout.as_str(), files(&home, "new").len()), ("", 0));
    }
    assert!(!mirror.asked().contains(&"whisper-small"));
}

#[test]
fn a_recording_that_is_cut_short_gives_what_it_has_and_fails() {
    let home = home();
    home.write_wav("cut.wav", &blocks(1..=6));
    File::options().write(true).open(home.path("cut.wav")).unwrap().set_len(44 + 3 * 25_600).unwrap();
    ran(&mut interpreting(&home, &["cut.wav", "-o", "old.srt"])).assert_fails(1, &["cut short", "old.srt.part"]);
    assert!(text(&home, "old.srt") == EDITED && text(&home, "old.srt.part").contains("t3."));
}

#[test]
fn after_ctrl_c_the_older_file_stays_and_the_draft_can_be_opened() {
    let home = home();
    home.write_wav("long.wav", &blocks(1..=200));
    fs::write(home.path("old.json"), EDITED).unwrap();
    let slow = home.scripted("--fault slow");
    let mut command = interpreting(&home, &["long.wav", "-o", "old.json", "--engine-cmd", &slow]);
    let booth = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| fs::read_to_string(home.path("old.json.part")).is_ok_and(|draft| draft.contains("t1.")));
    rustix::process::kill_process(rustix::process::Pid::from_child(&booth), rustix::process::Signal::INT).unwrap();
    Ran::from(booth.wait_with_output().unwrap()).assert_fails(1, &["interrupted", "old.json.part"]);
    let draft: Value = serde_json::from_str(&text(&home, "old.json.part")).unwrap();
    assert!(text(&home, "old.json") == EDITED && draft["segments"][0].is_object());
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_is_a_failure_and_costs_no_other_output() {
    let (home, full) = (home(), || File::options().write(true).open("/dev/full").unwrap());
    ran(interpreting(&home, &["talk.wav"]).stdout(full())).assert_fails(1, &["stdout", "No space"]);
    ran(interpreting(&home, &["talk.wav", "-o", "new.txt"]).stdout(full())).assert_fails(1, &["stdout", "No space"]);
    assert_eq!(text(&home, "new.txt"), "t1.\nt3.\n");
}
