//! The engine child: its stdin loop, speech detection and the engines.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use booth_core::{Direction, Latency};

/// How to run the `whisper` engine.
#[derive(Debug, Clone)]
pub struct WhisperOptions {
    /// Holds the model's published files. The graphs built from them are cached in it.
    pub model_dir: PathBuf,
    /// Holds ONNX Runtime and `silero_vad.onnx`.
    pub lib_dir: PathBuf,
    /// The first direction.
    pub direction: Direction,
    /// The first latency.
    pub latency: Latency,
    /// Whether stdin carries frames, or else plain PCM.
    pub framed: bool,
    /// Whether to take all waiting blocks in one step, or else one step per block.
    pub catch_up: bool,
    /// How many threads compute. By default, the cores, up to four.
    pub threads: Option<NonZeroUsize>,
}

/// Why an engine stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The engine cannot run.
    #[error("the whisper engine is not available in this build")]
    Unavailable,
}

/// Runs the `whisper` engine on stdin and stdout until stdin closes.
pub fn run_whisper(_options: WhisperOptions) -> Result<(), Error> {
    Err(Error::Unavailable)
}
