//! The model's published settings.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Token};

/// The width of an attention head, in every size of Whisper.
pub(crate) const HEAD: usize = 64;

#[derive(Debug, Deserialize)]
pub(crate) struct Shape {
    pub d_model: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    pub num_mel_bins: usize,
    pub vocab_size: usize,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Generation {
    /// The layer and index of each cross-attention head that follows the speech in time.
    pub alignment_heads: Vec<(usize, i64)>,
    pub suppress_tokens: Vec<Token>,
}

#[derive(Debug)]
pub(crate) struct Config {
    pub shape: Shape,
    pub generation: Generation,
}

impl Config {
    pub fn read(dir: &Path) -> Result<Self, Error> {
        let path = dir.join("config.json");
        if dir.ends_with("whisper-large-v3") && !path.exists() {
            return Self::large_v3().map_err(|cause| Error::file(&path, cause));
        }
        let shape: Shape = read_json(&path)?;
        let plausible = (HEAD..=4096).contains(&shape.d_model)
            && shape.d_model.is_multiple_of(HEAD)
            && (1..=256).contains(&shape.num_mel_bins)
            && (1..=1 << 17).contains(&shape.vocab_size);
        if !plausible {
            return Err(Error::file(&path, "these are not the dimensions of a Whisper model"));
        }
        Ok(Self { shape, generation: read_json(&dir.join("generation_config.json"))? })
    }

    /// The catalogue takes only files whose size and hash are confirmed, and those of its settings are not.
    fn large_v3() -> serde_json::Result<Self> {
        let settings = include_str!("large-v3.json");
        Ok(Self { shape: serde_json::from_str(settings)?, generation: serde_json::from_str(settings)? })
    }

    pub fn heads(&self) -> usize {
        self.shape.d_model / HEAD
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::file(path, cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::file(path, cause))
}
