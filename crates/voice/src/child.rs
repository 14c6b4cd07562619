//! The child's loop: jobs in, answers out.

use std::io::{BufRead, Read, Write};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use booth_protocol::voice::{Job, Line, MAX_LINE_BYTES, WORKERS};

use crate::choice::Loaded;
use crate::{Error, Speaker, text};

/// About two minutes of English. The work on a longer text would be wasted, as its sound would not fit in a line.
const MAX_CHARS: usize = 2000;
/// What fits in a line as Base64, with room for the other fields.
const MAX_WAV_BYTES: usize = MAX_LINE_BYTES / 4 * 3 - 1024;
const MAX_JOB_BYTES: u64 = 1 << 20;

/// Answers the jobs on `input` until it ends, with what `load` gives.
pub(crate) fn serve(
    input: impl BufRead,
    output: impl Write + Send,
    load: impl FnOnce() -> Result<Loaded, Error>,
) -> Result<(), Error> {
    let output = Mutex::new(output);
    let send = |line: Line| {
        let mut bytes = serde_json::to_vec(&line).expect("a line has only strings and numbers");
        bytes.push(b'\n');
        output.lock().unwrap_or_else(PoisonError::into_inner).write_all(&bytes).map_err(Error::Pipe)
    };
    let life = load().and_then(|(standing, speaker)| {
        let ready = |(name, lesser)| send(Line::Ready { name, lesser });
        ready(standing.clone())?;
        let told = Mutex::new(standing);
        // With stdout gone the server is too, and stdin is about to end.
        share_out(input, |job| {
            let answer = answer(&*speaker, &job);
            let mut told = told.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(standing) = speaker.standing(job.live).filter(|standing| *standing != *told) {
                *told = standing.clone();
                let _ = ready(standing);
            }
            let _ = send(answer);
        })
    });
    life.inspect_err(|error| drop(send(Line::Error(error.cause().into()))))
}

/// Gives each job to a worker that is free, and waits for them all.
fn share_out(mut input: impl BufRead, work: impl Fn(Job) + Sync) -> Result<(), Error> {
    let (jobs, queue) = mpsc::sync_channel(0);
    let queue = Mutex::new(queue);
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    thread::scope(|scope| {
        for _ in 0..WORKERS {
            scope.spawn(|| std::iter::from_fn(next).for_each(&work));
        }
        // Moved in, so that any way out of here ends the workers.
        let jobs = jobs;
        loop {
            let mut line = Vec::new();
            if input.by_ref().take(MAX_JOB_BYTES).read_until(b'\n', &mut line).map_err(Error::Pipe)? == 0 {
                return Ok(());
            }
            if !line.trim_ascii().is_empty() {
                jobs.send(serde_json::from_slice(&line).map_err(Error::Job)?).expect("the queue outlives the scope");
            }
        }
    })
}

fn answer(speaker: &dyn Speaker, job: &Job) -> Line {
    say(speaker, job).unwrap_or_else(|error| Line::Failed { id: job.id, complaint: error.cause().into() })
}

fn say(speaker: &dyn Speaker, &Job { id, ref text, speed, live }: &Job) -> Result<Line, Error> {
    if text.chars().count() > MAX_CHARS {
        return Err(Error::TooLong { limit: format!("{MAX_CHARS} characters") });
    }
    let (text, speed) = (text::one_line(text), speed.clamp(0.5, 2.0));
    let sound = match (text.contains(char::is_alphanumeric), live) {
        (false, _) => None,
        (true, true) => speaker.speak_live(&text, speed)?,
        (true, false) => speaker.speak(&text, speed)?,
    };
    let Some(mut sound) = sound else { return Ok(Line::Nothing { id }) };
    sound.trim();
    sound.rest(text::pause_after(&text).div_f32(speed));
    let wav = sound.to_wav();
    if wav.len() > MAX_WAV_BYTES {
        return Err(Error::TooLong { limit: format!("{} s of sound", MAX_WAV_BYTES / 2 / sound.rate as usize) });
    }
    Ok(Line::Speech { id, ms: sound.ms(), wav })
}

#[cfg(test)]
mod tests;
