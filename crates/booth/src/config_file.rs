//! Merges the configuration file into the command line. A flag beats a variable, which beats the file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};
use toml::{Table, Value};

use crate::cli::{Cli, bad_usage};
use crate::{help, places};

/// On Windows, that is how a program is started with no arguments.
pub fn is_double_clicked() -> bool {
    cfg!(windows) && std::env::args_os().len() == 1
}

pub fn parse_arguments() -> Result<Cli, clap::Error> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if is_double_clicked() {
        arguments.push("serve".into());
    }
    let given = help::arrange(command()).try_get_matches_from(&arguments)?;
    let mut merged = given.clone();
    let file = given.get_one::<PathBuf>("config").cloned().or(places::config_file().filter(|file| file.exists()));
    if let Some(file) = file {
        let in_file = |problem| bad_usage(format!("{}: {problem}", file.display()));
        // The file's settings become flags, so that one parser checks both.
        arguments.splice(1..1, flags(&file, &given).map_err(in_file)?);
        merged = command().try_get_matches_from(arguments).map_err(|error| {
            in_file(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned())
        })?;
    }
    let mut cli = Cli::from_arg_matches(&merged)?;
    cli.options.direction_is_given = source(&merged, "direction").is_some();
    if source(&given, "engine") > source(&given, "engine_cmd") {
        cli.options.engine_cmd = None;
    }
    if source(&given, "voice") > source(&given, "voice_cmd") {
        cli.options.voice_cmd = None;
    }
    Ok(cli)
}

/// A variable that is set to nothing counts as unset, as `VARIABLE= program` means it to.
fn command() -> Command {
    let is_empty = |arg: &Arg| arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    Cli::command().mut_args(|arg| if is_empty(&arg) { arg.env(None) } else { arg })
}

/// No shell has seen the file, and it is read from any folder: so `~` is the home, and a relative path starts beside it.
fn resolve(text: &str, setting: &Arg, file: &Path) -> String {
    let is_path =
        setting.get_value_names().is_some_and(|names| names.iter().any(|name| name == "DIR" || name == "FILE"));
    match text.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest).display().to_string(),
        None if is_path && !text.is_empty() => file.with_file_name(text).display().to_string(),
        None => text.to_owned(),
    }
}

/// How the user gave this option, if they did. The stronger way compares greater.
fn source(given: &ArgMatches, id: &str) -> Option<ValueSource> {
    given.value_source(id).filter(|&source| source != ValueSource::DefaultValue)
}

fn flags(file: &Path, given: &ArgMatches) -> Result<Vec<OsString>, String> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{error}. It must be a TOML file in UTF-8"))?;
    let table: Table = text.parse().map_err(|error: toml::de::Error| error.to_string())?;
    let command = command();
    let settings = || command.get_arguments().filter(|arg| arg.get_id() != "config");
    let mut flags = Vec::new();
    for (key, value) in table {
        let name = key.to_lowercase().replace('_', "-");
        let Some(setting) = settings().find(|arg| arg.get_long() == Some(&name)) else {
            let known: Vec<_> = settings().filter_map(|arg| arg.get_long()).collect();
            return Err(format!("there is no setting {key:?}. The settings are {}", known.join(", ")));
        };
        let flag = match (value, setting.get_action().takes_values()) {
            (Value::Boolean(on), false) => on.then(|| format!("--{name}")),
            (Value::String(text), true) => Some(format!("--{name}={}", resolve(&text, setting, file))),
            (Value::Integer(number), true) => Some(format!("--{name}={number}")),
            (_, false) => return Err(format!("{key} must be true or false, without quotes")),
            (_, true) => return Err(format!("{key} must be a whole number, or text in quotes")),
        };
        flags.extend(flag.filter(|_| source(given, setting.get_id().as_str()).is_none()).map(OsString::from));
    }
    Ok(flags)
}
