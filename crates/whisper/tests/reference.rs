//! whisper-small against what transformers makes of the same clip. `tests/data/make_reference.py` wrote the figures.

use std::env;
use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use booth_whisper::{Encoding, MAX_FRAMES, Model, Task, Token};
use serde::Deserialize;

#[derive(Deserialize)]
struct Reference {
    columns: Vec<usize>,
    mel: Vec<Vec<f32>>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    tokens: Vec<Token>,
    likeliest: Vec<usize>,
    logits: Vec<f32>,
}

#[test]
fn the_features_and_the_first_logits_match_the_reference_implementation() -> Result<(), Box<dyn Error>> {
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data");
    let reference: Reference = serde_json::from_slice(&std::fs::read(testdata.join("whisper-small.json"))?)?;
    let samples = hound::WavReader::open(testdata.join("zh.wav"))?.into_samples::<i16>();
    let audio: Vec<f32> = samples.map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect();
    let cache = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let cache = env::home_dir().unwrap().join(cache).join("booth/models");
    let models = env::var_os("BOOTH_MODELS_DIR").map_or(cache, PathBuf::from);
    assert!(models.join("whisper-small").is_dir(), "whisper-small is missing: run scripts/test --prepare first");
    let mut model = Model::load(&models.join("whisper-small"), env!("BOOTH_LIB_DIR").as_ref(), NonZeroUsize::MIN)?;

    let features = model.features(&audio, MAX_FRAMES);
    let values = features.slice(0..MAX_FRAMES);
    for (column, expected) in reference.columns.iter().zip(&reference.mel) {
        for (band, expected) in values.chunks(2 * MAX_FRAMES).zip(expected) {
            assert!((band[*column] - expected).abs() < 1e-3, "column {column}: {} is not {expected}", band[*column]);
        }
    }

    let mut encoding = Encoding::default();
    model.encode(&mut encoding, &features, 0..MAX_FRAMES)?;
    for case in &reference.cases {
        let logits = model.logits(&encoding, &case.tokens)?;
        let best = (0..logits.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
        assert_eq!(best, Some(case.likeliest[0]), "after {:?}", case.tokens);
        // Only differences between logits matter, so a common shift is no error.
        let errors: Vec<f32> = case.likeliest.iter().zip(&case.logits).map(|(&at, logit)| logits[at] - logit).collect();
        let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
        let spread = mean(&errors.iter().map(|error| (error - mean(&errors)).abs()).collect::<Vec<_>>());
        assert!(spread < 0.3, "after {:?} the logits are off by {spread}", case.tokens);
    }

    let vocabulary = model.vocabulary();
    assert_eq!(vocabulary.header("zh", Task::Translate, &[])?, reference.cases[2].tokens);
    assert_eq!(
        vocabulary.encode("以下是普通话的句子。"),
        [3588, 4438, 1541, 29993, 19550, 21596, 1546, 34592, 7626, 1543]
    );
    Ok(())
}
