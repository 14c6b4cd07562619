//! booth's own voices, on sherpa-onnx.

mod kokoro;
mod melo;
mod piper;
mod prepared;
mod sherpa;
#[cfg(test)]
mod tests;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use booth_models::Model;
use booth_protocol::Language;
use serde::de::DeserializeOwned;

use crate::catalog::Family;
use crate::{Error, OwnVoice, Speaker};

/// Loads `voice`, and has it say something: the first phrase is the slowest, and shows whether it works at all.
pub(crate) fn load(own: &OwnVoice, language: Language) -> Result<Box<dyn Speaker>, Error> {
    let OwnVoice { voice, store, lib_dir, threads } = own;
    if !voice.speaks(language) {
        return Err(Error::Language { voice: voice.name, language });
    }
    for model in voice.models(lib_dir) {
        let files = store.missing(model);
        if !files.is_empty() {
            return Err(Error::Missing { model: &model.id, files });
        }
    }
    let files = Files { model: voice.model(), folder: store.folder(voice.model()), threads: *threads };
    let (speaker, greeting): (Box<dyn Speaker>, _) = match voice.family {
        Family::Piper => (Box::new(piper::Piper::load(&files)?), "Hello."),
        Family::Melo => (Box::new(melo::Melo::load(&files)?), "你好。"),
        Family::Kokoro => (Box::new(kokoro::Kokoro::load(&files, store, lib_dir)?), "你好。"),
    };
    speaker.speak(greeting, 1.0)?;
    Ok(speaker)
}

/// A model as it was downloaded, and how many threads are to run it.
struct Files {
    model: &'static Model,
    folder: PathBuf,
    threads: NonZeroUsize,
}

impl Files {
    /// The file whose name ends so.
    fn path(&self, ending: &str) -> PathBuf {
        let file = self.model.files.iter().find(|file| file.path.ends_with(ending));
        self.folder.join(file.map_or(ending, |file| file.name()))
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let path = self.path(".json");
        serde_json::from_slice(&fs::read(&path).map_err(Error::at(&path))?).map_err(|cause| self.unusable(cause))
    }

    fn unusable(&self, cause: impl ToString) -> Error {
        Error::Model { model: &self.model.id, cause: cause.to_string() }
    }
}
