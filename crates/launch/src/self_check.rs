//! Runs a short built-in recording through an engine, in a child of its own, and looks at the text and the speed.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use booth_core::{Config, Pace, Settings};
use booth_media::Recording;
use booth_protocol::glossary::Glossary;
use booth_protocol::wire::Event;
use booth_protocol::{Condition, Direction, Language, Latency, Notice, SAMPLE_RATE};
use booth_runtime::{Launch, Setup};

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

/// Gives the seconds of work for a second of speech. `direction` is from Chinese or English, to the other or itself.
/// With a `voice`, the translation must be spoken too.
pub fn run(engine: Engine, direction: Direction, voice: Option<Box<dyn Fn(Language) -> Launch>>) -> Result<f64> {
    let clip = if direction.source == Some(Language::EN) { ENGLISH } else { CHINESE };
    let pcm: Vec<i16> = Recording::from_bytes("the self-check", clip.wav.to_vec())?.flatten().flatten().collect();
    let seconds = pcm.len() as f64 / f64::from(SAMPLE_RATE);
    let (chunks, audio) = tokio::sync::mpsc::channel(1);
    chunks.try_send(pcm)?;
    drop(chunks);

    let mut profile = engine.profile.clone();
    profile.directions.push(direction);
    let (defaults, speaks) = (Settings { direction, latency: Latency::Sentence }, voice.is_some());
    let setup = Setup {
        config: Config {
            engine: profile,
            defaults,
            glossary: Glossary::default(),
            pace: Pace::Unhurried,
            voice: speaks,
            dump: None,
            history: None,
            mutes_original: false,
        },
        engine: Box::new(move |settings| engine.launch(settings)),
        missing: Vec::new(),
        voice: voice.unwrap_or(Box::new(|_| Launch::default())),
        sound: Default::default(),
    };
    let (mut src, mut tgt, mut spoken, mut started, mut work) =
        (String::new(), String::new(), false, Instant::now(), Duration::ZERO);
    let mut complaint = None;
    let report = |event: &Event, _: Option<&[u8]>| {
        match event {
            Event::Started { .. } => started = Instant::now(),
            Event::Segment(segment) => {
                (src, tgt, work) = (src.clone() + &segment.src, tgt.clone() + &segment.tgt, started.elapsed())
            }
            Event::Speech { .. } => spoken = true,
            Event::Notice(Notice { condition: Condition::VoiceDown { cause, .. }, .. }) => complaint.clone_from(cause),
            _ => {}
        }
        anyhow::Ok(())
    };
    booth_runtime::block_on(async {
        let interpreting = booth_runtime::interpret(setup, audio, std::future::pending(), report, drop);
        tokio::time::timeout(PATIENCE, interpreting).await.context("it did not answer")?
    })?;

    let brief = |text: &str| text.trim().chars().take(60).collect::<String>();
    ensure!(likeness(&src, clip.source) >= LEAST_SOURCE_LIKENESS, "it heard {:?} for {:?}", brief(&src), clip.source);
    let translated = direction.is_captions() || likeness(&tgt, clip.translation) >= LEAST_TRANSLATION_LIKENESS;
    ensure!(translated, Mistranslated { sentence: clip.source, translation: brief(&tgt) });
    ensure!(spoken || !speaks, "the voice said nothing: {}", complaint.as_deref().unwrap_or("choose another"));
    Ok(work.as_secs_f64() / seconds)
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
