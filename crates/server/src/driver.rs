//! Gives the core a real clock, real children and a real disk.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use booth_core::child::{DIRECTION_VARIABLE, KIND_JSON, KIND_PCM, KIND_PREVIEW, LATENCY_VARIABLE, Line, frame};
use booth_core::{
    Action, ChildEvent, Config, Delivery, Direction, EngineAction, Interpreter, Language, Time, VoiceAction,
    pcm_to_bytes, voice,
};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};

use crate::child::{Child, Launch};
use crate::dump::{Dumps, Fault};

const EVENT_QUEUE: usize = 16;
/// At the end, a child gets this long to exit by itself, and as long again once killed.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// Everything needed to interpret.
pub struct Setup {
    /// For the core.
    pub config: Config,
    /// How to start the engine for a direction.
    pub engine: Box<dyn Fn(Direction) -> Launch>,
    /// The engine's files that are still to be fetched.
    pub missing: Vec<String>,
    /// How to start a voice for a language.
    pub voice: Box<dyn Fn(Language) -> Launch>,
}

pub struct Driver {
    pub core: Interpreter,
    epoch: Instant,
    launch_engine: Box<dyn Fn(Direction) -> Launch>,
    framed: bool,
    engine: Option<Child>,
    engine_reports: mpsc::Sender<ChildEvent<Line>>,
    engine_events: mpsc::Receiver<ChildEvent<Line>>,
    launch_voice: Box<dyn Fn(Language) -> Launch>,
    voice: Option<Child>,
    voice_reports: mpsc::Sender<ChildEvent<voice::Line>>,
    voice_events: mpsc::Receiver<ChildEvent<voice::Line>>,
    dumps: Option<Dumps>,
    dump_faults: mpsc::Receiver<Fault>,
}

impl Driver {
    pub fn new(Setup { config, engine, missing, voice }: Setup) -> Self {
        let (engine_reports, engine_events) = mpsc::channel(EVENT_QUEUE);
        let (voice_reports, voice_events) = mpsc::channel(EVENT_QUEUE);
        let (dump_reports, dump_faults) = mpsc::channel(EVENT_QUEUE);
        Self {
            epoch: Instant::now(),
            launch_engine: engine,
            framed: config.engine.framed,
            engine: None,
            engine_reports,
            engine_events,
            launch_voice: voice,
            voice: None,
            voice_reports,
            voice_events,
            dumps: config.dump.as_ref().map(|folder| Dumps::new(PathBuf::from(folder), dump_reports)),
            dump_faults,
            core: Interpreter::new(config, missing, Box::new(new_session_id)),
        }
    }

    pub fn now(&self) -> Time {
        Time(self.epoch.elapsed())
    }

    /// Waits for one piece of news from a child, the disk or the clock, and passes it to the core. Cancel safe.
    pub async fn wait(&mut self) {
        let deadline = self.core.deadline().map(|deadline| self.epoch + deadline.0);
        tokio::select! {
            Some(event) = self.engine_events.recv() => self.core.handle_engine(self.now(), event),
            Some(event) = self.voice_events.recv() => self.core.handle_voice(self.now(), event),
            Some((session, reason)) = self.dump_faults.recv() => self.core.handle_dump_fault(self.now(), &session, reason),
            () = sleep_until(deadline.unwrap_or(self.epoch)), if deadline.is_some() => self.core.handle_timeout(self.now()),
        }
    }

    /// Carries out the core's actions, up to the next one that is for clients.
    pub fn poll_delivery(&mut self) -> Option<Delivery> {
        loop {
            match self.core.poll_action()? {
                Action::Deliver(delivery) => return Some(delivery),
                Action::Engine(action) => self.act_on_engine(action),
                Action::Voice(action) => self.act_on_voice(action),
                Action::Dump { session, pcm } => {
                    if let Some(dumps) = &self.dumps {
                        dumps.append(session, pcm);
                    }
                }
            }
        }
    }

    fn act_on_engine(&mut self, action: EngineAction) {
        match (action, &mut self.engine) {
            (EngineAction::Spawn(settings), _) => {
                let env = vec![
                    (DIRECTION_VARIABLE, settings.direction.to_string()),
                    (LATENCY_VARIABLE, settings.latency.to_string()),
                ];
                self.engine =
                    Some(Child::spawn((self.launch_engine)(settings.direction), env, self.engine_reports.clone()));
            }
            (EngineAction::Audio(pcm), Some(child)) if self.framed => child.write(frame(KIND_PCM, &pcm_to_bytes(&pcm))),
            (EngineAction::Audio(pcm), Some(child)) => child.write(pcm_to_bytes(&pcm)),
            (EngineAction::Preview(pcm), Some(child)) => child.write(frame(KIND_PREVIEW, &pcm_to_bytes(&pcm))),
            (EngineAction::Control(control), Some(child)) => {
                child.write(frame(KIND_JSON, crate::json(&control).as_bytes()));
            }
            (EngineAction::CloseInput, Some(child)) => child.close_input(),
            (EngineAction::Kill, Some(child)) => child.kill(),
            (_, None) => {}
        }
    }

    fn act_on_voice(&mut self, action: VoiceAction) {
        match (action, &mut self.voice) {
            (VoiceAction::Spawn(language), _) => {
                self.voice = Some(Child::spawn((self.launch_voice)(language), Vec::new(), self.voice_reports.clone()));
            }
            (VoiceAction::Say(job), Some(child)) => child.write((crate::json(&job) + "\n").into_bytes()),
            (VoiceAction::Kill, Some(child)) => child.kill(),
            (_, None) => {}
        }
    }

    /// Ends the children, and finishes the dump.
    pub async fn close(mut self) {
        drop((self.voice, self.engine_reports));
        if let Some(mut child) = self.engine {
            for end in [Child::close_input, Child::kill] {
                end(&mut child);
                let _ = timeout(EXIT_PATIENCE, async { while self.engine_events.recv().await.is_some() {} }).await;
            }
        }
        if let Some(dumps) = self.dumps {
            dumps.finish();
        }
    }
}

/// Such as `20261225T204727Z-3f9a01c2`. It names the dump, so it sorts by time and suits every file system.
fn new_session_id() -> String {
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(['-', ':'], "");
    format!("{time}-{:08x}", fastrand::u32(..))
}
