//! The file of `booth interpret -o`. It is written beside its place and moved there, so a failure spoils no older file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use booth_core::export::{Exporter, Format};
use booth_core::wire::Event;

use crate::cli::bad_usage;

pub struct Output {
    path: PathBuf,
    part: PathBuf,
    file: File,
    exporter: Exporter,
    has_content: bool,
}

impl Output {
    pub fn create(path: &Path, input: &Path) -> Result<Self> {
        let format = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("srt") => Format::Srt,
            Some("vtt") => Format::Vtt,
            Some("txt") => Format::Text,
            _ => return Err(bad_usage(format!("{} must end in .srt, .vtt or .txt", path.display())).into()),
        };
        if path.is_dir() || path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| input == path))
        {
            return Err(bad_usage(format!("{} is a folder or the input: name another output", path.display())).into());
        }
        let part = path.with_added_extension("part");
        let (exporter, header) = Exporter::new(format);
        let file = File::create(&part).with_context(|| cannot_write(path))?;
        let mut output = Self { path: path.to_owned(), part, file, exporter, has_content: false };
        output.write(header)?;
        Ok(output)
    }

    pub fn handle(&mut self, event: &Event) -> Result<()> {
        let Event::Segment(segment) = event else { return Ok(()) };
        let text = self.exporter.add(segment);
        self.has_content = true;
        self.write(&text)
    }

    pub fn finish(self) -> Result<()> {
        fs::rename(&self.part, &self.path).with_context(|| cannot_write(&self.path))
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.file.write_all(text.as_bytes()).with_context(|| cannot_write(&self.path))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if !self.has_content {
            let _ = fs::remove_file(&self.part);
        } else if self.part.exists() {
            tracing::warn!("what was finished is in {}", self.part.display());
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; check its folder and the free space", path.display())
}
