//! The `booth` command: reads the options, and wires the other crates together.

mod cli;
mod commands;
mod config_file;
mod glossary;
mod help;
mod keys;
mod places;
mod printer;
mod setup;
mod signals;
mod terminal;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use booth_files::Refused;
use booth_launch::{Spec, Usage};
use cli::{Cli, Command, bad_usage};
use tracing::level_filters::LevelFilter;

fn main() -> ExitCode {
    let Err(error) = run_as_child().unwrap_or_else(run_command) else { return ExitCode::SUCCESS };
    if config_file::is_double_clicked() {
        // The window would close before the error was read.
        terminal::note(&format!("error: {error:#}\nPress Enter to close. 按回车键关闭。"));
        let _ = std::io::stdin().read_line(&mut String::new());
        return ExitCode::FAILURE;
    }
    let error = error.downcast().map_or_else(|other| other, |Usage(problem)| bad_usage(problem).into());
    let error = error.downcast().map_or_else(|other| other, |Refused(problem)| bad_usage(problem).into());
    match error.downcast::<clap::Error>() {
        Ok(usage) => usage.exit(),
        // Whoever reads our output has seen enough, as with `| head`.
        Err(error) if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            terminal::note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// A child of booth's own reads no settings, as they may have changed since its parent read them.
fn run_as_child() -> Option<Result<()>> {
    let guarded = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [command, folder] if command == setup::GUARD_COMMAND => Some(folder.clone()),
        _ => None,
    };
    if let Some(folder) = guarded {
        return Some(commands::restore_sound(folder.as_ref()));
    }
    let spec = Spec::given()?;
    booth_system::share_one_heap();
    terminal::start_log(LevelFilter::INFO);
    Some(spec.and_then(Spec::run))
}

fn run_command() -> Result<()> {
    let Cli { command, options } = config_file::parse_arguments()?;
    terminal::start_log(options.log);
    match command {
        Command::Serve => commands::serve(&options),
        Command::Interpret(arguments) => commands::interpret(&options, &arguments),
        Command::Dub { json } => commands::dub(&options, json),
        Command::Call { json } => commands::call(&options, json),
        Command::Devices { json } => commands::devices(&options, json),
        Command::Sessions(arguments) => commands::sessions(&options, &arguments),
        Command::Models(action) => commands::models(&options, &action),
        Command::Doctor => commands::doctor(&options),
        Command::Completions { shell } => commands::completions(shell),
        Command::Voice => commands::voice(&options),
        Command::Engine(arguments) => commands::engine(&options, &arguments),
    }
}
