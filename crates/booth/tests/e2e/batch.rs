//! `booth interpret` with several results, and several inputs.

use std::fs;

use crate::support::{Home, Ran, blocks};

fn interpret(home: &Home, args: &[&str]) -> Ran {
    home.run(&[&["interpret", "--engine-cmd", &home.scripted("")], args].concat())
}

fn read(home: &Home, name: &str) -> String {
    fs::read_to_string(home.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
fn every_output_is_written_and_none_twice() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=3));
    interpret(&home, &["talk.wav", "-o", "a.txt", "-o", ".srt", "-o", "{name}.en.vtt"]).assert_ok();
    assert_eq!(read(&home, "a.txt"), "t1.\nt2.\nt3.\n");
    assert!(read(&home, "talk.srt").contains("t3.") && read(&home, "talk.en.vtt").starts_with("WEBVTT"));
    interpret(&home, &["talk.wav", "-o", "a.txt", "-o", "./a.txt"]).assert_fails(2, &["two results"]);
    interpret(&home, &["talk.wav", "-o", ".srt"]).assert_fails(2, &["talk.srt exists"]);
}

#[test]
fn a_folder_is_done_on_one_engine_past_a_bad_file_and_nothing_is_done_again() {
    let home = Home::new();
    fs::create_dir_all(home.path("talks/day 2")).unwrap();
    for (name, first) in [("talks/a.wav", 1), ("talks/a.MP3", 4), ("talks/day 2/c.wav", 7)] {
        home.write_wav(name, &blocks(first..first + 2));
    }
    for name in ["talks/b.mp4", "talks/slides.pdf", "talks/._a.wav"] {
        fs::write(home.path(name), "not sound").unwrap();
    }
    let batch = || interpret(&home, &["talks", "-o", ".txt", "-o", "out/"]);
    batch().assert_fails(1, &["3 done, 0 skipped as already done, 1 failed, 1 passed over", "b.mp4: it is not audio"]);
    let texts = ["talks/a.wav.txt", "talks/a.MP3.txt", "talks/day 2/c.txt"].map(|name| read(&home, name));
    assert_eq!(texts, ["t1.\nt2.\n", "t4.\nt5.\n", "t7.\nt8.\n"]);
    assert!(read(&home, "out/day 2/c.srt").starts_with("1\n00:00:00,000"));
    assert_eq!(home.runs().len(), 1);
    assert!(home.run(&["sessions", "list"]).assert_ok().contains("a.MP3"));

    fs::write(home.path("talks/day 2/c.txt"), "corrected").unwrap();
    home.write_wav("talks/b.mp4", &blocks(9..=10));
    batch().assert_fails(0, &["1 done, 3 skipped as already done, 0 failed"]);
    assert_eq!([read(&home, "talks/day 2/c.txt"), read(&home, "talks/b.txt")], ["corrected", "t9.\nt10.\n"]);
    interpret(&home, &["talks", "-o", "all.srt"]).assert_fails(2, &["cannot share", "-o .srt"]);
}

#[test]
fn a_result_that_is_not_whole_does_not_count_as_finished_and_a_dead_engine_ends_the_batch() {
    let home = Home::new();
    for name in ["a.wav", "b.wav"] {
        home.write_wav(name, &blocks(1..=4));
    }
    let whole = fs::read(home.path("a.wav")).unwrap();
    fs::write(home.path("a.wav"), &whole[..whole.len() / 2]).unwrap();
    let dead = home.run(&["interpret", "a.wav", "b.wav", "-o", ".srt", "--engine-cmd", "./gone"]);
    dead.assert_fails(1, &["1 failed, 1 not begun"]);
    interpret(&home, &["a.wav", "b.wav", "-o", ".srt"]).assert_fails(1, &["1 done", "a.wav: the recording is damaged"]);
    assert!(!home.path("a.srt").exists() && read(&home, "a.srt.part").contains("t1."));
}
