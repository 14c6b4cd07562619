//! The work on one sentence: its encoding, its transcript and its translation.

use booth_core::{Direction, Language, Samples};
use booth_whisper::{Encoding, FRAME_LEN, Model, Search, Task};

use super::knob;
use super::lane::{Lane, Progress};
use super::pace::Pace;
use super::script;
use crate::Error;
use crate::engine::{Event, Step, Text};
use crate::sentences::Sentence;
use crate::vad::peak;

/// Whisper was trained on 30 s. With less silence after the speech than this, or less in all, it tends to loop.
const OPEN_PADDING: Padding = Padding { after: 50, total: 300 };
const FINAL_PADDING: Padding = Padding { after: 100, total: 500 };

/// In frames of 20 ms.
struct Padding {
    after: usize,
    total: usize,
}

#[derive(Default)]
pub(super) struct Draft {
    encoding: Encoding,
    /// The frames of audio in `encoding`.
    frames: usize,
    language: Option<Language>,
    transcript: Lane,
    translation: Lane,
    /// The best transcript so far, which may differ from what was committed.
    best: String,
}

impl Draft {
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The sentence's final transcript, if it had any text.
    pub fn into_transcript(self) -> Option<String> {
        Some(self.best).filter(|text| !text.is_empty())
    }

    /// Encodes the sentence: all of it when it is `over`, and until then only its newest part.
    pub fn encode(&mut self, model: &mut Model, sentence: &Sentence, over: bool) -> Result<(), Error> {
        let began = std::time::Instant::now();
        let gain = 0.5 / peak(&sentence.audio).max(1e-4);
        let audio: Vec<f32> = sentence.audio.iter().map(|sample| sample * gain).collect();
        let frames = audio.len() / FRAME_LEN;
        let padding = if over { FINAL_PADDING } else { OPEN_PADDING };
        let features = model.features(&audio, (frames + padding.after).max(padding.total));
        let stale = if over {
            0..features.frames()
        } else {
            self.frames.saturating_sub(knob("K_BACK", 75.0) as usize)..frames + knob("K_AHEAD", 50.0) as usize
        };
        self.frames = frames;
        model.encode(&mut self.encoding, &features, stale)?;
        if knob("K_LOG", 0.0) > 0.0 {
            eprintln!("enc {over} {frames} {:?}", began.elapsed());
        }
        Ok(())
    }

    /// Decodes what was encoded, and commits what is settled at `pace`, or with `None` everything.
    pub fn write(
        &mut self,
        model: &mut Model,
        sentence: &Sentence,
        language: Language,
        direction: Direction,
        pace: Option<Pace>,
        step: &mut Step,
    ) -> Result<(), Error> {
        let began = std::time::Instant::now();
        let into_english = direction.target == Language::EN && !direction.is_captions();
        let changed = self.language.replace(language).is_some_and(|before| before != language);
        let vocabulary = model.vocabulary();
        let search = |lane: &Lane, task, prompt: &str, tolerance, hold| -> Result<Search, Error> {
            let header = vocabulary.header(language.code(), task, &vocabulary.encode(prompt))?;
            let tolerance = if changed { Some(0.0) } else { tolerance };
            Ok(lane.search(header, vocabulary.allowed(task), tolerance, self.frames, hold))
        };
        let holds = [pace.map(|pace| pace.transcript), pace.map(|pace| pace.translation)];
        // The final transcript owes nothing to what was committed. The translation leaves it when it proves wrong.
        let free = pace.is_none().then_some(0.0);
        let mut searches = vec![search(&self.transcript, Task::Transcribe, script::prompt(language), free, holds[0])?];
        if into_english && language != Language::EN {
            let tolerance = if pace.is_none() { knob("K_TOLF", 3.0) } else { knob("K_TOL", 3.0) };
            searches.push(search(
                &self.translation,
                Task::Translate,
                "",
                Some(tolerance).filter(|t| *t < 50.0),
                holds[1],
            )?);
        }
        let results = model.search(&self.encoding, &searches)?;

        let (vocabulary, frames) = (model.vocabulary(), self.frames);
        let mut advance = |lane: &mut Lane, i: usize, language| {
            let units = script::units(&results[i], |token| vocabulary.bytes(token), language);
            let mut progress = lane.advance(&results[i], &units, frames, holds[i]);
            if pace.is_none() && sentence.complete {
                progress.end_with(script::full_stop(&progress.whole, language));
            }
            step.tokens += progress.tokens;
            progress
        };
        let src = advance(&mut self.transcript, 0, language);
        let tgt = match results.len() {
            1 if into_english => src.clone(),
            1 => Progress::default(),
            _ => advance(&mut self.translation, 1, Language::EN),
        };
        if knob("K_LOG", 0.0) > 0.0 {
            let lp = results[0].iter().map(|p| p.log_probability).sum::<f32>() / results[0].len() as f32;
            eprintln!("dec {} {frames} {:?} lp {lp:.2} {} | {}", pace.is_none(), began.elapsed(), src.whole, tgt.whole);
        }
        let _ = Samples::ZERO;
        if !src.whole.trim().is_empty() {
            self.best = src.whole.trim().to_owned();
        }
        step.events.push(Event::Commit(Text { src: src.committed, tgt: tgt.committed }));
        if pace.is_some() {
            step.events.push(Event::Partial(Text { src: src.unsettled, tgt: tgt.unsettled }));
        }
        Ok(())
    }
}
