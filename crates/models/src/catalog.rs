//! `models/catalog.toml`, compiled in.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Error;

const VERSION: u32 = 1;

static CATALOG: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let catalog: Catalog = toml::from_str(include_str!("../../../models/catalog.toml")).expect("a test parses it");
    assert_eq!(catalog.version, VERSION);
    catalog.model
});

#[derive(Deserialize)]
struct Catalog {
    version: u32,
    model: Vec<Model>,
}

/// A set of files that are downloaded, kept and removed together.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// What users call it, and the name of its folder.
    pub id: String,
    /// One line that helps to choose it.
    pub about: String,
    /// What it is for.
    pub role: Role,
    /// The codes of the languages that it hears or speaks. If there are none, it is left to try any.
    #[serde(default)]
    pub languages: Vec<String>,
    /// The licence of the weights.
    pub licence: String,
    /// Its files, in the order of download.
    pub files: Vec<ModelFile>,
    /// The bytes of memory without which it is not worth downloading.
    pub(crate) memory: Option<u64>,
    pub(crate) repo: String,
    pub(crate) revision: String,
    pub(crate) modelscope: Option<String>,
}

/// What a model is for. Of those with one role, the first in the catalogue is the default.
#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Role {
    /// A size of Whisper.
    Whisper,
    /// A streaming Zipformer.
    Stream,
    /// SenseVoice, which corrects finished sentences.
    Rescorer,
    /// A GGUF that translates text.
    Translator,
    /// Hy-SimulMT, which does it all.
    Interpreter,
    /// It speaks.
    Voice {
        /// What `--voice` calls it.
        name: String,
        /// How it is loaded and fed.
        family: Family,
        /// Whether it is tried for its language when no voice is named.
        #[serde(default)]
        default: bool,
    },
    /// Another model needs it.
    Part,
}

/// Voices that are loaded and fed alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "they are names")]
pub enum Family {
    Piper,
    Melo,
    Kokoro,
}

/// One file of a [`Model`].
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelFile {
    /// Where it is in its repository.
    pub path: String,
    /// Its size.
    pub bytes: u64,
    /// Its hash, in lower-case hexadecimal.
    pub sha256: String,
    /// Another published file that is easily taken for it.
    pub lookalike: Option<Lookalike>,
}

/// A file that is refused by name, so that the user learns what they have.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lookalike {
    /// Its published name.
    pub name: String,
    /// What it is, and why it will not do.
    pub about: String,
    pub(crate) sha256: String,
}

impl Model {
    /// The whole catalogue.
    pub fn all() -> &'static [Model] {
        &CATALOG
    }

    /// Those with this role, the default first.
    pub fn with_role(role: Role) -> impl Iterator<Item = &'static Model> {
        Self::all().iter().filter(move |model| model.role == role)
    }

    /// The default for a role other than a voice's.
    pub fn default_for(role: Role) -> &'static Model {
        Self::with_role(role).next().expect("a test finds a model for each role")
    }

    /// Whether it may know the language with this code.
    pub fn knows(&self, code: &str) -> bool {
        self.languages.is_empty() || self.languages.iter().any(|known| known == code)
    }

    /// The model called `id`, in any letter case.
    pub fn find(id: &str) -> Result<&'static Model, Error> {
        Self::all().iter().find(|model| model.id.eq_ignore_ascii_case(id.trim())).ok_or_else(|| Error::Unknown {
            id: id.to_owned(),
            known: Self::all().iter().map(|model| model.id.as_str()).collect(),
        })
    }

    /// The size of all its files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}

impl ModelFile {
    /// What it is called in the model's folder, which is flat.
    pub fn name(&self) -> &str {
        self.path.rsplit_once('/').map_or(&self.path, |(_, name)| name)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_role_has_a_default() {
        let roles = [Role::Whisper, Role::Stream, Role::Rescorer, Role::Translator, Role::Interpreter];
        let defaults = roles.map(|role| Model::default_for(role).id.as_str());
        assert_eq!(defaults, ["whisper-small", "xasr", "sensevoice", "hymt2", "hy-simulmt"]);
    }

    #[test]
    fn every_model_is_pinned_and_its_names_do_not_clash() {
        let is_hex = |text: &str, len| text.len() == len && text.bytes().all(|c| b"0123456789abcdef".contains(&c));
        let mut ids = HashSet::new();
        for model in Model::all() {
            assert!(ids.insert(&model.id) && is_hex(&model.revision, 40), "{}", model.id);
            let mut names = HashSet::new();
            for file in &model.files {
                assert!(names.insert(file.name()) && is_hex(&file.sha256, 64) && file.bytes > 0, "{file:?}");
            }
        }
    }

    #[test]
    fn an_unknown_id_gets_the_list_of_known_ones() {
        assert_eq!(Model::find("Whisper-Tiny").unwrap().id, "whisper-tiny");
        let message = Model::find("whisper").unwrap_err().to_string();
        assert!(message.contains("whisper-small, whisper-base, whisper-tiny"), "{message}");
    }
}
