//! `--version` and `booth completions`. The archive and the installer are tested by `tools/packaging/test`.

use crate::support::Home;

#[test]
fn the_version_names_the_system_that_it_was_built_for() {
    let version = Home::new().run(&["--version"]).assert_ok();
    assert!(version.starts_with(concat!("booth ", env!("CARGO_PKG_VERSION"), " (")), "{version}");
    assert!(version.contains(std::env::consts::ARCH), "{version}");
}

#[test]
fn each_shell_completes_commands_settings_and_their_values() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = home.run(&["completions", shell]).assert_ok();
        for word in ["interpret", "direction", "hy-simulmt", "ljspeech"] {
            assert!(script.contains(word), "{shell} lacks {word}");
        }
        assert!(!script.contains("restore-sound"), "{shell} offers a command that only booth runs");
    }
    assert!(home.run(&["completions", "zsh"]).assert_ok().contains("whisper-tiny"));
    let unknown = home.run(&["completions", "csh"]);
    assert_eq!(unknown.code, Some(2));
    assert!(unknown.stderr.contains("zsh"), "{}", unknown.stderr);
}
