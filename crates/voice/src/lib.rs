//! Text to speech, as the child process that the server supervises.
//!
//! A phrase is first written out as it is said (`text`), then turned into phonemes (`espeak`, `mandarin`), then into
//! sound by one of the `voices`, and lastly trimmed so that it joins its neighbours (`sound`). Where that voice
//! does not keep up, the `ladder` steps down to the `system`'s.

mod catalog;
mod child;
mod choice;
mod command;
mod error;
mod espeak;
mod ladder;
mod mandarin;
mod process;
mod sound;
mod system;
mod text;
mod voices;

use std::io;

use booth_protocol::Language;
pub use catalog::Voice;
pub use choice::{OwnVoice, Synthesizer};
pub use error::Error;

use crate::ladder::Standing;
use crate::sound::Sound;

/// A speaker, and what to call it.
type Named = (String, Box<dyn Speaker>);

/// A synthesizer that is ready. The workers share it.
trait Speaker: Send + Sync {
    /// The sound of `text`, which has no control characters. `None` if there is nothing in it to pronounce.
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error>;

    /// The same for someone who is waiting.
    fn speak_live(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        self.speak(text, speed)
    }

    /// Who speaks now, if that can change.
    fn standing(&self, _live: bool) -> Option<Standing> {
        None
    }
}

/// The child's whole life: it speaks [`booth_protocol::voice`] on stdin and stdout until stdin closes.
///
/// It takes over the process's stdout and lowers its priority. An error has already been sent as an `error` line.
pub fn run(synthesizer: Synthesizer, language: Language) -> Result<(), Error> {
    // What native code prints must not break the protocol.
    let output = booth_system::take_stdout().map_err(Error::Pipe)?;
    child::serve(io::stdin().lock(), output, || {
        // The engine is to win a contested core.
        booth_system::give_way();
        choice::load(synthesizer, language)
    })
}
