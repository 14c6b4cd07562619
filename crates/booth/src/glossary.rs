//! `--glossary FILE`.

use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, anyhow, ensure};
use booth_protocol::glossary::Glossary;

use crate::cli::Options;

/// Far above 5,000 terms with notes.
const MAX_BYTES: u64 = 4 << 20;

pub fn read(options: &Options) -> Result<Glossary> {
    let Some(path) = &options.glossary else { return Ok(Glossary::default()) };
    let glossary = || {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| anyhow!("{error}. Check --glossary"))?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over 4 MiB, and a glossary may have at most 5,000 terms");
        // A byte-order mark says UTF-16, which is what Excel calls Unicode Text.
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        ensure!(!malformed && !text.contains('\0'), "it is not Unicode text: save it as \"CSV UTF-8\"");
        let glossary = Glossary::from_table(&text)?;
        if glossary.terms().is_empty() {
            tracing::warn!("the glossary {} has no terms", path.display());
        }
        Ok(glossary)
    };
    glossary().with_context(|| format!("cannot use the glossary {}", path.display()))
}
