//! Groups the settings in `--help`, and shows each command only its own. Every command still takes them all.

use clap::{Arg, Command};

const SESSIONS: &[&str] = &["serve", "dub", "call", "interpret"];
const LIVE: &[&str] = &["serve", "dub", "call"];
const CHOOSING: &[&str] = &["serve", "dub", "call", "interpret", "doctor", "models"];
const RUNNING: &[&str] = &["serve", "dub", "call", "interpret", "doctor", "models", "engine"];

/// A heading, some settings under it, and the commands that they affect. A setting that is not here affects them all.
const GROUPS: &[(&str, &[&str], &[&str])] = &[
    ("Languages", &["direction"], RUNNING),
    ("Languages", &["latency"], &["serve", "dub", "call", "interpret", "engine"]),
    ("Languages", &["glossary"], &["serve", "dub", "call", "interpret", "doctor"]),
    ("Engine", &["engine", "engine_cmd"], CHOOSING),
    ("Engine", &["recognizer", "translator", "translator_model", "policy", "whisper_model", "threads"], RUNNING),
    ("Hy-SimulMT", &["hy_model", "hy_mmproj", "hy_args", "hy_binary"], CHOOSING),
    ("Hy-SimulMT", &["remote", "remote_model"], RUNNING),
    ("Voice", &["voice", "voice_cmd", "no_voice"], CHOOSING),
    ("The computer's sound", &["original", "capture_cmd", "output_device"], &["serve", "dub", "call", "doctor"]),
    ("A call", &["input_device", "virtual_mic"], &["call", "doctor"]),
    ("Network", &["port"], &["serve", "call", "doctor"]),
    ("Network", &["allow_other_users", "share", "share_port", "share_host"], &["serve", "call"]),
    ("Engine", &["max_backlog_ms"], LIVE),
    ("Storage", &["models_dir"], RUNNING),
    ("Storage", &["data_dir"], &["serve", "dub", "call", "interpret", "doctor", "sessions"]),
    ("Storage", &["no_dump"], &["serve", "dub"]),
    ("Storage", &["no_history"], SESSIONS),
];

pub fn arrange(mut booth: Command) -> Command {
    // This gives each command its own copy of the settings.
    booth.build();
    let booth = booth.mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        arrange_for(command, &name)
    });
    booth.mut_args(|arg| place(arg, "booth")).after_help("`booth COMMAND --help` lists a command's settings.")
}

fn arrange_for(command: Command, name: &str) -> Command {
    command.mut_subcommands(|action| arrange_for(action, name)).mut_args(|arg| place(arg, name))
}

fn place(arg: Arg, command: &str) -> Arg {
    match GROUPS.iter().find(|(_, settings, _)| settings.contains(&arg.get_id().as_str())) {
        Some(&(heading, _, commands)) => arg.help_heading(heading).hide(!commands.contains(&command)),
        None => arg,
    }
}
