//! `booth completions`.

use anyhow::Result;
use booth_models::Model;
use booth_voice::Voice;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;
use crate::terminal;

pub fn completions(shell: Shell) -> Result<()> {
    // Not straight to stdout, where it would panic if the reader had gone.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut offered(), "booth", &mut script);
    Ok(terminal::print(String::from_utf8(script)?.trim_end())?)
}

fn offered() -> Command {
    let models = |models: Command| models.mut_subcommands(|action| action.mut_args(with_names));
    Cli::command().mut_args(with_names).mut_subcommand("models", models)
}

/// Adds the names in the catalogues, which clap does not know of, as their own parsers check them.
fn with_names(arg: Arg) -> Arg {
    let names = match arg.get_id().as_str() {
        "models" => PossibleValuesParser::new(Model::all().iter().map(|model| model.id.as_str())),
        "voice" => PossibleValuesParser::new(Voice::all().iter().map(|voice| voice.name)),
        _ => return arg,
    };
    arg.value_parser(names)
}
