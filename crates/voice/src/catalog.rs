//! The voices that booth can download and run.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(crate) use booth_models::Family;
use booth_models::{Model, Role};
use booth_protocol::Language;

use crate::Error;

/// Kokoro's speaker, which `scripts/setup` may have put beside the libraries.
pub(crate) const KOKORO_SPEAKER: &str = "kokoro-xiaoxiao";

static VOICES: LazyLock<Vec<Voice>> = LazyLock::new(|| Model::all().iter().filter_map(Voice::of).collect());

/// A voice of the catalogue.
#[derive(Debug, PartialEq, Eq)]
pub struct Voice {
    /// What `--voice` calls it.
    pub name: &'static str,
    /// What it speaks. A Chinese voice reads both scripts.
    pub language: Language,
    pub(crate) family: Family,
    model: &'static str,
    default: bool,
}

impl Voice {
    fn of(model: &'static Model) -> Option<Self> {
        let Role::Voice { name, family, default } = &model.role else { return None };
        let language = Language::from_code(model.languages.first()?)?;
        Some(Self { name, language, family: *family, model: &model.id, default: *default })
    }

    /// Every voice, the best of each language first.
    pub fn all() -> &'static [Voice] {
        &VOICES
    }

    /// The voice with this name, or with its model's id, in any letter case.
    pub fn find(name: &str) -> Result<&'static Voice, Error> {
        let is_called = |voice: &&Voice| [voice.name, voice.model].iter().any(|n| n.eq_ignore_ascii_case(name.trim()));
        VOICES.iter().find(is_called).ok_or_else(|| {
            let known =
                Vec::from_iter(VOICES.iter().map(|voice| format!("{} ({})", voice.name, voice.language.name())));
            Error::Unknown { name: name.to_owned(), known: known.join(", ") }
        })
    }

    /// The voices to try for `language` when none is named, best first.
    pub fn defaults(language: Language) -> Vec<&'static Voice> {
        VOICES.iter().filter(|voice| voice.default && voice.speaks(language)).collect()
    }

    /// Whether it can read text in `language`.
    pub fn speaks(&self, language: Language) -> bool {
        self.language.code() == language.code()
    }

    /// Whether it is about as slow as speech on one thread.
    pub fn is_heavy(&self) -> bool {
        self.family != Family::Piper
    }

    /// What must be fetched before it can run. `lib_dir` is the folder of native libraries.
    pub fn models(&self, lib_dir: &Path) -> Vec<&'static Model> {
        let needs_speaker = self.family == Family::Kokoro && bundled_speaker(lib_dir).is_none();
        // The small one first, so that a host which lacks it is found out before the long download.
        needs_speaker.then(|| model(KOKORO_SPEAKER)).into_iter().chain([self.model()]).collect()
    }

    pub(crate) fn model(&self) -> &'static Model {
        model(self.model)
    }
}

pub(crate) fn model(id: &str) -> &'static Model {
    Model::find(id).expect("a test finds every voice's models")
}

/// Kokoro's speaker file in `lib_dir`. One of the wrong size would end the process, so it does not count.
pub(crate) fn bundled_speaker(lib_dir: &Path) -> Option<PathBuf> {
    let file = model(KOKORO_SPEAKER).files.first()?;
    let path = lib_dir.join(file.name());
    path.metadata().is_ok_and(|found| found.len() == file.bytes).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_has_its_defaults_and_an_unknown_name_gets_the_list() {
        let defaults = |language| Voice::defaults(language).iter().map(|voice| voice.name).collect::<Vec<_>>();
        assert_eq!(defaults(Language::EN), ["ljspeech"]);
        assert_eq!(defaults(Language::ZH_TW), ["melo", "kokoro"]);
        assert!(defaults(Language::from_code("de").unwrap()).is_empty());
        assert_eq!(Voice::find(" Piper-John").unwrap().name, "john");
        assert!(Voice::find("siri").unwrap_err().to_string().contains("cori (English), melo (Chinese)"));
    }

    #[test]
    fn kokoros_speaker_is_fetched_unless_it_lies_whole_beside_the_libraries() {
        let dir = tempfile::tempdir().unwrap();
        let models = || Voice::all().iter().flat_map(|voice| voice.models(dir.path())).map(|model| &*model.id);
        for (len, is_fetched) in [(100, true), (522_240, false)] {
            std::fs::write(dir.path().join("zf_xiaoxiao.bin"), vec![0; len]).unwrap();
            assert_eq!(models().any(|id| id == KOKORO_SPEAKER), is_fetched);
        }
    }
}
