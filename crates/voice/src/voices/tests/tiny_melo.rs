//! A VITS model with Melo's inputs, metadata and file formats. For each token it holds a level that gives away its id.

use std::fs;
use std::path::Path;

use prost::encoding;

use crate::Sound;

const TOKENS: [&str; 16] =
    ["_", ",", ".", "!", "?", "SP", "u", "p", "s", "yin", "xing", "hang", "bai", "fen", "zhi", "er"];
const LEXICON: &str =
    "u u 7\np p 7\ns s 7\n银 yin 2\n行 xing 2\n银行 yin hang 2 2\n百 bai 3\n分 fen 1\n之 zhi 1\n二 er 4\n";
const STEP: f32 = 0.01;
const FLOAT: u64 = 1;
const INT64: u64 = 7;

pub fn write(folder: &Path) {
    let tokens: String = TOKENS.iter().enumerate().map(|(id, token)| format!("{token} {id}\n")).collect();
    fs::write(folder.join("tokens.txt"), tokens).unwrap();
    fs::write(folder.join("lexicon.txt"), LEXICON).unwrap();
    fs::write(folder.join("model.onnx"), model()).unwrap();
}

/// The tokens that the model was given, less the blanks between them.
pub fn heard(sound: &Sound) -> String {
    let mut ids: Vec<usize> = sound.samples.iter().map(|level| (level / STEP).round() as usize).collect();
    ids.dedup();
    ids.into_iter().filter(|&id| id > 0).map(|id| TOKENS[id]).collect::<Vec<_>>().join(" ")
}

/// The numbers are the fields of onnx.proto.
fn model() -> Vec<u8> {
    let value = |name, kind| [text(1, name), nested(2, &[nested(1, &[number(1, kind)])])];
    let whole = ["x", "x_lengths", "tones", "sid"].map(|name| nested(11, &value(name, INT64)));
    let real = ["noise_scale", "length_scale", "noise_scale_w"].map(|name| nested(11, &value(name, FLOAT)));
    let graph = [
        floats("step", &[1, 1, 1], &[STEP]),
        floats("ones", &[2], &[1.0, 1.0]),
        floats("hold", &[1], &[441.0]),
        node("Cast", &["x"], "ids", Some(("to", FLOAT))),
        node("Mul", &["ids", "step"], "levels", None),
        node("Mul", &["length_scale", "hold"], "stretch", None),
        node("Concat", &["ones", "stretch"], "scales", Some(("axis", 0))),
        node("Resize", &["levels", "", "scales"], "y", None),
        text(2, "tiny"),
        whole.concat(),
        real.concat(),
        nested(12, &value("y", FLOAT)),
    ];
    let metadata = "model_type=melo-vits;comment=melo;version=2;language=Chinese + English;add_blank=1;n_speakers=1;\
                    jieba=1;sample_rate=44100;speaker_id=1";
    let entries = metadata.split(';').filter_map(|entry| entry.split_once('='));
    let metadata = entries.flat_map(|(key, value)| nested(14, &[text(1, key), text(2, value)])).collect();
    [number(1, 8), nested(8, &[number(2, 17)]), nested(7, &graph), metadata].concat()
}

fn node(op: &str, inputs: &[&str], output: &str, attribute: Option<(&str, u64)>) -> Vec<u8> {
    let attribute = attribute.map(|(name, value)| nested(5, &[text(1, name), number(3, value), number(20, 2)]));
    let inputs = inputs.iter().flat_map(|input| text(1, input)).collect();
    nested(1, &[inputs, text(2, output), text(4, op), attribute.unwrap_or_default()])
}

fn floats(name: &str, shape: &[u64], values: &[f32]) -> Vec<u8> {
    let shape = shape.iter().flat_map(|&len| number(1, len)).collect();
    let data = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    nested(5, &[shape, number(2, FLOAT), text(8, name), nested(9, &[data])])
}

fn number(field: u32, value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoding::uint64::encode(field, &value, &mut bytes);
    bytes
}

fn text(field: u32, text: &str) -> Vec<u8> {
    nested(field, &[text.into()])
}

fn nested(field: u32, parts: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoding::bytes::encode(field, &parts.concat(), &mut bytes);
    bytes
}
