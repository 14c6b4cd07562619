//! Loads what was asked for, or else the next best.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use booth_models::Store;
use booth_protocol::{Cause, Language, LesserTrouble};
use booth_system::processor_time;

use crate::command::UserCommand;
use crate::ladder::{self, Ladder, Load, Standing};
use crate::{Error, Speaker, Voice, system, voices};

/// A phrase of the usual length, to weigh a voice by. Both heavy ones speak Chinese.
const SAMPLE: &str = "今天我们要谈谈铁路的历史。";

/// What turns text into sound.
#[derive(Debug)]
pub enum Synthesizer {
    /// One of booth's own, and no other.
    Only(OwnVoice),
    /// One of booth's own while it works and keeps up, and otherwise the system's.
    Best {
        /// The one to try.
        voice: OwnVoice,
        /// The cores that a heavy voice may keep busy while it speaks. `None` if nobody is waiting for it.
        budget: Option<f64>,
    },
    /// The system's own, or espeak-ng.
    System {
        /// The voice that would have spoken, and why it could not be fetched.
        missing: Option<(String, Cause)>,
    },
    /// Any other program, run once a phrase.
    Command {
        /// A path, or a name to look for on `PATH`.
        program: String,
        /// Its arguments, in which `{out}`, `{speed}` and `{language}` are filled in.
        args: Vec<String>,
    },
}

/// A voice whose [`Voice::models`] have been fetched.
#[derive(Debug)]
pub struct OwnVoice {
    /// Which one.
    pub voice: &'static Voice,
    /// Where its models are.
    pub store: Store,
    /// The folder of native libraries.
    pub lib_dir: PathBuf,
    /// How many threads compute a phrase.
    pub threads: NonZeroUsize,
}

pub(crate) type Loaded = (Standing, Box<dyn Speaker>);

pub(crate) fn load(synthesizer: Synthesizer, language: Language) -> Result<Loaded, Error> {
    match synthesizer {
        Synthesizer::Only(own) => Ok(((own.voice.name.to_owned(), None), voices::load(&own, language)?)),
        Synthesizer::Best { voice, budget } => best(voice, budget, language),
        Synthesizer::System { missing } => {
            let (name, speaker) = system::load(language)?;
            let lesser =
                missing.map(|(better, cause)| ladder::lesser(&name, &better, LesserTrouble::Missing, Some(cause)));
            Ok((lesser.unwrap_or((name, None)), speaker))
        }
        Synthesizer::Command { program, args } => {
            let command = UserCommand::new(program, args, language)?;
            Ok(((command.name(), None), Box::new(command)))
        }
    }
}

fn best(own: OwnVoice, budget: Option<f64>, language: Language) -> Result<Loaded, Error> {
    let voice = own.voice;
    let load: Load = Box::new(move || voices::load(&own, language));
    let (best, spare) = match (load(), system::load(language)) {
        (Ok(best), Ok(spare)) => (best, spare),
        (best, Err(_)) => return Ok(((voice.name.to_owned(), None), best?)),
        (Err(fault), Ok((name, spare))) => {
            return Ok((ladder::lesser(&name, voice.name, LesserTrouble::Failed, Some(fault.cause())), spare));
        }
    };
    let fits = budget.filter(|_| voice.is_heavy()).is_none_or(|budget| cores_needed(&*best) <= budget);
    let ladder = Ladder::new(voice.name, fits.then_some(best), load, spare, ladder::PATIENCE);
    Ok((ladder.standing(true).unwrap_or_default(), Box::new(ladder)))
}

/// By the processor's time and not the clock's, as the engine is loading just now.
fn cores_needed(speaker: &dyn Speaker) -> f64 {
    let before = processor_time();
    let Ok(Some(sound)) = speaker.speak(SAMPLE, 1.0) else { return f64::INFINITY };
    processor_time().saturating_sub(before).div_duration_f64(Duration::from_millis(sound.ms()))
}
