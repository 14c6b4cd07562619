//! One connection as a state machine: OpenAI's events on one side, booth's on the other. No I/O.
//!
//! Pass each input to a `handle_*` method, then take [`Adapter::poll`] until it is empty and carry the steps out in order.

use std::collections::VecDeque;
use std::time::Duration;

use booth_protocol::wire::{Event, Gap, GapReason, Request, SkipReason, Start, State, Status};
use booth_protocol::{
    Direction, Notice, NoticeCode, Samples, Time, pcm_from_bytes, pcm_from_floats, pcm_to_bytes, rms,
};
use data_encoding::BASE64;
use serde_json::{Value, json};

use super::audio::{Intake, RATE};
use super::backlog::{Backlog, Item};
use super::settings::Settings;
use super::wire::{self, ClientEvent, Fault, ServerEvent};

/// OpenAI's unit, for `elapsed_ms` and for the deltas of speech.
const FRAME_MS: u64 = 200;
const FRAME_LEN: usize = RATE as usize * FRAME_MS as usize / 1_000;
/// Audio that is further ahead than this, of the clock or of the start, might trip the backlog gate.
const LIVE_LEAD: Duration = Duration::from_millis(1_500);
const LIVE_BLOCKS: usize = 2;
/// While a refused client goes on sending, it is tried again, or told again, this often.
const RETRY: Duration = Duration::from_secs(5);
/// -60 dBFS. A client that sends no more than this is not speaking.
const QUIET_RMS: f64 = 33.0;

#[derive(Debug, PartialEq)]
pub enum Step {
    /// Send this text to the client.
    Tell(String),
    /// Close the socket, in good order.
    Close,
    /// Say that this client may speak, without asking for a session.
    Intend(Direction),
    Request(Request),
    Audio(Vec<u8>),
    /// Tell the session that its source can wait, so that no gate applies.
    Unhurry,
    /// Call [`Adapter::handle_room`] once the session wants more audio.
    AskForRoom,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// There is no session, and audio before `retry_at` does not ask for one.
    Idle {
        retry_at: Time,
    },
    Starting,
    Running(Flow),
    Stopping,
    Closed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Flow {
    /// Audio goes on as it comes.
    Live,
    /// A block at a time, and room for the next has been asked for.
    Waiting,
    /// There is room for one.
    Room,
}

pub struct Adapter {
    status: Status,
    settings: Settings,
    phase: Phase,
    /// The client has sent `session.close`.
    closing: bool,
    intake: Intake,
    backlog: Backlog,
    /// When the audio so far would end, if it were played as it came.
    played_by: Time,
    is_recording: bool,
    elapsed_ms: u64,
    /// The last turn whose speech has been sent.
    spoken: Option<u64>,
    events: u64,
    steps: VecDeque<Step>,
}

impl Adapter {
    pub fn new(settings: Settings, status: Status) -> Self {
        let mut adapter = Self {
            status,
            settings,
            phase: Phase::Idle { retry_at: Time::default() },
            closing: false,
            intake: Intake::default(),
            backlog: Backlog::default(),
            played_by: Time::default(),
            is_recording: false,
            elapsed_ms: 0,
            spoken: None,
            events: 0,
            steps: VecDeque::new(),
        };
        adapter.tell(&ServerEvent::Created { session: adapter.settings.to_json() });
        // Only speech starts a session. That it may well be refused is worth knowing at once.
        if adapter.status.state == State::Running {
            adapter.intend();
        }
        adapter
    }

    pub fn poll(&mut self) -> Option<Step> {
        self.steps.pop_front()
    }

    /// Whether to read from the client now.
    pub fn wants_input(&self) -> bool {
        !self.backlog.is_full()
    }

    /// The client has sent a text frame.
    pub fn handle_text(&mut self, now: Time, text: &str) {
        let (event_id, event) = wire::parse(text);
        if let Err(fault) = event.and_then(|event| self.try_event(now, event)) {
            self.complain(Fault { event_id, ..fault });
        }
        self.advance();
    }

    fn try_event(&mut self, now: Time, event: ClientEvent) -> Result<(), Fault> {
        match event {
            ClientEvent::Close if self.closing => {}
            _ if self.closing => return Err(Fault::invalid("session_closing", "nothing may follow session.close")),
            ClientEvent::Update(session) => self.update(&session)?,
            ClientEvent::Append(bytes) => self.append(now, bytes),
            ClientEvent::Close => {
                self.flush_intake();
                self.closing = true;
            }
        }
        Ok(())
    }

    fn update(&mut self, session: &Value) -> Result<(), Fault> {
        let updated = self.settings.updated(session, &self.status)?;
        let before = std::mem::replace(&mut self.settings, updated);
        self.tell(&ServerEvent::Updated { session: self.settings.to_json() });
        if matches!(self.phase, Phase::Idle { .. }) {
            self.intend();
        } else if self.takes_audio() && before.direction != self.settings.direction {
            self.flush_intake();
            self.backlog.push_change(self.settings.direction);
        }
        Ok(())
    }

    fn append(&mut self, now: Time, bytes: Vec<u8>) {
        if matches!(self.phase, Phase::Idle { retry_at } if now >= retry_at) && self.is_worth_a_session(&bytes) {
            self.start();
        }
        let pcm = self.intake.push(bytes);
        if self.takes_audio() {
            self.backlog.push_audio(&pcm);
            self.played_by = self.played_by.max(now) + Duration::from_millis(Samples::of(&pcm).ms());
            self.is_recording |= self.played_by - now > LIVE_LEAD || self.backlog.len() > LIVE_BLOCKS;
        }
    }

    /// A start would end a session that waits for its speaker, which an open but silent microphone must not do.
    fn is_worth_a_session(&self, audio: &[u8]) -> bool {
        !audio.is_empty() && (self.status.state != State::Running || rms(&pcm_from_bytes(audio)) > QUIET_RMS)
    }

    fn flush_intake(&mut self) {
        let tail = self.intake.flush();
        if self.takes_audio() {
            self.backlog.push_audio(&tail);
        }
    }

    fn takes_audio(&self) -> bool {
        matches!(self.phase, Phase::Starting | Phase::Running(_))
    }

    fn intend(&mut self) {
        self.phase = Phase::Idle { retry_at: Time::default() };
        self.steps.push_back(Step::Intend(self.settings.direction));
    }

    fn start(&mut self) {
        (self.phase, self.spoken) = (Phase::Starting, None);
        let start = Start { direction: Some(self.settings.direction), tts: Some(true), ..Start::default() };
        self.steps.push_back(Step::Request(Request::Start(start)));
    }

    fn stop(&mut self) {
        (self.phase, self.backlog) = (Phase::Stopping, Backlog::default());
        self.steps.push_back(Step::Request(Request::Stop));
    }

    /// The session wants more audio.
    pub fn handle_room(&mut self) {
        if self.phase == Phase::Running(Flow::Waiting) {
            self.phase = Phase::Running(Flow::Room);
        }
        self.advance();
    }

    /// booth has said something.
    pub fn handle_event(&mut self, now: Time, event: &Event) {
        match (event, self.phase) {
            (Event::Status(status), _) => self.handle_status(status),
            (Event::Started { .. }, Phase::Starting) => self.phase = Phase::Running(Flow::Live),
            (Event::Turn(turn), _) => {
                let elapsed_ms = turn.end_ms / FRAME_MS * FRAME_MS;
                self.elapsed_ms = elapsed_ms;
                if self.settings.transcription.is_some() && !turn.src.is_empty() {
                    self.tell(&ServerEvent::Source { delta: turn.src.clone(), elapsed_ms });
                }
                if !turn.tgt.is_empty() {
                    self.tell(&ServerEvent::Translation { delta: turn.tgt.clone(), elapsed_ms });
                }
            }
            (Event::Notice(notice), _) if self.is_loss(notice) => {
                self.complain(Fault::ours(notice.name(), &notice.message));
            }
            // Dropped audio has had its notice.
            (Event::Gap(Gap { start_ms, end_ms, reason: GapReason::Unclear, .. }), _) => {
                self.complain(Fault::ours(
                    "unclear_speech",
                    format!("the speech from {start_ms} to {end_ms} ms gave no text"),
                ));
            }
            // Speech that has been sent cannot be taken back, so it is not lost. A failure has its notice.
            (Event::Skipped { turns, reason, .. }, _)
                if *reason == SkipReason::Late
                    || (*reason == SkipReason::Behind && turns.last().copied() > self.spoken) =>
            {
                let message = "the voice cannot keep up, so it has skipped a phrase. The transcript has all of it";
                self.complain(Fault::ours("voice_behind", message));
            }
            (Event::Error(refusal), phase) => {
                self.complain(Fault::ours(refusal.name(), format!("booth refuses ({}): {refusal}", refusal.name())));
                if phase == Phase::Starting {
                    (self.phase, self.backlog) = (Phase::Idle { retry_at: now + RETRY }, Backlog::default());
                }
            }
            (Event::Stopped { .. }, Phase::Stopping) => self.phase = Phase::Idle { retry_at: now + RETRY },
            (Event::Stopped { .. }, _) => {
                self.complain(Fault::ours("shutting_down", "booth is shutting down: later audio is not interpreted"));
                self.close();
            }
            _ => {}
        }
        self.advance();
    }

    fn handle_status(&mut self, status: &Status) {
        let has_just_failed = status.state == State::Failed && self.status.state != State::Failed;
        self.status = status.clone();
        if has_just_failed && matches!(self.phase, Phase::Running(_) | Phase::Stopping) {
            let cause = status.message.as_deref().unwrap_or_default();
            let unread = self.backlog.audio().ms();
            let message = format!("booth's engine has failed, with {unread} ms of your audio still unread: {cause}");
            self.complain(Fault::ours("engine_failed", message));
            if self.phase != Phase::Stopping {
                self.stop();
            }
        }
    }

    /// Many clients give up at any `error`, so what heals with no loss is left out.
    fn is_loss(&self, notice: &Notice) -> bool {
        // With no voice in the status, whoever started booth has turned it off.
        let is_wanted = notice.code() != Some(NoticeCode::VoiceDown) || self.status.voice.is_some();
        notice.active && notice.code().is_some_and(NoticeCode::is_loss) && is_wanted
    }

    /// The voice has said these turns.
    pub fn handle_speech(&mut self, turns: &[u64], wav: &[u8]) {
        self.spoken = turns.last().copied();
        let samples = booth_media::read_phrase(wav, RATE).unwrap_or_else(|error| {
            self.complain(Fault::ours("voice_down", format!("the voice gave no usable sound: {error}")));
            Vec::new()
        });
        for frame in pcm_from_floats(&samples).chunks(FRAME_LEN) {
            let (delta, elapsed_ms) = (BASE64.encode(&pcm_to_bytes(frame)), self.elapsed_ms);
            self.tell(&ServerEvent::Speech { delta, elapsed_ms, sample_rate: RATE, channels: 1, format: "pcm16" });
        }
    }

    /// Does whatever has become possible.
    fn advance(&mut self) {
        if self.phase == Phase::Running(Flow::Live) && self.is_recording {
            self.steps.push_back(Step::Unhurry);
            self.ask_for_room();
        }
        while let Phase::Running(flow @ (Flow::Live | Flow::Room)) = self.phase
            && let Some(item) = self.backlog.pop()
        {
            self.steps.push_back(match item {
                Item::Audio(pcm) => Step::Audio(pcm_to_bytes(&pcm)),
                Item::Change(direction) => Step::Request(Request::Direction { direction }),
            });
            if flow == Flow::Room {
                self.ask_for_room();
            }
        }
        match self.phase {
            _ if !self.closing || !self.backlog.is_empty() => {}
            Phase::Running(_) => self.stop(),
            Phase::Idle { .. } | Phase::Starting => self.close(),
            Phase::Stopping | Phase::Closed => {}
        }
    }

    fn ask_for_room(&mut self) {
        self.phase = Phase::Running(Flow::Waiting);
        self.steps.push_back(Step::AskForRoom);
    }

    fn close(&mut self) {
        self.tell(&ServerEvent::Closed);
        self.phase = Phase::Closed;
        self.steps.push_back(Step::Close);
    }

    pub fn complain(&mut self, error: Fault) {
        self.tell(&ServerEvent::Error { error });
    }

    fn tell(&mut self, event: &ServerEvent) {
        if self.phase != Phase::Closed {
            let mut event = json!(event);
            event["event_id"] =
                format!("event_{}_{}", self.settings.id.trim_start_matches("sess_"), self.events).into();
            self.events += 1;
            self.steps.push_back(Step::Tell(event.to_string()));
        }
    }
}

#[cfg(test)]
mod tests;
