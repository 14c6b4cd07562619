//! The best voice while it keeps up, and a spare one when it does not, so that no phrase is skipped for its sake.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use booth_protocol::{Cause, Condition, LesserTrouble};

use crate::{Error, Named, Sound, Speaker};

/// A phrase is skipped after 3 s, and the spare voice needs some of that.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);
/// One late phrase may be a busy moment. A second within this time is a slow machine.
const FORGIVEN_AFTER: Duration = Duration::from_secs(600);
/// After this long with nothing to say the talk is over, and the next one may find the machine less busy.
const FRESH_START_AFTER: Duration = Duration::from_secs(300);

pub(crate) type Load = Box<dyn Fn() -> Result<Box<dyn Speaker>, Error> + Send + Sync>;

/// Who is speaking, and if that is not the best voice, why not.
pub(crate) type Standing = (String, Option<Condition>);

/// Whether the best voice keeps up.
#[derive(Debug, Default)]
struct Record {
    /// It needs more than this machine has, however idle.
    is_too_heavy: bool,
    has_stepped_down: bool,
    last_miss: Option<Instant>,
    last_asked: Option<Instant>,
}

impl Record {
    /// Notes that a live phrase is wanted, and says whether to give it to the best voice.
    fn ask(&mut self, now: Instant) -> bool {
        if self.last_asked.replace(now).is_some_and(|last| now - last >= FRESH_START_AFTER) {
            self.has_stepped_down = false;
        }
        self.keeps_up()
    }

    fn keeps_up(&self) -> bool {
        !self.is_too_heavy && !self.has_stepped_down
    }

    fn miss(&mut self, now: Instant) {
        self.has_stepped_down |= self.last_miss.replace(now).is_some_and(|last| now - last < FORGIVEN_AFTER);
    }
}

pub(crate) struct Ladder {
    name: &'static str,
    load: Load,
    /// Not loaded while only a recording could use it.
    best: Mutex<Option<Arc<dyn Speaker>>>,
    spare: Named,
    record: Mutex<Record>,
    patience: Duration,
}

impl Ladder {
    /// `best` is `None` if it has proved too heavy for live speech here.
    pub fn new(
        name: &'static str,
        best: Option<Box<dyn Speaker>>,
        load: Load,
        spare: Named,
        patience: Duration,
    ) -> Self {
        let record = Mutex::new(Record { is_too_heavy: best.is_none(), ..Record::default() });
        Self { name, load, best: Mutex::new(best.map(Arc::from)), spare, record, patience }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn best(&self) -> Result<Arc<dyn Speaker>, Error> {
        Ok(match &mut *self.best.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(best) => best.clone(),
            none => none.insert((self.load)()?.into()).clone(),
        })
    }

    /// `None` if it is not done in time. It cannot be stopped, and two such misses end the asking.
    fn try_best(&self, text: &str, speed: f32) -> Option<Result<Option<Sound>, Error>> {
        let (best, text, (said, outcome)) = (self.best().ok()?, text.to_owned(), mpsc::sync_channel(1));
        thread::spawn(move || drop(said.send(best.speak(&text, speed))));
        let outcome = outcome.recv_timeout(self.patience).ok();
        if outcome.is_none() {
            self.record().miss(Instant::now());
        }
        outcome
    }
}

impl Speaker for Ladder {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        self.best()?.speak(text, speed)
    }

    fn speak_live(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        let keeps_up = self.record().ask(Instant::now());
        match keeps_up.then(|| self.try_best(text, speed)).flatten() {
            Some(Ok(Some(sound))) => Ok(Some(sound)),
            _ => self.spare.1.speak(text, speed),
        }
    }

    fn standing(&self, live: bool) -> Option<Standing> {
        Some(match !live || self.record().keeps_up() {
            true => (self.name.to_owned(), None),
            false => lesser(&self.spare.0, self.name, LesserTrouble::Slow, None),
        })
    }
}

pub(crate) fn lesser(voice: &str, better: &str, trouble: LesserTrouble, cause: Option<Cause>) -> Standing {
    let (voice, better) = (voice.to_owned(), better.to_owned());
    (voice.clone(), Some(Condition::LesserVoice { voice, better, trouble, cause }))
}

#[cfg(test)]
mod tests;
