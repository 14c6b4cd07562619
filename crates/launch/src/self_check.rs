//! Runs a short built-in recording through an engine, in a child of its own, and looks at the text and the speed.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::Hash;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use booth_core::{Config, Pace, Settings};
use booth_media::Recording;
use booth_protocol::glossary::Glossary;
use booth_protocol::wire::Event;
use booth_protocol::{BLOCK_LEN, Condition, Direction, Language, Latency, Ledger, Notice, Samples};
use booth_runtime::{Launch, Setup, Studio, Take};

use crate::Engine;

struct Clip {
    wav: &'static [u8],
    source: &'static str,
    translation: &'static str,
}

const CHINESE: Clip = Clip {
    wav: include_bytes!("../../../tests/data/zh.wav"),
    source: "今天天气很好，我们一起去图书馆学习，然后坐火车回家。",
    translation: "The weather is nice today, we go to the library to study together, and then take the train home.",
};
const ENGLISH: Clip = Clip {
    wav: include_bytes!("../../../tests/data/en.wav"),
    source: "Good morning everyone, today we will talk about the history of the railway.",
    translation: "大家早上好，今天我们要谈谈铁路的历史。",
};

/// Seconds of work for a second of speech, beyond which an engine cannot keep up with a speaker.
pub const SLOWEST: f64 = 0.9;
/// A pause that ends a sentence for every engine.
const PAUSE: Samples = Samples::from_ms(1_600);
/// There are many right translations, so they need only be on the subject.
const LEAST_SOURCE_LIKENESS: f64 = 0.6;
const LEAST_TRANSLATION_LIKENESS: f64 = 0.25;
/// Enough to load 20 GB from a slow disk.
const PATIENCE: Duration = Duration::from_secs(600);

/// The speech was heard right, and its translation is wrong.
#[derive(Debug, thiserror::Error)]
#[error("it translated {sentence:?} as {translation:?}")]
pub struct Mistranslated {
    sentence: &'static str,
    translation: String,
}

/// All that the child of a check is started with.
pub fn settings(engine: &Engine, direction: Direction) -> impl Hash {
    let Launch { args, env, .. } =
        engine.clone().for_timing().launch(Settings { direction, latency: Latency::Balanced });
    (direction.to_string(), args, env)
}

/// Gives the seconds of work for a second of speech. `direction` is from Chinese or English, to the other or itself.
/// With a `voice`, the translation must be spoken too.
///
/// The sentence is said twice and timed the second time, when all that is loaded on first use has been.
pub fn run(engine: Engine, direction: Direction, voice: Option<Box<dyn Fn(Language) -> Launch>>) -> Result<f64> {
    let clip = if direction.source == Some(Language::EN) { ENGLISH } else { CHINESE };
    let mut pcm: Vec<i16> = Recording::from_bytes("the self-check", clip.wav.to_vec())?.flatten().flatten().collect();
    let spoken = Samples::of(&pcm);
    pcm.resize((pcm.len() + PAUSE.0 as usize).next_multiple_of(BLOCK_LEN), 0);
    let warm_up = Samples::of(&pcm);
    pcm.extend_from_within(..spoken.0 as usize);
    let (chunks, audio) = tokio::sync::mpsc::channel(1);
    chunks.try_send(pcm)?;
    drop(chunks);

    let engine = engine.for_timing();
    let mut profile = engine.profile.clone();
    profile.directions.push(direction);
    let (defaults, speaks) = (Settings { direction, latency: Latency::Balanced }, voice.is_some());
    let setup = Setup {
        config: Config {
            engine: profile,
            defaults,
            given: Default::default(),
            glossary: Glossary::default(),
            pace: Pace::Unhurried,
            voice: speaks,
            speaks_all: false,
            captures: Default::default(),
            dump: None,
            history: None,
        },
        engine: Rc::new(move |settings| engine.launch(settings)),
        missing: Vec::new(),
        voice: voice.map_or_else(|| Rc::new(|_| Launch::default()) as _, Rc::from),
        sound: Default::default(),
    };
    let (mut src, mut tgt, mut has_spoken, mut complaint) = (String::new(), String::new(), false, None);
    let (warm_at, work) = (Cell::new(None), Cell::new(Duration::ZERO));
    let progress = |ledger: Ledger| {
        if ledger.processed_ms >= warm_up.ms() && warm_at.get().is_none() {
            warm_at.set(Some(Instant::now()));
        }
    };
    let report = |event: &Event, _: Option<&[u8]>| {
        match event {
            Event::Segment(segment) => (src, tgt) = (src.clone() + &segment.src, tgt.clone() + &segment.tgt),
            Event::Stopped { .. } => work.set(warm_at.get().map(|at| at.elapsed()).unwrap_or_default()),
            Event::Speech { .. } => has_spoken = true,
            Event::Notice(Notice { condition: Condition::VoiceDown { cause, .. }, .. }) => {
                complaint = cause.as_ref().map(ToString::to_string)
            }
            _ => {}
        }
        anyhow::Ok(())
    };
    booth_runtime::block_on(async {
        let (mut studio, take) = (Studio::new(setup), Take { start: Default::default(), title: None, audio });
        let outcome =
            tokio::time::timeout(PATIENCE, studio.interpret(take, std::future::pending(), report, progress)).await;
        studio.close().await;
        outcome.context("it did not answer")?
    })?;

    let brief = |text: &str| text.trim().chars().take(60).collect::<String>();
    ensure!(likeness(&src, clip.source) >= LEAST_SOURCE_LIKENESS, "it heard {:?} for {:?}", brief(&src), clip.source);
    let translated = direction.is_captions() || likeness(&tgt, clip.translation) >= LEAST_TRANSLATION_LIKENESS;
    ensure!(translated, Mistranslated { sentence: clip.source, translation: brief(&tgt) });
    ensure!(has_spoken || !speaks, "the voice said nothing: {}", complaint.as_deref().unwrap_or("choose another"));
    Ok(work.get().div_duration_f64(Duration::from_millis(spoken.ms())))
}

/// From 0 to 1, by the short runs of letters that both have (Dice's coefficient). Two Chinese characters say as much
/// as four Latin letters, and any English shares most of its pairs of letters with any other.
fn likeness(text: &str, reference: &str) -> f64 {
    let run = if reference.is_ascii() { 4 } else { 2 };
    let runs = |text: &str| -> HashSet<Vec<char>> {
        let letters: Vec<char> = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        letters.windows(run).map(<[char]>::to_vec).collect()
    };
    let (ours, theirs) = (runs(text), runs(reference));
    2.0 * ours.intersection(&theirs).count() as f64 / (ours.len() + theirs.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_wording_passes_and_another_subject_does_not() {
        for (text, reference, passes) in [
            ("It's a lovely day. Let's study at the library and then go home by train.", CHINESE.translation, true),
            ("I am sorry, but there is nothing in the text that I can translate.", CHINESE.translation, false),
            ("各位早安，今天我们将讨论铁路的历史。", ENGLISH.translation, true),
            ("Good morning everyone", ENGLISH.translation, false),
            ("", ENGLISH.translation, false),
        ] {
            assert_eq!(likeness(text, reference) >= LEAST_TRANSLATION_LIKENESS, passes, "{text}");
        }
    }
}
