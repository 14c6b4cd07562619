//! The `booth` command: reads the options, and wires the other crates together.

mod cli;
mod commands;
mod config_file;
mod engine;
mod glossary;
mod keys;
mod places;
mod printer;
mod setup;
mod signals;
mod store;
mod terminal;
mod voice;

use std::io::ErrorKind;
use std::process::ExitCode;

use cli::{Cli, Command};

fn main() -> ExitCode {
    let Cli { command, options } = config_file::parse_arguments().unwrap_or_else(|usage| usage.exit());
    terminal::start_log(options.log);
    let outcome = match command {
        Command::Serve => commands::serve(&options),
        Command::Interpret(arguments) => commands::interpret(&options, &arguments),
        Command::Dub { json } => commands::dub(&options, json),
        Command::Devices { json } => commands::devices(&options, json),
        Command::RestoreSound { folder } => commands::restore_sound(&folder),
        Command::Sessions(arguments) => commands::sessions(&options, &arguments),
        Command::Models(action) => commands::models(&options, &action),
        Command::Doctor => commands::doctor(&options),
        Command::Completions { shell } => commands::completions(shell),
        Command::Engine(arguments) => engine::run_as_child(&options, &arguments),
        Command::Voice => voice::run_as_child(&options),
    };
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Ok(usage)) => usage.exit(),
        // Whoever reads our output has seen enough, as with `| head`.
        Err(Err(error)) if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(Err(error)) => {
            terminal::note(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
