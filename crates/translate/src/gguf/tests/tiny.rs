//! Writes a model of 100 kB whose one block is all zeros, so that each token depends on the one before it alone.

use std::path::Path;

const WIDTH: usize = 32;
const END: &str = "</s>";
pub const NORMAL: i32 = 1;
pub const CONTROL: i32 = 3;
/// llama.cpp finds such a token in text even when it is told not to look for special ones.
pub const USER_DEFINED: i32 = 4;

/// `script` gives each token's successor. One that has none is followed by the end.
/// A model with no `specials` wants a token that begins a text.
pub fn write(path: &Path, specials: &[(&str, i32)], template: Option<&str>, script: &[(&str, &str)]) {
    let mut vocabulary = vec![("<unk>".to_owned(), 2), ("<s>".to_owned(), CONTROL), (END.to_owned(), CONTROL)];
    vocabulary.extend((0..=255).map(|byte| (format!("<0x{byte:02X}>"), 6)));
    let scripted = script.iter().flat_map(|&(token, next)| [(token, NORMAL), (next, NORMAL)]);
    for (token, kind) in specials.iter().copied().chain(scripted).chain([("▁", NORMAL)]) {
        if vocabulary.iter().all(|(known, _)| known != token) {
            vocabulary.push((token.to_owned(), kind));
        }
    }

    // Each scripted token has a column of its own, which leads to its successor. All others share column 0.
    let id = |token: &str| vocabulary.iter().position(|(known, _)| known == token).unwrap();
    let [mut embedding, mut output] = [(); 2].map(|()| vec![0f32; vocabulary.len() * WIDTH]);
    for (row, (token, _)) in vocabulary.iter().enumerate() {
        let line = script.iter().position(|(scripted, _)| scripted == token);
        let (column, next) = line.map_or((0, END), |line| (line + 1, script[line].1));
        (embedding[row * WIDTH + column], output[id(next) * WIDTH + column]) = (1.0, 1.0);
    }
    let mut tensors = vec![("token_embd".to_owned(), embedding), ("output".to_owned(), output)];
    tensors
        .extend(["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map(|name| (name.to_owned(), vec![1.0; WIDTH])));
    let matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
    tensors.extend(matrices.map(|name| (format!("blk.0.{name}"), vec![0.0; WIDTH * WIDTH])));

    let array = |kind, items: Vec<u8>| [u32s(&[9, kind]), u64s(&[vocabulary.len()]), items].concat();
    let string = |value| [u32s(&[8]), text(value)].concat();
    let mut fields = vec![
        ("general.architecture", string("llama")),
        ("llama.context_length", u32s(&[4, 4096])),
        ("llama.embedding_length", u32s(&[4, WIDTH as u32])),
        ("llama.feed_forward_length", u32s(&[4, WIDTH as u32])),
        ("llama.block_count", u32s(&[4, 1])),
        ("llama.attention.head_count", u32s(&[4, 1])),
        ("llama.attention.layer_norm_rms_epsilon", u32s(&[6, 1e-5f32.to_bits()])),
        ("tokenizer.ggml.model", string("llama")),
        ("tokenizer.ggml.tokens", array(8, vocabulary.iter().flat_map(|(token, _)| text(token)).collect())),
        ("tokenizer.ggml.token_type", array(5, vocabulary.iter().flat_map(|(_, kind)| kind.to_le_bytes()).collect())),
        ("tokenizer.ggml.add_space_prefix", [u32s(&[7]), vec![0]].concat()),
        ("tokenizer.ggml.add_bos_token", [u32s(&[7]), vec![u8::from(specials.is_empty())]].concat()),
    ];
    fields.extend(template.map(|template| ("tokenizer.chat_template", string(template))));

    let mut file = [b"GGUF".to_vec(), u32s(&[3]), u64s(&[tensors.len(), fields.len()])].concat();
    file.extend(fields.into_iter().flat_map(|(key, value)| [text(key), value].concat()));
    let mut data = Vec::new();
    for (name, values) in tensors {
        let shape = u64s(&[WIDTH, values.len() / WIDTH]);
        file.extend([text(&format!("{name}.weight")), u32s(&[2]), shape, u32s(&[0]), u64s(&[data.len()])].concat());
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
    file.resize(file.len().next_multiple_of(32), 0);
    std::fs::write(path, [file, data].concat()).unwrap();
}

fn u32s(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn u64s(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u64).to_le_bytes()).collect()
}

fn text(value: &str) -> Vec<u8> {
    [u64s(&[value.len()]), value.into()].concat()
}
