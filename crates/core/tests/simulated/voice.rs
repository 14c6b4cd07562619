//! A scripted voice child.

use std::collections::VecDeque;
use std::time::Duration;

use booth_core::{ChildEvent, VoiceAction};
use booth_protocol::voice::{Job, Line, WORKERS};
use booth_protocol::{Cause, Language, Time};

pub struct Voice {
    pub work_ms: u64,
    /// For the next jobs, in place of `work_ms`.
    pub delays: VecDeque<u64>,
    /// How long each phrase lasts at its own pace.
    pub speech_ms: u64,
    pub unavailable: bool,
    /// Exits when it meets this text.
    pub poison: Option<&'static str>,

    pub spawns: Vec<Language>,
    pub jobs: Vec<Job>,

    alive: bool,
    working: Vec<(Time, Job)>,
    outbox: VecDeque<ChildEvent<Line>>,
}

impl Default for Voice {
    fn default() -> Self {
        let (delays, spawns, jobs, working, outbox) = Default::default();
        Self {
            work_ms: 100,
            speech_ms: 500,
            unavailable: false,
            poison: None,
            alive: false,
            delays,
            spawns,
            jobs,
            working,
            outbox,
        }
    }
}

impl Voice {
    pub fn act(&mut self, now: Time, action: VoiceAction) {
        match action {
            VoiceAction::Spawn(_) if self.unavailable => {
                self.outbox.push_back(ChildEvent::Unavailable(Cause::quoted("no model")))
            }
            VoiceAction::Spawn(language) => {
                assert!(!std::mem::replace(&mut self.alive, true), "two children at once");
                self.spawns.push(language);
                self.outbox.extend([
                    ChildEvent::Spawned,
                    ChildEvent::Line(Line::Ready { name: "scripted".into(), lesser: None }),
                ]);
            }
            VoiceAction::Say(job) if Some(job.text.as_str()) == self.poison => self.crash(),
            VoiceAction::Say(job) if self.alive => {
                self.jobs.push(job.clone());
                self.working.push((now + Duration::from_millis(self.delays.pop_front().unwrap_or(self.work_ms)), job));
                assert!(self.working.len() <= WORKERS);
            }
            VoiceAction::Say(_) => {}
            VoiceAction::Kill => self.crash(),
        }
    }

    pub fn crash(&mut self) {
        if std::mem::take(&mut self.alive) {
            self.working.clear();
            self.outbox.push_back(ChildEvent::Exited {
                clean: false,
                status: "signal 9".into(),
                stderr: String::new(),
            });
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.working.iter().map(|(due, _)| *due).min()
    }

    pub fn poll(&mut self, now: Time) -> Option<ChildEvent<Line>> {
        for (_, Job { id, speed, .. }) in self.working.extract_if(.., |(due, _)| *due <= now) {
            let ms = (self.speech_ms as f32 / speed) as u64;
            self.outbox.push_back(ChildEvent::Line(Line::Speech { id, ms, wav: Vec::new() }));
        }
        self.outbox.pop_front()
    }
}
