//! Finds a model's files, and checks what it can before sherpa-onnx, which ends the process over a bad one.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use booth_protocol::Language;
use prost::Message;

use crate::Error;
use crate::vocabulary::Vocabulary;

/// What the streaming model in this folder can recognise, judged from its tokens without loading it.
pub fn stream_languages(folder: &Path) -> Result<Vec<Language>, Error> {
    Ok(StreamFiles::find(folder)?.vocabulary.languages())
}

pub(crate) struct StreamFiles {
    pub folder: PathBuf,
    pub encoder: PathBuf,
    pub decoder: PathBuf,
    pub joiner: PathBuf,
    pub tokens: PathBuf,
    pub vocabulary: Vocabulary,
}

impl StreamFiles {
    pub fn find(folder: &Path) -> Result<Self, Error> {
        let [encoder, decoder, joiner] = ["encoder", "decoder", "joiner"].map(|part| only(folder, part, ".onnx"));
        let (encoder, decoder, joiner) = (encoder?, decoder?, joiner?);
        let (tokens, vocabulary) = read_tokens(folder)?;
        Ok(Self { folder: folder.to_owned(), encoder, decoder, joiner, tokens, vocabulary })
    }

    /// Checks that the files are whole and belong together, and gives the architecture's name.
    pub fn check(&self) -> Result<String, Error> {
        let mut encoder = metadata(&self.encoder, &["model_type", "decode_chunk_len"])?;
        check_size(&metadata(&self.decoder, &["vocab_size", "context_size"])?, &self.tokens, &self.vocabulary)?;
        metadata(&self.joiner, &[])?;
        Ok(encoder.remove("model_type").unwrap_or_default())
    }

    /// The scores by which the model's makers cut words into tokens, if the folder has them.
    pub fn piece_scores(&self) -> Result<Option<Vec<(String, f32)>>, Error> {
        let [listed, packed] = ["bpe.vocab", "bpe.model"].map(|name| self.folder.join(name));
        if listed.is_file() {
            let text = fs::read_to_string(&listed).map_err(|cause| Error::unusable(&listed, cause))?;
            let scores = columns(&text).map_err(|cause| Error::unusable(&listed, cause))?;
            Ok(Some(scores.into_iter().map(|(piece, score)| (piece.to_owned(), score)).collect()))
        } else if packed.is_file() {
            Ok(Some(decode::<SentencePieces>(&packed)?.pieces.into_iter().map(|it| (it.piece, it.score)).collect()))
        } else {
            Ok(None)
        }
    }
}

/// All that sherpa-onnx insists on. SenseVoice is loaded in mid-talk, when to end the process would cost the most.
#[rustfmt::skip]
const SENSE_VOICE_KEYS: &[&str] = &[
    "vocab_size", "lfr_window_size", "lfr_window_shift", "normalize_samples", "neg_mean", "inv_stddev", "with_itn",
    "without_itn", "lang_auto", "lang_zh", "lang_en", "lang_ja", "lang_ko", "lang_yue",
];

pub(crate) struct SenseVoiceFiles {
    pub model: PathBuf,
    pub tokens: PathBuf,
}

impl SenseVoiceFiles {
    pub fn find(folder: &Path) -> Result<Self, Error> {
        let model = only(folder, "model", ".onnx")?;
        let (tokens, vocabulary) = read_tokens(folder)?;
        check_size(&metadata(&model, SENSE_VOICE_KEYS)?, &tokens, &vocabulary)?;
        Ok(Self { model, tokens })
    }
}

/// The one file whose name starts and ends so.
fn only(folder: &Path, start: &str, end: &str) -> Result<PathBuf, Error> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<String> = names.filter(|name| name.starts_with(start) && name.ends_with(end)).collect();
    names.sort();
    match &names[..] {
        [] => Err(Error::Missing { folder: folder.to_owned(), pattern: format!("{start}*{end}") }),
        [name] => Ok(folder.join(name)),
        _ => Err(Error::Several { folder: folder.to_owned(), names }),
    }
}

fn read_tokens(folder: &Path) -> Result<(PathBuf, Vocabulary), Error> {
    let path = only(folder, "tokens", ".txt")?;
    let text = fs::read_to_string(&path).map_err(|cause| Error::unusable(&path, cause))?;
    let tokens = columns::<u32>(&text).map_err(|cause| Error::unusable(&path, cause))?;
    let vocabulary = Vocabulary::new(tokens.into_iter().map(|(token, _)| token));
    Ok((path, vocabulary))
}

/// Reads lines of a token and a number. The token of a line with only a number is a space.
fn columns<N: std::str::FromStr>(text: &str) -> Result<Vec<(&str, N)>, String> {
    let lines = text.lines().map(str::trim_ascii).zip(1..).filter(|(line, _)| !line.is_empty());
    let rows = lines.map(|(line, place)| {
        let (token, number) = line.rsplit_once([' ', '\t']).unwrap_or((" ", line));
        let number = number.parse().ok().filter(|_| !token.trim_ascii().contains([' ', '\t']));
        Ok((token.trim_ascii(), number.ok_or_else(|| format!("line {place} is not a token and a number"))?))
    });
    rows.collect()
}

fn check_size(metadata: &HashMap<String, String>, tokens: &Path, vocabulary: &Vocabulary) -> Result<(), Error> {
    match metadata.get("vocab_size").and_then(|size| size.parse::<usize>().ok()) {
        Some(size) if size > vocabulary.listed => {
            Err(Error::unusable(tokens, format!("it has {} tokens, and the model {size}", vocabulary.listed)))
        }
        _ => Ok(()),
    }
}

/// An ONNX file's metadata. It follows the weights, so a file that was cut short fails here.
fn metadata(path: &Path, required: &[&str]) -> Result<HashMap<String, String>, Error> {
    let Onnx { version, metadata } = decode(path)?;
    match required.iter().find(|&&key| !metadata.contains_key(key)) {
        _ if version == 0 => Err(Error::unusable(path, "it is not an ONNX model")),
        Some(key) => Err(Error::unusable(path, format!("it is another kind of model, with no {key}"))),
        None => Ok(metadata),
    }
}

fn decode<M: Message + Default>(path: &Path) -> Result<M, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::unusable(path, cause))?;
    M::decode(&bytes[..]).map_err(|_| Error::unusable(path, "it is damaged or incomplete"))
}

/// The tags are those of onnx.proto.
#[derive(Message)]
struct Onnx {
    #[prost(int64, tag = 1)]
    version: i64,
    #[prost(map = "string, string", tag = 14)]
    metadata: HashMap<String, String>,
}

/// The tags are those of sentencepiece_model.proto.
#[derive(Message)]
struct SentencePieces {
    #[prost(message, repeated, tag = 1)]
    pieces: Vec<SentencePiece>,
}

#[derive(Message)]
struct SentencePiece {
    #[prost(string, tag = 1)]
    piece: String,
    #[prost(float, tag = 2)]
    score: f32,
}
