//! A child is started again from what booth knew at its own start, whatever has changed on disk since.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Home, Server, real_models};

fn home_with_models() -> Home {
    let home = Home::new();
    symlink(real_models(), home.path("models")).unwrap();
    home
}

fn assert_restarts_after(home: Home, flags: &str, change: impl FnOnce(&Home)) {
    let server =
        Server::start(home, |command| command.args(["--models-dir", "models", "--no-voice"]).args(flags.split(' ')));
    let mut client = server.speaker();
    change(&server.home);
    server.kill_engine();
    client.wait_for(|event| event["state"] == "restarting");
    let status = client.wait_for(|event| event["state"] == "running" || event["state"] == "failed");
    assert_eq!(status["state"], "running", "{status}");
}

#[test]
fn a_typo_saved_into_the_settings_during_a_talk_does_not_stop_a_restart() {
    let home = home_with_models();
    fs::write(home.path("config.toml"), "threads = 1").unwrap();
    assert_restarts_after(home, "--engine whisper --config config.toml", |home| {
        fs::write(home.path("config.toml"), "threds = ").unwrap();
    });
}

#[test]
fn nor_does_installing_over_the_running_booth() {
    let home = home_with_models();
    let install = |home: &Home| {
        // By another process: a file that any thread of this one has open for writing cannot be run.
        let copy = Command::new("cp").arg(env!("CARGO_BIN_EXE_booth")).arg(home.path("bin/new")).status();
        assert!(copy.unwrap().success());
        fs::rename(home.path("bin/new"), home.path("bin/booth")).unwrap();
    };
    ["bin", "lib"].iter().for_each(|folder| fs::create_dir(home.path(folder)).unwrap());
    symlink(env!("BOOTH_LIB_DIR"), home.path("lib/booth")).unwrap();
    install(&home);
    assert_restarts_after(home, "--engine cascade --recognizer whisper --translator none", install);
}
