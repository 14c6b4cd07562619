//! Piper and Kokoro run on their real weights, from `$BOOTH_MODELS_DIR`. Melo runs on a model made here.

mod tiny_melo;

use std::env;
use std::path::Path;

use booth_models::Store;

use super::*;
use crate::espeak::Espeak;
use crate::{Sound, Voice};

fn own(name: &str, store: &Store, lib_dir: &Path) -> OwnVoice {
    let voice = Voice::find(name).unwrap();
    OwnVoice { voice, store: store.clone(), lib_dir: lib_dir.into(), threads: NonZeroUsize::new(2).unwrap() }
}

fn real(name: &str) -> Box<dyn Speaker> {
    let cache = if cfg!(target_os = "macos") { "Library/Caches/booth/models" } else { ".cache/booth/models" };
    let store = Store::new(env::var_os("BOOTH_MODELS_DIR").map_or(env::home_dir().unwrap().join(cache), Into::into));
    let own = own(name, &store, Path::new(env!("BOOTH_LIB_DIR")));
    load(&own, own.voice.language).expect("run scripts/test --prepare first")
}

fn assert_is_speech(sound: &Sound, rate: u32, ms: std::ops::Range<u64>) {
    let rms = (sound.samples.iter().map(|s| s * s).sum::<f32>() / sound.samples.len() as f32).sqrt();
    assert!(sound.rate == rate && ms.contains(&sound.ms()) && (0.02..0.4).contains(&rms), "{} ms, {rms}", sound.ms());
}

#[test]
fn piper_says_a_phrase_and_faster_on_request() {
    let piper = real("ljspeech");
    let say = |speed| piper.speak("The company earned $1.5 million", speed).unwrap().unwrap();
    let (usual, fast) = (say(1.0), say(1.3));
    assert_is_speech(&usual, 22_050, 2000..4000);
    assert_is_speech(&fast, 22_050, 1500..usual.ms() * 95 / 100);
}

#[test]
fn kokoro_says_a_phrase_with_letters_and_digits() {
    assert_is_speech(&real("kokoro").speak("UPS 上涨 3%", 1.0).unwrap().unwrap(), 24_000, 1200..3500);
}

#[test]
fn phonemes_keep_the_punctuation_and_the_english_in_chinese() {
    let english = piper::phonemes(&Espeak::new("en").unwrap(), "Yes, $2. Why").unwrap();
    assert_eq!(english, "jˈɛs, tˈuː dˈɒləz. wˈaɪ");
    let chinese = kokoro::phonemes(&Espeak::new("en-us").unwrap(), "中國的 AI，銀行用 iPhone。").unwrap();
    assert_eq!(chinese, "ꭧʊ→ŋkwo↗ tɤ ˌAˈI, i↗nxa↗ŋ jʊ↘ŋ ˈI fˈOn.");
}

#[test]
fn melo_is_given_every_word_through_its_lexicon() {
    let dir = tempfile::tempdir().unwrap();
    tiny_melo::write(dir.path());
    let melo = melo::Melo::load(&Files {
        model: Voice::find("melo").unwrap().model(),
        folder: dir.path().into(),
        threads: NonZeroUsize::MIN,
    })
    .unwrap();
    let say = |text: &str, speed| melo.speak(text, speed).unwrap();
    let sound = say("UPS 銀行：2%。", 1.0).unwrap();
    assert_eq!(tiny_melo::heard(&sound), "u p s yin hang , bai fen zhi er .");
    assert!(say("UPS 銀行：2%。", 1.3).unwrap().ms() < sound.ms());
    assert_eq!(tiny_melo::heard(&say(&"行二".repeat(100), 1.0).unwrap()), ["xing er"; 100].join(" "));
    assert!(say("привет", 1.0).is_none());
}

#[test]
fn a_voice_that_cannot_run_says_why() {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::new(dir.path().into());
    let refusal = |name, language| load(&own(name, &store, dir.path()), language).err().unwrap();
    assert!(refusal("john", Language::EN).to_string().ends_with("booth models fetch piper-john"));
    assert!(refusal("john", Language::ZH).to_string().contains("does not speak Chinese"));
}
