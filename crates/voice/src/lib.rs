//! Text to speech, as the child process that the server supervises.
//!
//! A phrase is first written out as it is said (`text`), then turned into phonemes (`espeak`, `mandarin`), then into
//! sound by one of the `voices`, and lastly trimmed so that it joins its neighbours (`sound`).

mod catalog;
mod child;
mod command;
mod error;
mod espeak;
mod mandarin;
mod process;
mod sound;
mod text;
mod voices;

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::PathBuf;

use booth_models::Store;
use booth_protocol::Language;
pub use catalog::Voice;
pub use error::Error;

use crate::command::UserCommand;
use crate::sound::Sound;

/// Enough for the engine to win a contested core, and little enough for a phrase still to be ready in time.
const NICENESS: i32 = 3;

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

/// A synthesizer that is ready. The workers share it.
trait Speaker: Sync {
    /// The sound of `text`, which has no control characters. `None` if there is nothing in it to pronounce.
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error>;
}

/// The child's whole life: it speaks [`booth_protocol::voice`] on stdin and stdout until stdin closes.
///
/// It takes over the process's stdout and lowers its priority. An error has already been sent as an `error` line.
pub fn run(synthesizer: Synthesizer, language: Language) -> Result<(), Error> {
    let output = take_stdout().map_err(Error::Pipe)?;
    child::serve(io::stdin().lock(), output, || {
        // Threads and programs that start later inherit it. Speech is no worse where it is refused.
        let _ = rustix::process::nice(NICENESS);
        load(synthesizer, language)
    })
}

fn load(synthesizer: Synthesizer, language: Language) -> Result<(String, Box<dyn Speaker>), Error> {
    match synthesizer {
        Synthesizer::Voice { voice, store, lib_dir } => {
            Ok((voice.name.to_owned(), voices::load(voice, language, &store, &lib_dir)?))
        }
        Synthesizer::Command { program, args } => {
            let command = UserCommand::new(program, args, language)?;
            Ok((command.name(), Box::new(command)))
        }
    }
}

/// The real stdout. What native code prints from now on goes to stderr, where it cannot break the protocol.
fn take_stdout() -> io::Result<File> {
    let real = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(real.into())
}
