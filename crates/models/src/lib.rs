//! The model catalogue, its downloads and their verification.
#![allow(missing_docs)]
use std::path::PathBuf;
#[derive(Debug, thiserror::Error)]
#[error("the model store is not built yet")]
pub struct Error;
#[derive(Debug)]
pub struct ModelFile {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}
#[derive(Debug)]
pub struct Model {
    pub id: String,
    pub about: String,
    pub licence: String,
    pub files: Vec<ModelFile>,
}
impl Model {
    pub fn all() -> &'static [Model] {
        &[]
    }
    pub fn find(_id: &str) -> Result<&'static Model, Error> {
        Err(Error)
    }
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}
#[derive(Debug, Clone)]
pub struct Store {
    dir: PathBuf,
}
impl Store {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir }
    }
    pub fn folder(&self, model: &Model) -> PathBuf {
        self.dir.join(&model.id)
    }
    pub fn missing(&self, model: &Model) -> Vec<String> {
        model.files.iter().map(|file| file.path.clone()).collect()
    }
    pub fn fetch(&self, _: &Model, _: &mut dyn FnMut(Progress)) -> Result<(), Error> {
        Err(Error)
    }
    pub fn remove(&self, _: &Model) -> Result<u64, Error> {
        Err(Error)
    }
}
