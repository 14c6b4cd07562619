//! `booth completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::terminal;

pub fn completions(shell: Shell) -> Result<()> {
    // Not straight to stdout, where it would panic if the reader had gone.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "booth", &mut script);
    Ok(terminal::print(String::from_utf8(script)?.trim_end())?)
}
