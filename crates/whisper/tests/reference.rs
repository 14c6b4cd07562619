//! Whisper against what transformers makes of the same clip. The scripts in `tests/data` wrote the figures.
#![cfg(test)]

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, fs};

use booth_whisper::{Encoding, Found, MAX_FRAMES, Memory, Model, Search, Task, Token};
use half::f16;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Reference {
    columns: Vec<usize>,
    mel: Vec<Vec<f32>>,
    cases: Vec<Case>,
    /// These two describe a generated model.
    #[serde(default)]
    config: Value,
    #[serde(default)]
    tensors: Vec<(String, Vec<usize>)>,
}

#[derive(Deserialize)]
struct Case {
    tokens: Vec<Token>,
    likeliest: Vec<usize>,
    logits: Vec<f32>,
}

fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data").join(name)
}

impl Reference {
    fn read(name: &str) -> Self {
        serde_json::from_slice(&fs::read(testdata(name)).unwrap()).unwrap()
    }

    /// `most_spread` is what int8 may cost, in logits.
    fn check(&self, folder: &Path, most_spread: f32) -> (Model, Encoding) {
        let samples = hound::WavReader::open(testdata("zh.wav")).unwrap().into_samples::<i16>();
        let audio: Vec<f32> = samples.map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect();
        let mut model = Model::load(folder, env!("BOOTH_LIB_DIR").as_ref(), NonZeroUsize::MIN).unwrap();

        let features = model.features(&audio, MAX_FRAMES);
        let values = features.slice(0..MAX_FRAMES);
        assert_eq!(values.len(), self.mel[0].len() * 2 * MAX_FRAMES);
        for (column, expected) in self.columns.iter().zip(&self.mel) {
            for (band, expected) in values.chunks(2 * MAX_FRAMES).zip(expected) {
                assert!(
                    (band[*column] - expected).abs() < 1e-3,
                    "column {column}: {} is not {expected}",
                    band[*column]
                );
            }
        }

        let mut encoding = Encoding::default();
        model.encode(&mut encoding, &features, 0, None).unwrap();
        for case in &self.cases {
            let logits = model.logits(&encoding, &case.tokens).unwrap();
            let best = (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
            assert_eq!(best, Some(case.likeliest[0]), "after {:?}", case.tokens);
            // Only differences between logits matter, so a common shift is no error.
            let errors: Vec<f32> =
                case.likeliest.iter().zip(&case.logits).map(|(&at, logit)| logits[at] - logit).collect();
            let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
            let spread = mean(&errors.iter().map(|error| (error - mean(&errors)).abs()).collect::<Vec<_>>());
            assert!(spread < most_spread, "after {:?} the logits are off by {spread}", case.tokens);
        }
        (model, encoding)
    }
}

#[test]
fn the_features_and_the_first_logits_match_the_reference_implementation() {
    let cache = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let cache = env::home_dir().unwrap().join(cache).join("booth/models");
    let folder = env::var_os("BOOTH_MODELS_DIR").map_or(cache, PathBuf::from).join("whisper-small");
    assert!(folder.is_dir(), "whisper-small is missing: run scripts/test --prepare first");
    let reference = Reference::read("whisper-small.json");
    let (mut model, encoding) = reference.check(&folder, 0.3);

    let vocabulary = model.vocabulary();
    assert_eq!(vocabulary.header("zh", Task::Translate, &[]).unwrap(), reference.cases[2].tokens);
    assert_eq!(
        vocabulary.encode("以下是普通话的句子。"),
        [3588, 4438, 1541, 29993, 19550, 21596, 1546, 34592, 7626, 1543]
    );

    // Two texts that go on from what the decoder remembers are as likely as when read whole. Their likeliest tokens
    // may differ at a near tie, as int8's scale depends on all that is read in one pass.
    let search = |task| Search::new(vocabulary.header("zh", task, &[]).unwrap(), vocabulary.allowed(task), 300);
    let (mut searches, mut memory) = ([Task::Transcribe, Task::Translate].map(search), Memory::default());
    let tokens = |found: &Found| Vec::from_iter(found.pieces.iter().map(|piece| piece.token));
    let whole = model.search(&encoding, &searches, &mut memory).unwrap();
    for ((search, found), settled) in searches.iter_mut().zip(&whole).zip([6, 9]) {
        search.draft = tokens(found);
        (search.followed, search.tolerance, search.settled) = (search.draft.len(), Some(1.0), Some(settled));
    }
    for (again, whole) in model.search(&encoding, &searches, &mut memory).unwrap().iter().zip(&whole) {
        assert_eq!(tokens(again), tokens(whole));
        let pairs = again.pieces.iter().zip(&whole.pieces);
        let error: f32 = pairs.map(|(again, whole)| (again.log_probability - whole.log_probability).abs()).sum();
        assert!(error < 0.1 * whole.pieces.len() as f32, "{again:?} was {whole:?}");
    }
}

/// The formula of `make_generated_reference.py`.
fn weights(number: u32, name: &str, shape: &[usize]) -> Vec<u8> {
    let base = if name.ends_with("norm.weight") { 1.0 } else { 0.0 };
    let value = |place: u32| {
        let mixed = (place + (number << 20)).wrapping_mul(2_654_435_761);
        let noise = ((mixed ^ mixed >> 15).wrapping_mul(2_246_822_519) >> 16) as f32 / 32_768.0 - 1.0;
        f16::from_f32(noise / 8.0 + base).to_le_bytes()
    };
    (0..shape.iter().product::<usize>() as u32).flat_map(value).collect()
}

#[test]
fn so_do_those_of_a_model_with_f16_weights_and_128_bands() {
    let (reference, folder) = (Reference::read("whisper-generated.json"), tempfile::tempdir().unwrap());
    let bytes =
        Vec::from_iter(reference.tensors.iter().zip(0..).map(|((name, shape), number)| weights(number, name, shape)));
    let tensors = reference.tensors.iter().zip(&bytes);
    let tensors =
        tensors.map(|((name, shape), bytes)| (name, TensorView::new(Dtype::F16, shape.clone(), bytes).unwrap()));
    fs::write(folder.path().join("model.safetensors"), safetensors::serialize(tensors, None).unwrap()).unwrap();
    for (name, content) in [
        ("config.json", reference.config.clone()),
        ("generation_config.json", json!({"alignment_heads": [[1, 0]], "suppress_tokens": []})),
        ("tokenizer.json", json!({"added_tokens": [{"id": 60, "content": "<|endoftext|>"}], "model": {"vocab": {}}})),
    ] {
        fs::write(folder.path().join(name), content.to_string()).unwrap();
    }
    reference.check(folder.path(), 0.03);
}
