//! Gives the core a real clock, real children, real sound and a real disk.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use booth_core::{Action, ChildEvent, Config, Delivery, EngineAction, Interpreter, Settings, VoiceAction, VoiceId};
use booth_devices::SystemSound;
use booth_history::{Recorder, new_session_id};
use booth_protocol::child::{DIRECTION_VARIABLE, KIND_JSON, KIND_PCM, KIND_PREVIEW, LATENCY_VARIABLE, Line, frame};
use booth_protocol::{Cause, Language, Record, SoundEvent, Time, pcm_to_bytes, voice};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until, timeout};

use crate::child::{Child, Launch};
use crate::dump::{Dumps, Fault};

const EVENT_QUEUE: usize = 16;
/// At the end, a child gets this long to exit by itself, and as long again once killed.
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

/// Everything needed to interpret.
#[derive(Clone)]
pub struct Setup {
    /// For the core.
    pub config: Config,
    /// How to start the engine for some settings.
    pub engine: Rc<dyn Fn(Settings) -> Launch>,
    /// The engine's files that are still to be fetched.
    pub missing: Vec<String>,
    /// How to start a voice for a language.
    pub voice: Rc<dyn Fn(Language) -> Launch>,
    /// For a session whose source is the computer's sound.
    pub sound: booth_devices::Options,
}

/// Runs the core. Pass it what clients do, and after that and each [`Self::wait`], take its deliveries.
pub struct Driver {
    /// The state machine.
    pub core: Interpreter,
    epoch: Instant,
    launch_engine: Rc<dyn Fn(Settings) -> Launch>,
    framed: bool,
    engine: Option<Child>,
    engine_reports: mpsc::Sender<ChildEvent<Line>>,
    engine_events: mpsc::Receiver<ChildEvent<Line>>,
    launch_voice: Rc<dyn Fn(Language) -> Launch>,
    voices: [Voice; 2],
    sound: SystemSound,
    sound_events: mpsc::Receiver<SoundEvent>,
    history: Option<Recorder>,
    history_faults: watch::Receiver<Option<Cause>>,
    dumps: Option<Dumps>,
    dump_faults: mpsc::Receiver<Fault>,
}

struct Voice {
    child: Option<Child>,
    reports: mpsc::Sender<ChildEvent<voice::Line>>,
    events: mpsc::Receiver<ChildEvent<voice::Line>>,
}

impl Driver {
    /// Starts the engine.
    pub fn new(Setup { config, engine, missing, voice, sound }: Setup) -> Self {
        let (engine_reports, engine_events) = mpsc::channel(EVENT_QUEUE);
        let voices = VoiceId::ALL.map(|_| mpsc::channel(EVENT_QUEUE));
        let (dump_reports, dump_faults) = mpsc::channel(EVENT_QUEUE);
        let (sound_reports, sound_events) = mpsc::channel(EVENT_QUEUE);
        let (history_reports, history_faults) = watch::channel(None);
        let report_history = move |fault| drop(history_reports.send(fault));
        Self {
            epoch: Instant::now(),
            launch_engine: engine,
            framed: config.engine.framed,
            engine: None,
            engine_reports,
            engine_events,
            launch_voice: voice,
            voices: voices.map(|(reports, events)| Voice { child: None, reports, events }),
            sound: SystemSound::new(sound, sound_reports),
            sound_events,
            history: config.history.clone().map(|database| Recorder::new(database, report_history)),
            history_faults,
            dumps: config.dump.as_ref().map(|folder| Dumps::new(PathBuf::from(folder), dump_reports)),
            dump_faults,
            core: Interpreter::new(config, missing, Box::new(new_session_id)),
        }
    }

    /// The time on the core's clock.
    pub fn now(&self) -> Time {
        Time(self.epoch.elapsed())
    }

    /// Waits for one piece of news from a child, the sound, the disk or the clock, and passes it to the core. Cancel safe.
    pub async fn wait(&mut self) {
        let deadline = self.core.deadline().map(|deadline| self.epoch + deadline.0);
        let [first, second] = self.voices.each_mut().map(|voice| &mut voice.events);
        tokio::select! {
            Some(event) = self.engine_events.recv() => self.core.handle_engine(self.now(), event),
            Some(event) = first.recv() => self.core.handle_voice(self.now(), VoiceId(0), event),
            Some(event) = second.recv() => self.core.handle_voice(self.now(), VoiceId(1), event),
            Some(event) = self.sound_events.recv() => self.core.handle_sound(self.now(), event),
            Ok(()) = self.history_faults.changed() => {
                let fault = self.history_faults.borrow_and_update().clone();
                self.core.handle_history_fault(self.now(), fault);
            }
            Some((session, fault)) = self.dump_faults.recv() => self.core.handle_dump_fault(self.now(), &session, fault),
            () = sleep_until(deadline.unwrap_or(self.epoch)), if deadline.is_some() => self.core.handle_timeout(self.now()),
        }
    }

    /// Carries out the core's actions, up to the next one that is for clients.
    pub fn poll_delivery(&mut self) -> Option<Delivery> {
        loop {
            match self.core.poll_action()? {
                Action::Deliver(delivery) => return Some(delivery),
                Action::Engine(action) => self.act_on_engine(action),
                Action::Voice(id, action) => self.act_on_voice(id, action),
                Action::Sound(action) => self.sound.act(action),
                Action::Record(record) => self.record(record),
                Action::Dump { session, pcm } => {
                    if let Some(dumps) = &mut self.dumps {
                        dumps.append(&session, pcm);
                    }
                }
                Action::EndDump => self.dumps.iter_mut().for_each(Dumps::end),
            }
        }
    }

    pub(crate) fn record(&self, record: Record) {
        if let Some(history) = &self.history {
            history.record(record);
        }
    }

    fn act_on_engine(&mut self, action: EngineAction) {
        match (action, &mut self.engine) {
            (EngineAction::Spawn(settings), _) => {
                let env = vec![
                    (DIRECTION_VARIABLE, settings.direction.to_string()),
                    (LATENCY_VARIABLE, settings.latency.to_string()),
                ];
                self.engine = Some(Child::spawn((self.launch_engine)(settings), env, self.engine_reports.clone()));
            }
            (EngineAction::Audio(pcm), Some(child)) if self.framed => child.write(frame(KIND_PCM, &pcm_to_bytes(&pcm))),
            (EngineAction::Audio(pcm), Some(child)) => child.write(pcm_to_bytes(&pcm)),
            (EngineAction::Preview(pcm), Some(child)) => child.write(frame(KIND_PREVIEW, &pcm_to_bytes(&pcm))),
            (EngineAction::Control(control), Some(child)) => {
                child.write(frame(KIND_JSON, booth_protocol::json(&control).as_bytes()));
            }
            (EngineAction::CloseInput, Some(child)) => child.close_input(),
            (EngineAction::Kill, Some(child)) => child.kill(),
            (_, None) => {}
        }
    }

    fn act_on_voice(&mut self, VoiceId(id): VoiceId, action: VoiceAction) {
        let voice = &mut self.voices[id];
        match (action, &mut voice.child) {
            (VoiceAction::Spawn(language), _) => {
                voice.child = Some(Child::spawn((self.launch_voice)(language), Vec::new(), voice.reports.clone()));
            }
            (VoiceAction::Say(job), Some(child)) => child.write((booth_protocol::json(&job) + "\n").into_bytes()),
            (VoiceAction::Kill, Some(child)) => child.kill(),
            (_, None) => {}
        }
    }

    /// The program can wait no longer for the session. Only its last deliveries remain.
    pub fn abandon(&mut self) {
        tracing::warn!("the session did not finish: {} ms of audio is left", self.core.ledger().pending_ms);
        self.core.abandon(self.now());
    }

    /// Gives the user their sound back, ends the children, and finishes the history and the dump.
    pub async fn close(mut self) {
        drop((self.voices, self.engine_reports, self.sound_events));
        self.sound.finish();
        if let Some(mut child) = self.engine {
            for end in [Child::close_input, Child::kill] {
                end(&mut child);
                let _ = timeout(EXIT_PATIENCE, async { while self.engine_events.recv().await.is_some() {} }).await;
            }
        }
        if let Some(history) = self.history {
            history.finish();
        }
        if let Some(dumps) = self.dumps {
            dumps.finish();
        }
    }
}
