//! `--glossary FILE`.

use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, anyhow};
use booth_protocol::glossary::Glossary;
use booth_runtime::glossary_file::{MAX_BYTES, table_in};

use crate::cli::Options;

pub fn read(options: &Options) -> Result<Glossary> {
    let Some(path) = &options.glossary else { return Ok(Glossary::default()) };
    let glossary = || {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| anyhow!("{error}. Check --glossary"))?;
        let glossary = Glossary::from_table(&table_in(&bytes)?)?;
        if glossary.terms().is_empty() {
            tracing::warn!("the glossary {} has no terms", path.display());
        }
        anyhow::Ok(glossary)
    };
    glossary().with_context(|| format!("cannot use the glossary {}", path.display()))
}
