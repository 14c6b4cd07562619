//! The second pass: SenseVoice on a whole sentence.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use booth_protocol::{Language, SAMPLE_RATE, Samples};
use sherpa_onnx::{OfflineRecognizer, OfflineRecognizerConfig};

use crate::Error;
use crate::folder::SenseVoiceFiles;
use crate::stream::{refused, setting};

/// The codes of the languages that SenseVoice knows.
const LANGUAGES: &[&str] = &["zh", "en", "ja", "ko", "yue"];
/// The longest that a live sentence may wait for its second pass.
const BUDGET: Duration = Duration::from_secs(3);
/// Less than this holds no word, and too few frames end the process.
const SHORTEST: Samples = Samples::from_ms(200);

pub(crate) struct SenseVoice {
    folder: PathBuf,
    threads: usize,
    /// The language is fixed when the model is loaded.
    loaded: Option<(&'static str, OfflineRecognizer)>,
    pub speed: Speed,
}

impl SenseVoice {
    pub fn new(folder: PathBuf, threads: usize) -> Self {
        Self { folder, threads, loaded: None, speed: Speed::default() }
    }

    /// Loads the model, unless it is loaded for this language.
    pub fn prepare(&mut self, source: Option<Language>) -> Result<(), Error> {
        if let Some(unknown) = source.filter(|source| !LANGUAGES.contains(&source.code())) {
            return Err(Error::Language { folder: self.folder.clone(), wanted: unknown.name() });
        }
        let code = source.map_or("auto", Language::code);
        self.loaded.take_if(|loaded| loaded.0 != code);
        if self.loaded.is_none() {
            let files = SenseVoiceFiles::find(&self.folder)?;
            let mut config = OfflineRecognizerConfig::default();
            let model = &mut config.model_config;
            model.sense_voice.model = setting(&files.model);
            model.sense_voice.language = Some(code.into());
            model.sense_voice.use_itn = true;
            model.tokens = setting(&files.tokens);
            model.num_threads = self.threads as i32;
            self.loaded = Some((code, OfflineRecognizer::create(&config).ok_or_else(|| refused(&self.folder))?));
        }
        Ok(())
    }

    pub fn transcribe(&mut self, audio: &[f32]) -> Option<String> {
        let (_, recognizer) = self.loaded.as_ref().filter(|_| Samples::of(audio) >= SHORTEST)?;
        let began = Instant::now();
        let stream = recognizer.create_stream();
        stream.accept_waveform(SAMPLE_RATE as i32, audio);
        recognizer.decode(&stream);
        self.speed.record(Samples::of(audio), began.elapsed());
        Some(stream.get_result()?.text)
    }
}

/// The seconds that a second of audio takes.
#[derive(Debug, Default)]
pub(crate) struct Speed(Option<f64>);

impl Speed {
    fn record(&mut self, audio: Samples, took: Duration) {
        let measured = took.as_secs_f64() / seconds(audio);
        self.0 = Some(self.0.map_or(measured, |earlier| earlier.midpoint(measured)));
    }

    /// Whether this much audio should be done within the budget. Each refusal lowers the estimate a little, so that
    /// one busy moment does not end rescoring for good.
    pub fn allows(&mut self, audio: Samples) -> bool {
        let slow = self.0.as_mut().filter(|cost| **cost * seconds(audio) > BUDGET.as_secs_f64());
        slow.map(|cost| *cost *= 0.97).is_none()
    }
}

fn seconds(audio: Samples) -> f64 {
    audio.0 as f64 / f64::from(SAMPLE_RATE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_take_over_three_seconds_is_skipped_but_not_for_ever() {
        let (mut speed, long) = (Speed::default(), Samples::from_ms(10_000));
        assert!(speed.allows(long));
        speed.record(Samples::from_ms(4_000), Duration::from_secs(2));
        assert!(speed.allows(Samples::from_ms(5_900)));
        let skipped = (0..100).take_while(|_| !speed.allows(long)).count();
        assert!((10..30).contains(&skipped), "{skipped}");
    }
}
