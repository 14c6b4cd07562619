//! Audio in, text out.
#![allow(missing_docs, dead_code)]
use crate::Error;
use booth_core::{Direction, child::Line, glossary::Glossary};
use std::num::NonZeroUsize;
use std::path::PathBuf;
pub const RESCORER_LANGUAGES: &[&str] = &["zh", "en", "ja", "ko", "yue"];
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub stream: Option<PathBuf>,
    pub rescorer: Option<PathBuf>,
    pub live: bool,
    pub threads: Option<NonZeroUsize>,
}
pub enum Event {
    Commit(String),
    Line(Line),
}
pub struct Heard {
    pub events: Vec<Event>,
    pub partial: String,
    pub speech: bool,
}
pub struct Recognizer;
impl Recognizer {
    pub fn load(_: &Options, _: Direction) -> Result<Self, Error> {
        Err(Error::NoModel)
    }
    pub fn feed(&mut self, _: &[i16], _: bool) -> Heard {
        Heard { events: vec![], partial: String::new(), speech: false }
    }
    pub fn reset(&mut self, _: Option<Direction>) -> Result<(), Error> {
        Ok(())
    }
    pub fn set_glossary(&mut self, _: &Glossary) {}
}
