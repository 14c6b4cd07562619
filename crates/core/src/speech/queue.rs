//! Phrases between the phraser and the listener. Workers finish in any order, and phrases leave in theirs.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::voice::{Job, WORKERS};
use booth_protocol::wire::SkipReason;
use booth_protocol::{Language, Time};

use super::Phrase;
use super::playback::{Playback, speed};

/// A phrase that is not ready this long after its turn to go out is skipped.
const DEADLINE: Duration = Duration::from_secs(3);
/// With this many phrases queued, and further behind than the next, all but the newest are skipped.
const TOO_MANY: usize = 4;
const TOO_FAR_BEHIND: Duration = Duration::from_secs(6);
/// Even within those six seconds.
const MOST_QUEUED: usize = 64;
/// What a phrase is taken to last before it has been made.
const USUAL_LENGTH: Duration = Duration::from_millis(1_200);

#[derive(Debug)]
pub(crate) enum Outcome {
    Spoken { phrase: Phrase, ms: u64, wav: Vec<u8> },
    Skipped(Phrase, SkipReason),
}

#[derive(Debug, PartialEq)]
enum Stage {
    Waiting,
    InWork,
    Ready { ms: u64, wav: Vec<u8> },
    Unpronounceable,
    Failed,
}

#[derive(Debug)]
struct Entry {
    id: u64,
    phrase: Phrase,
    queued_at: Time,
    stage: Stage,
    survived_crash: bool,
}

impl Entry {
    fn language(&self) -> Language {
        self.phrase.direction.target
    }
}

#[derive(Debug, Default)]
pub(crate) struct SpeechQueue {
    /// A listener is waiting, so the deadline and the gate apply. Otherwise time is that of the recording.
    live: bool,
    entries: VecDeque<Entry>,
    /// When the first entry became the first.
    turn_came: Time,
    /// What the children are working on, which includes phrases that have since been skipped.
    jobs: Vec<(u64, Language)>,
    next_id: u64,
    playback: Playback,
}

impl SpeechQueue {
    pub fn new(live: bool) -> Self {
        Self { live, ..Self::default() }
    }

    /// Playback is reckoned on another clock for each, so a change forgets it.
    pub fn set_live(&mut self, live: bool) {
        if std::mem::replace(&mut self.live, live) != live {
            self.playback = Playback::default();
        }
    }

    pub fn push(&mut self, now: Time, phrase: Phrase) {
        if self.entries.is_empty() {
            self.turn_came = now;
        }
        let entry = Entry { id: self.next_id, phrase, queued_at: now, stage: Stage::Waiting, survived_crash: false };
        self.entries.push_back(entry);
        self.next_id += 1;
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn jobs_in(&self, language: Language) -> usize {
        self.jobs.iter().filter(|job| job.1 == language).count()
    }

    /// The language of the next phrase to be made.
    pub fn language(&self) -> Option<Language> {
        self.entries.iter().find(|entry| entry.stage == Stage::Waiting).map(Entry::language)
    }

    /// How long until a phrase pushed now would be heard.
    pub fn backlog(&self, now: Time) -> Duration {
        self.playback.backlog(now) + USUAL_LENGTH * self.entries.len() as u32
    }

    /// All that has left will have been heard at `end`.
    pub fn correct_playback(&mut self, end: Time) {
        self.playback.correct(end);
    }

    /// Work for a child that speaks `language`, if it has a worker free.
    pub fn next_job(&mut self, now: Time, language: Language) -> Option<Job> {
        // One at a time for a recording: each speed then follows from the lengths before it, the same in every run.
        let has_room = if self.live { self.jobs_in(language) < WORKERS } else { self.jobs.is_empty() };
        let is_next = |entry: &Entry| entry.stage == Stage::Waiting && (entry.language() == language || !self.live);
        let (ahead, entry) = self.entries.iter_mut().enumerate().find(|(_, entry)| is_next(entry))?;
        if !has_room || entry.language() != language {
            return None;
        }
        entry.stage = Stage::InWork;
        self.jobs.push((entry.id, language));
        let backlog = self.playback.backlog(heard_at(self.live, now, &entry.phrase)) + USUAL_LENGTH * ahead as u32;
        Some(Job { id: entry.id, text: entry.phrase.text.clone(), speed: speed(backlog), live: self.live })
    }

    pub fn handle_speech(&mut self, id: u64, ms: u64, wav: Vec<u8>) {
        self.finish(id, Stage::Ready { ms, wav });
    }

    pub fn handle_nothing(&mut self, id: u64) {
        self.finish(id, Stage::Unpronounceable);
    }

    pub fn handle_failure(&mut self, id: u64) {
        self.finish(id, Stage::Failed);
    }

    fn finish(&mut self, id: u64, stage: Stage) {
        self.jobs.retain(|job| job.0 != id);
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == id && entry.stage == Stage::InWork) {
            entry.stage = stage;
        }
    }

    /// The child for `language` is gone. Each of its phrases gets one more try, and no more, as it may be what killed it.
    pub fn lose_jobs(&mut self, language: Language) {
        self.jobs.retain(|job| job.1 != language);
        for entry in
            self.entries.iter_mut().filter(|entry| entry.stage == Stage::InWork && entry.language() == language)
        {
            entry.stage =
                if std::mem::replace(&mut entry.survived_crash, true) { Stage::Failed } else { Stage::Waiting };
        }
    }

    /// There is no voice for `language`.
    pub fn fail_all(&mut self, language: Language) {
        let waiting = self.entries.iter_mut().filter(|entry| entry.stage == Stage::Waiting);
        waiting.filter(|entry| entry.language() == language).for_each(|entry| entry.stage = Stage::Failed);
    }

    /// The listener has silenced all that they had, and wants none of this.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.playback = Playback::default();
    }

    pub fn deadline(&self) -> Option<Time> {
        (self.live && !self.entries.is_empty()).then_some(self.turn_came + DEADLINE)
    }

    /// All that can leave now, in order.
    pub fn poll(&mut self, now: Time) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        while let Some(entry) = self.entries.pop_front_if(|entry| {
            !matches!(entry.stage, Stage::Waiting | Stage::InWork) || (self.live && now >= self.turn_came + DEADLINE)
        }) {
            self.turn_came = now;
            let Entry { phrase, stage, .. } = entry;
            match stage {
                Stage::Ready { ms, wav } => {
                    self.playback.push(heard_at(self.live, now, &phrase), phrase.clone(), Duration::from_millis(ms));
                    outcomes.push(Outcome::Spoken { phrase, ms, wav });
                    if self.live && self.playback.queued() >= TOO_MANY && self.playback.backlog(now) > TOO_FAR_BEHIND {
                        outcomes.extend(self.playback.skip_to_newest().into_iter().map(behind));
                    }
                }
                Stage::Waiting | Stage::InWork => outcomes.push(Outcome::Skipped(phrase, SkipReason::Late)),
                Stage::Failed => outcomes.push(Outcome::Skipped(phrase, SkipReason::Failed)),
                Stage::Unpronounceable => {}
            }
        }
        outcomes.extend(self.shed(now));
        outcomes
    }

    /// The same gate for phrases not yet sent, which pile up behind a slow voice or while the listener is away.
    pub fn shed(&mut self, now: Time) -> Vec<Outcome> {
        let stale = self.entries.front().is_some_and(|oldest| now - oldest.queued_at > TOO_FAR_BEHIND);
        if !self.live || self.len() < if stale { TOO_MANY } else { MOST_QUEUED } {
            return Vec::new();
        }
        self.turn_came = now;
        self.entries.drain(..self.entries.len() - 1).map(|entry| behind(entry.phrase)).collect()
    }
}

fn heard_at(live: bool, now: Time, phrase: &Phrase) -> Time {
    if live { now } else { Time(Duration::from_millis(phrase.start_ms)) }
}

fn behind(phrase: Phrase) -> Outcome {
    Outcome::Skipped(phrase, SkipReason::Behind)
}
