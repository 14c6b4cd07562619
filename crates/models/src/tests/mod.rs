//! The store against scripted hosts on loopback.

mod folder;
mod network;
mod room;
mod server;

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::download::Network;
use crate::hosts::Host;
use crate::{Error, Model, ModelFile, Progress, Store};

const SIZE: usize = 300_000;

fn weights() -> Vec<u8> {
    (0..SIZE).map(|i| (i % 251) as u8).collect()
}

fn model_file(path: &str) -> ModelFile {
    ModelFile {
        path: path.into(),
        bytes: SIZE as u64,
        sha256: format!("{:x}", Sha256::digest(weights())),
        lookalike: None,
    }
}

/// An empty store, and a model of one file.
struct Fixture {
    store: Store,
    model: Model,
    _dir: TempDir,
}

impl Fixture {
    fn new(hosts: &[Host]) -> Self {
        let dir = TempDir::new().unwrap();
        let network =
            Network { hosts: hosts.to_vec(), proxy: None, stall: Duration::from_secs(30), backoff: Duration::ZERO };
        let model = Model {
            role: crate::Role::Part,
            languages: Vec::new(),
            id: "voice".into(),
            about: String::new(),
            licence: "MIT".into(),
            files: vec![model_file("en/weights.bin")],
            memory: None,
            repo: "maker/voice".into(),
            revision: "pinned".into(),
            modelscope: Some("twin/voice".into()),
        };
        Self { store: Store { dir: dir.path().join("模型 测试"), network, force: false }, model, _dir: dir }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.store.folder(&self.model).join(name)
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn fetch(&self) -> Result<Vec<Progress>, Error> {
        let mut seen = Vec::new();
        let mut watch = |progress| {
            seen.push(progress);
            ControlFlow::Continue(())
        };
        self.store.fetch(&self.model, &mut watch).map(|()| seen)
    }

    #[track_caller]
    fn succeeds(&self) -> Vec<Progress> {
        let seen = self.fetch().unwrap();
        assert!(fs::read(self.path("weights.bin")).unwrap() == weights());
        assert!(!self.path("weights.bin.part").exists());
        assert_eq!(self.store.missing(&self.model), [""; 0]);
        seen
    }

    #[track_caller]
    fn fails_with(&self, words: &str) -> String {
        let message = self.fetch().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert_eq!(self.store.missing(&self.model), ["weights.bin"]);
        message
    }
}
