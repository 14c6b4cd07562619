//! Text to speech, as the child process that the server supervises.

mod catalog;
mod error;

use std::path::PathBuf;

use booth_core::Language;
use booth_models::Store;

pub use catalog::Voice;
pub use error::Error;

/// What turns text into sound.
#[derive(Debug)]
pub enum Synthesizer {
    /// One of booth's own, whose [`Voice::models`] have been fetched.
    Voice {
        /// Which one.
        voice: &'static Voice,
        /// Where its models are.
        store: Store,
        /// The folder of native libraries.
        lib_dir: PathBuf,
    },
    /// Any other program, run once a phrase.
    Command {
        /// A path, or a name to look for on `PATH`.
        program: String,
        /// Its arguments, in which `{out}`, `{speed}` and `{language}` are filled in.
        args: Vec<String>,
    },
}

/// The child's whole life: it speaks [`booth_core::voice`] on stdin and stdout until stdin closes.
pub fn run(_synthesizer: Synthesizer, _language: Language) -> Result<(), Error> {
    Ok(())
}
