//! Silero's speech detector.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use booth_protocol::SAMPLE_RATE;
use ort::session::Session;
use ort::value::{Tensor, TensorRef};

use crate::Error;

/// The samples that Silero judges at a time: 32 ms.
pub(crate) const VAD_FRAME: usize = 512;
const CONTEXT: usize = 64;
const STATE: [usize; 3] = [2, 1, 128];
/// After this many frames without speech (1 s) it starts afresh, as noise leaves it deaf to a first short word.
const IDLE_FRAMES: usize = 32;

/// Silero behind a slow gain, because it misses very quiet speakers.
pub(crate) struct Vad {
    path: PathBuf,
    session: Session,
    state: Vec<f32>,
    /// The end of the last frame, then this one.
    window: Vec<f32>,
    envelope: f32,
    idle: usize,
}

impl Vad {
    pub fn load(lib_dir: &Path) -> Result<Self, Error> {
        let path = lib_dir.join("silero_vad.onnx");
        let session = booth_whisper::session_builder(lib_dir, NonZeroUsize::MIN)?.commit_from_file(&path);
        let session = session.map_err(|cause| Error::Vad { path: path.clone(), cause: cause.to_string() })?;
        let (state, window) = (vec![0.0; STATE.iter().product()], vec![0.0; CONTEXT + VAD_FRAME]);
        Ok(Self { path, session, state, window, envelope: 0.0, idle: 0 })
    }

    pub fn reset(&mut self) {
        self.state.fill(0.0);
        self.window.fill(0.0);
        (self.envelope, self.idle) = (0.0, 0);
    }

    /// The probability that the next frame, of at most [`VAD_FRAME`] samples, is speech.
    pub fn probability(&mut self, frame: &[f32]) -> Result<f32, Error> {
        self.envelope = peak(frame).max(self.envelope * 0.98);
        let gain = (0.3 / self.envelope).min(150.0);
        self.window.drain(..VAD_FRAME);
        self.window.extend(frame.iter().map(|sample| sample * gain));
        self.window.resize(CONTEXT + VAD_FRAME, 0.0);
        let probability =
            self.run().map_err(|cause| Error::Vad { path: self.path.clone(), cause: cause.to_string() })?;
        self.idle = if probability < 0.1 { self.idle + 1 } else { 0 };
        if self.idle == IDLE_FRAMES {
            self.state.fill(0.0);
            self.idle = 0;
        }
        Ok(probability)
    }

    fn run(&mut self) -> ort::Result<f32> {
        let outputs = self.session.run(ort::inputs![
            "input" => TensorRef::from_array_view(([1, self.window.len()], &self.window[..]))?,
            "state" => TensorRef::from_array_view((STATE, &self.state[..]))?,
            "sr" => Tensor::from_array(([0usize; 0], vec![i64::from(SAMPLE_RATE)]))?,
        ])?;
        self.state = outputs[1].try_extract_tensor::<f32>()?.1.to_vec();
        Ok(outputs[0].try_extract_tensor::<f32>()?.1.first().copied().unwrap_or(0.0))
    }
}

pub(crate) fn peak(audio: &[f32]) -> f32 {
    audio.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}
