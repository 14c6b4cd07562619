use std::fs;

use super::*;

fn command(words: &[&str]) -> UserCommand {
    let args = words[1..].iter().map(|word| word.to_string()).collect();
    UserCommand::new(words[0].to_owned(), args, Language::ZH_TW).unwrap()
}

fn fault(command: &UserCommand) -> String {
    command.speak("hello", 1.0).unwrap_err().to_string()
}

#[test]
fn a_streamed_wav_on_stdout_and_one_at_out_are_the_same_sound() {
    let say = |words| command(words).speak("Good morning.", 1.0).unwrap().unwrap();
    let streamed = say(&["espeak-ng", "--stdout"]);
    assert!(streamed.ms() > 500);
    assert_eq!(streamed.samples, say(&["espeak-ng", "-w{out}"]).samples);
}

#[test]
fn any_rate_depth_and_channel_count_keeps_its_length_and_level() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("tone.wav");
    for (sample_rate, bits_per_sample, channels) in [(8000, 8, 1), (44_100, 24, 2), (48_000, 32, 6)] {
        let spec = hound::WavSpec { channels, sample_rate, bits_per_sample, sample_format: hound::SampleFormat::Int };
        let mut wav = hound::WavWriter::create(&path, spec).unwrap();
        for i in 0..sample_rate / 2 {
            let wave = (f64::from(i) / f64::from(sample_rate) * 440.0 * std::f64::consts::TAU).sin();
            (0..channels)
                .for_each(|_| wav.write_sample((wave * f64::from(1 << (bits_per_sample - 2))) as i32).unwrap());
        }
        wav.finalize().unwrap();
        let sound = command(&["cat", path.to_str().unwrap()]).speak("hello", 1.0).unwrap().unwrap();
        let peak = sound.samples.iter().copied().fold(0.0, f32::max);
        assert!(sound.ms() == 500 && (0.45..0.6).contains(&peak), "{spec:?}: {} ms, {peak}", sound.ms());
    }
}

#[test]
fn the_program_gets_the_text_as_text_its_settings_and_a_private_file() {
    let dir = tempfile::tempdir().unwrap();
    let log = dir.path().join("log");
    let script = r#"{ cat; echo "$2 $3 $BOOTH_SPEED $BOOTH_LANGUAGE"; echo "$1"; ls -ld "${1%/*}"; } >"$0""#;
    let probe = command(&["sh", "-c", script, log.to_str().unwrap(), "{out}", "-r{speed}", "{language}"]);
    assert!(probe.speak("$(echo 你好) {out} [[rate 9]]", 1.25).unwrap_err().to_string().contains("nothing at {out}"));
    let log = fs::read_to_string(log).unwrap();
    let [text, settings, out, folder] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    assert_eq!((text, settings), ("$(echo 你好) {out} ((rate 9))", "-r1.25 zh-TW 1.25 zh-TW"));
    assert!(out.ends_with(".wav") && folder.starts_with("drwx------"), "{log}");
    assert!(!Path::new(out).parent().unwrap().exists());
}

#[test]
fn each_fault_is_named_with_the_end_of_stderr() {
    for (script, cause) in [
        ("seq 100000 >&2; echo no such voice >&2; exit 3", "exit status: 3"),
        ("echo no such voice >&2; kill -9 $$", "signal: 9"),
        ("echo no such voice >&2", "wrote nothing on stdout"),
        ("echo no such voice >&2; seq 1000", "no usable WAV"),
        ("echo no such voice >&2; exec yes", "limit of 32 MiB"),
    ] {
        let message = fault(&command(&["sh", "-c", script]));
        assert!(message.contains(cause) && message.ends_with("no such voice") && message.len() < 1000, "{message}");
    }
}

#[test]
fn a_program_that_hangs_or_fills_its_file_is_stopped() {
    let limits = Limits { time: Duration::from_millis(100), bytes: 1 << 20 };
    let hung = UserCommand { limits, ..command(&["sleep", "600"]) };
    assert!(fault(&hung).contains("did not finish in 100ms"));
    let script = r#"head -c 2000000 /dev/zero >"$0"; exec sleep 600"#;
    let greedy =
        UserCommand { limits: Limits { time: LIMITS.time, ..limits }, ..command(&["sh", "-c", script, "{out}"]) };
    assert!(fault(&greedy).contains("limit of 1 MiB"));
}

#[test]
fn what_a_program_starts_ends_with_its_phrase_whether_it_hangs_or_not() {
    for (ending, time) in [("wait", Duration::from_secs(1)), ("espeak-ng --stdout", LIMITS.time)] {
        let dir = tempfile::tempdir().unwrap();
        let pipe = dir.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let script = format!(r#"exec 3>"$0"; (sleep 20; echo survived) >&3 2>&3 & {ending}"#);
        let words = ["sh", "-c", &script, pipe.to_str().unwrap()];
        let voice = UserCommand { limits: Limits { time, ..LIMITS }, ..command(&words) };
        let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
        assert_eq!(voice.speak("hello", 1.0).is_err(), ending == "wait");
        assert_eq!(reader.join().unwrap(), "", "{ending}");
    }
}

#[test]
fn a_program_that_cannot_be_run_is_refused_at_the_start() {
    for program in ["booth-no-such-program", "./Cargo.toml", "/", ""] {
        let refusal = UserCommand::new(program.to_owned(), Vec::new(), Language::EN).err();
        assert!(matches!(refusal, Some(Error::NoProgram { .. })), "{program}");
    }
}
