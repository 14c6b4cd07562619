//! Reading and resampling recordings.
#![allow(missing_docs)]
#[derive(Debug, thiserror::Error)]
#[error("decoding is not built yet")]
pub struct Error;
impl Error {
    /// Whether the recording can be read on after this error: report it, and keep iterating.
    pub fn is_damage(&self) -> bool {
        false
    }
}
pub struct Recording;
impl Recording {
    pub fn open(_: &std::path::Path) -> Result<Self, Error> {
        Err(Error)
    }
    pub fn stdin() -> Result<Self, Error> {
        Err(Error)
    }
    pub fn from_bytes(_name: &str, _: Vec<u8>) -> Result<Self, Error> {
        Err(Error)
    }
    pub fn length(&self) -> Option<booth_core::Samples> {
        None
    }
}
impl Iterator for Recording {
    type Item = Result<Vec<i16>, Error>;
    fn next(&mut self) -> Option<Self::Item> {
        None
    }
}
