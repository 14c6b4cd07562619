//! Each fault that `booth doctor` finds is gone once its advice is followed.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::stand_ins::{Mirror, Refuser, engine_saying};
use crate::support::{Home, Ran, real_models};

/// A name that a command has to quote.
const MODELS: &str = "my models";
const CHINESE: (&str, &str) = (
    "今天天气很好，我们一起去图书馆学习，然后坐火车回家。",
    "The weather is nice today, we go to the library to study together, and then take the train home.",
);
const RAILWAY: &str = "大家早上好，今天我们要谈谈铁路的历史。";
const INTO_CHINESE: [&str; 5] = ["--direction", "en-zh", "--no-voice", "--engine", "cascade"];

/// A machine, and the flags and variables with which its user runs booth.
struct Patient {
    home: Home,
    mirror: Mirror,
    flags: Vec<String>,
    variables: Vec<(&'static str, &'static str)>,
}

/// Doctor's lines, each with those that continue it.
struct Report(Vec<String>);

impl Patient {
    /// With an engine that needs no model, unless the flags name one.
    fn new(flags: &[&str]) -> Self {
        let (home, mirror) = (Home::new(), Mirror::with(&["whisper-small", "piper-ljspeech"]));
        let mut patient = Self { home, mirror, flags: Vec::new(), variables: Vec::new() };
        if !flags.contains(&"--engine") {
            patient.add(&["--engine-cmd", &engine_saying(&patient.home, &[CHINESE])]);
        }
        patient.add(flags);
        patient
    }

    fn with_whisper(self) -> Self {
        fs::create_dir(self.home.path(MODELS)).unwrap();
        symlink(real_models().join("whisper-small"), self.home.path(MODELS).join("whisper-small")).unwrap();
        self
    }

    /// With links to its files, but for those that have `lacking` in their names.
    fn with_part_of(self, model: &str, lacking: &str) -> Self {
        let folder = self.home.path(MODELS).join(model);
        fs::create_dir_all(&folder).unwrap();
        for file in fs::read_dir(real_models().join(model)).unwrap().map(Result::unwrap) {
            if !file.file_name().to_string_lossy().contains(lacking) {
                symlink(file.path(), folder.join(file.file_name())).unwrap();
            }
        }
        self
    }

    fn add(&mut self, flags: &[&str]) {
        self.flags.extend(flags.iter().map(ToString::to_string));
    }

    fn leave_out(&mut self, flag: &str) {
        let at = self.flags.iter().position(|given| given == flag).unwrap();
        self.flags.drain(at..at + 2);
    }

    fn booth(&self, args: &[&str]) -> Command {
        let mut command = self.home.booth(args);
        let no_sound = format!("unix:{}", self.home.path("no-sound-server").display());
        command.env("HF_ENDPOINT", &self.mirror.url).env("PULSE_SERVER", no_sound).envs(self.variables.clone());
        command
    }

    fn examine(&self) -> Report {
        let ran = Ran::from(
            self.booth(&["doctor", "--port", "0", "--models-dir", MODELS]).args(&self.flags).output().unwrap(),
        );
        assert_eq!(self.mirror.asked(), [""; 0], "doctor downloads nothing");
        assert_eq!(ran.code, Some(i32::from(ran.stdout.contains("FAULT"))), "{}", ran.stderr);
        Report(ran.stdout.replace(&format!("\n{:17}", ""), " ").lines().map(Into::into).collect())
    }

    /// Runs each command in `advice` as it stands, and gives how the last one went.
    fn run(&self, advice: &str) -> Ran {
        let commands = quoted(advice).filter(|words| words[0] == "booth");
        let run = |words: Vec<String>| Ran::from(self.booth(&[]).args(&words[1..]).output().unwrap());
        Vec::from_iter(commands.map(run)).pop().expect(advice)
    }

    /// Takes up the first flag that `advice` gives.
    fn adopt(&mut self, advice: &str) {
        self.flags.extend(quoted(advice).find(|words| words[0].starts_with("--")).expect(advice));
    }

    #[track_caller]
    fn assert_well(&self) -> Report {
        let report = self.examine();
        report.faults([]);
        report
    }
}

fn quoted(advice: &str) -> impl Iterator<Item = Vec<String>> {
    advice.split('`').skip(1).step_by(2).map(|words| booth_system::split_command(words).unwrap())
}

impl Report {
    /// The lines of these topics, which must be the only faults. Speed is left out, as it depends on the machine.
    #[track_caller]
    fn faults<const N: usize>(&self, topics: [&str; N]) -> [&str; N] {
        let is_fault = |line: &&str| line.starts_with("FAULT") && !line.contains("gets the test sentence right");
        let faults = Vec::from_iter(self.0.iter().map(String::as_str).filter(is_fault));
        assert_eq!(Vec::from_iter(faults.iter().map(|line| line[6..17].trim())), topics, "{:#?}", self.0);
        faults.try_into().unwrap()
    }

    #[track_caller]
    fn assert_says(&self, words: &str) {
        assert!(self.0.iter().any(|line| line.contains(words)), "{:#?}", self.0);
    }
}

#[test]
fn the_commands_fetch_what_is_missing_and_nothing_else() {
    let patient = Patient::new(&["--engine", "auto"]).with_part_of("whisper-small", "tokenizer.json");
    let report = patient.examine();
    for advice in report.faults(["models", "voice"]) {
        patient.run(advice).assert_ok();
    }
    assert_eq!(patient.mirror.asked(), ["whisper-small", "piper-ljspeech"]);
    let report = patient.assert_well();
    report.assert_says("whisper gets the test sentence right");
    report.assert_says("it speaks English");
}

#[test]
fn a_model_that_is_cut_or_altered_is_replaced() {
    let patient = Patient::new(&[]).with_part_of("piper-ljspeech", ".json");
    let file =
        booth_models::Model::find("piper-ljspeech").unwrap().files.iter().find(|file| file.path.ends_with("json"));
    let (name, bytes) = file.map(|file| (file.name(), file.bytes as usize)).unwrap();
    for len in [bytes, 10] {
        fs::write(patient.home.path(MODELS).join("piper-ljspeech").join(name), vec![b' '; len]).unwrap();
        patient.run(patient.examine().faults(["voice"])[0]).assert_ok();
        assert_eq!(patient.mirror.asked(), ["piper-ljspeech"]);
    }
    patient.assert_well();
}

/// The tests have no weights of these, so the mirror refuses them.
#[test]
fn the_command_for_a_part_of_the_cascade_asks_for_that_part() {
    for (flags, topics, part) in [
        (&["--direction", "en-zh"][..], &["models", "direction"][..], "hymt2"),
        (&["--direction", "yue-yue"], &["models", "direction"], "sensevoice"),
        (&["--translator", "hymt2"], &["engine"], "hymt2"),
        (&["--direction", "zh-zh", "--recognizer", "zh-int8"], &["engine"], "zh-int8"),
    ] {
        let patient = Patient::new(&[&["--engine", "cascade", "--no-voice"], flags].concat());
        let report = patient.examine();
        let advice =
            if let [only] = topics { report.faults([only])[0] } else { report.faults([topics[0], topics[1]])[1] };
        patient.run(advice).assert_fails(1, &[&format!("could not download {part}"), MODELS]);
    }
}

#[test]
fn a_translator_that_is_down_or_wants_a_key_is_named_and_the_models_are_not() {
    let server = Refuser::new();
    let mut patient = Patient::new(&INTO_CHINESE).with_whisper();
    patient.add(&["--translator", &server.url]);
    let report = patient.examine();
    let [advice] = report.faults(["translator"]);
    assert!(advice.contains("refused") && advice.contains("Start that server"), "{advice}");
    server.translate_as(RAILWAY, Some("sesame"));
    assert!(patient.examine().faults(["translator"])[0].contains("BOOTH_TRANSLATOR_KEY"));
    patient.variables.push(("BOOTH_TRANSLATOR_KEY", "sesame"));
    patient.assert_well().assert_says("cascade gets the test sentence right");

    patient.add(&["--translator", &Refuser::new().translate_as("对不起，我无法回答这个问题。", None)]);
    assert!(patient.examine().faults(["engine"])[0].contains("another --translator"));
}

#[test]
fn an_engine_that_cannot_translate_the_direction_leads_to_one_that_can() {
    let translator = Refuser::new().translate_as(RAILWAY, None);
    let mut patient = Patient::new(&INTO_CHINESE).with_whisper();
    patient.add(&["--engine", "whisper", "--translator", &translator]);
    patient.adopt(patient.examine().faults(["direction"])[0]);
    patient.assert_well();

    patient.add(&["--translator", "none"]);
    patient.adopt(patient.examine().faults(["direction"])[0]);
    patient.assert_well().assert_says("en-en");
}

#[test]
fn a_glossary_is_a_fault_if_it_is_absent_or_the_engine_cannot_use_it() {
    let mut patient = Patient::new(&["--no-voice", "--glossary", "terms.csv"]);
    assert!(patient.examine().faults(["glossary"])[0].contains("Check --glossary"));
    fs::write(patient.home.path("terms.csv"), "ledger,账本").unwrap();
    assert!(patient.examine().faults(["glossary"])[0].contains("Leave out --glossary"));
    patient.leave_out("--glossary");
    patient.assert_well();

    let server = Refuser::new().translate_as("", Some("sesame"));
    let mut patient = patient.with_whisper();
    patient.leave_out("--engine-cmd");
    patient.add(&["--glossary", "terms.csv", "--engine", "remote", "--remote", &server]);
    let report = patient.examine();
    let [engine, glossary] = report.faults(["engine", "glossary"]);
    assert!(engine.contains("BOOTH_REMOTE_KEY") && !engine.contains("models"), "{engine}");
    patient.adopt(glossary);
    patient.assert_well().assert_says("1 terms");
}

#[test]
fn a_program_of_the_users_that_fails_is_named_with_its_flag() {
    let mut patient = Patient::new(&["--voice-cmd", "sh -c 'echo hoarse >&2; exit 3'"]);
    let report = patient.examine();
    let [advice] = report.faults(["voice"]);
    assert!(advice.contains("hoarse"), "{advice}");
    patient.adopt(advice);
    patient.assert_well();

    engine_saying(&patient.home, &[("不对。", "Wrong.")]);
    let report = patient.examine();
    let [advice] = report.faults(["engine"]);
    assert!(advice.contains("--engine-cmd") && !advice.contains("models"), "{advice}");
}

#[test]
fn a_port_a_folder_or_the_libraries_that_will_not_do_are_replaced_as_advised() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut patient = Patient::new(&["--port", &taken.local_addr().unwrap().port().to_string()]);
    patient.variables.push(("BOOTH_LIB_DIR", "elsewhere"));
    for folder in ["data", MODELS] {
        fs::write(patient.home.path(folder), "a file").unwrap();
    }
    let report = patient.examine();
    let [libraries, voice, port, dumps, history] = report.faults(["libraries", "voice", "port", "dumps", "history"]);
    assert!(libraries.contains("Unset BOOTH_LIB_DIR") && voice.contains("another --models-dir"), "{:#?}", report.0);
    patient.variables.clear();
    for advice in [voice, port, dumps, history] {
        patient.adopt(advice);
    }
    patient.assert_well();
}
