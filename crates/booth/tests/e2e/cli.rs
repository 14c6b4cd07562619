//! `booth interpret`, `booth models`, and the three ways to give a setting.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::support::{Home, Ran, blocks, translation};

#[test]
fn a_recording_is_interpreted_whole_even_across_a_crash() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=100));
    let engine = home.scripted("--fault die --at 50 --once");
    let stdout = home.run(&["interpret", "talk.wav", "--json", "--engine-cmd", &engine]).assert_ok();
    let events: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let turns = events.iter().filter(|event| event["type"] == "turn");
    assert_eq!(turns.map(|turn| turn["tgt"].as_str().unwrap()).collect::<String>(), translation(1..=100));
    assert_eq!(events.last().unwrap()["ledger"]["processed_ms"], 80_000);
}

#[test]
fn stdin_gives_both_texts_and_subtitles() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks([1, 0, 3]));
    let mut command = home.booth(&["interpret", "-", "-o", "talk.SRT", "--engine-cmd", &home.scripted("")]);
    let ran = Ran::from(command.stdin(File::open(home.path("talk.wav")).unwrap()).output().unwrap());
    assert_eq!(ran.assert_ok(), "s1\nt1.\n\ns3\nt3.\n\n");
    assert_eq!(
        fs::read_to_string(home.path("talk.SRT")).unwrap(),
        "1\n00:00:00,000 --> 00:00:01,600\nt1.\n\n2\n00:00:01,600 --> 00:00:02,600\nt3.\n\n"
    );
}

#[test]
fn a_failure_names_its_cause_and_spoils_no_older_output() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=2));
    fs::write(home.path("old.txt"), "keep me").unwrap();
    let interpret =
        |file| home.run(&["interpret", file, "-o", "old.txt", "--engine-cmd", &home.scripted("--fault crash")]);
    interpret("gone.wav").assert_fails(1, &["gone.wav", "no such file"]);
    interpret("old.txt").assert_fails(2, &["the input"]);
    interpret("talk.wav").assert_fails(1, &["cannot open model.gguf"]);
    assert_eq!(fs::read_to_string(home.path("old.txt")).unwrap(), "keep me");
    assert!(!home.path("old.txt.part").exists());
}

#[test]
fn bad_usage_exits_with_2_and_says_what_would_do() {
    let home = Home::new();
    for (args, words) in [
        (&["serve", "--direction", "chinese"][..], "zh-en"),
        (&["serve", "--max-backlog-ms", "3199"], "3200"),
        (&["serve", "--engine-cmd", "'open"], "quote"),
        (&["interpret", "a.wav", "-o", "a.doc"], ".srt"),
        (&["models", "fetch", "whisper-huge"], "whisper-small"),
    ] {
        home.run(args).assert_fails(2, &[words]);
    }
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let home = Home::new();
    fs::write(
        home.path("my.toml"),
        "\u{feff}Models_Dir = 'file'\r\nno-dump = true\r\nport = 1\r\nengine-cmd = 'x'\r\n",
    )
    .unwrap();
    let status = |flags: &[&str], variables: &[(&str, &str)]| -> Value {
        let mut command = home.booth(&["models", "status", "--json", "--config", "my.toml"]);
        serde_json::from_str(&Ran::from(command.args(flags).envs(variables.to_vec()).output().unwrap()).assert_ok())
            .unwrap()
    };
    let variable = [("BOOTH_MODELS_DIR", "variable")];
    assert_eq!(status(&[], &[])["dir"], "file");
    assert_eq!(status(&[], &variable)["dir"], "variable");
    assert_eq!(status(&["--models-dir", "flag"], &variable)["dir"], "flag");

    assert_eq!(status(&[], &[])["missing"], json!([]), "the file's own engine needs no model");
    assert_eq!(status(&["--engine", "whisper"], &[])["ready"], false);
}

#[test]
fn a_bad_configuration_file_is_named_with_its_fault() {
    let home = Home::new();
    for (text, words) in [
        ("prot = 1", "port"),
        ("port = ", "line 1"),
        ("latency = 'quick'", "low, balanced or sentence"),
        ("no-dump = 'yes'", "true or false"),
    ] {
        fs::write(home.path("my.toml"), text).unwrap();
        home.run(&["models", "status", "--config", "my.toml"]).assert_fails(2, &["my.toml", words]);
    }
}

#[test]
fn remove_deletes_a_model_and_fetch_says_how_to_get_it_by_hand() {
    let home = Home::new();
    fs::create_dir_all(home.path("m/whisper-tiny")).unwrap();
    fs::write(home.path("m/whisper-tiny/model.safetensors.part"), [0; 1_000]).unwrap();
    assert!(home.run(&["models", "remove", "whisper-tiny", "--models-dir", "m"]).assert_ok().contains("1.00 kB"));
    assert!(!home.path("m/whisper-tiny").exists());
    home.run(&["models", "fetch", "whisper-tiny", "--models-dir", "m"])
        .assert_fails(1, &["model.safetensors", "m/whisper-tiny"]);
}

#[test]
fn a_path_in_the_file_starts_at_home_or_beside_it_and_an_empty_variable_is_unset() {
    let home = Home::new();
    fs::create_dir(home.path("etc")).unwrap();
    for (written, meant) in [("~/m", home.path("m").display().to_string()), ("m", "etc/m".to_owned())] {
        fs::write(home.path("etc/my.toml"), format!("models-dir = '{written}'")).unwrap();
        let mut command = home.booth(&["models", "status", "--engine", "whisper", "--config", "etc/my.toml"]);
        let ran = Ran::from(command.env("BOOTH_MODELS_DIR", "").env("BOOTH_ENGINE_CMD", "").output().unwrap());
        assert!(ran.assert_ok().starts_with(&format!("Models in {meant}\n")));
    }
}

#[test]
fn the_output_file_is_finished_even_if_nobody_reads_stdout() {
    let home = Home::new();
    home.write_wav("talk.wav", &blocks(1..=3));
    let (_, closed) = std::io::pipe().unwrap();
    let mut command = home.booth(&["interpret", "talk.wav", "-o", "talk.txt", "--engine-cmd", &home.scripted("")]);
    assert!(command.stdout(closed).output().unwrap().status.success());
    assert_eq!(fs::read_to_string(home.path("talk.txt")).unwrap(), "t1.\nt2.\nt3.\n");
}
