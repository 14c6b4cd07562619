//! Plays the world outside the core. It checks the ledger after every step.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use booth_core::{
    Action, ClientId, Config, Delivery, EngineProfile, Interpreter, OtherDirections, Pace, Place, Settings, VoiceId,
};
use booth_protocol::wire::{Event, Gap, Request, Segment, Source, State, Turn};
use booth_protocol::{
    BLOCK_LEN, Direction, Latency, Ledger, Record, Samples, SoundEvent, Time, pcm_from_bytes, pcm_to_bytes,
};

use crate::engine::Engine;
use crate::player::Player;
use crate::voice::Voice;

pub const LIVE: Pace = Pace::Live { max_backlog: Samples::from_ms(4_000) };

pub struct Sim {
    pub core: Interpreter,
    pub engine: Engine,
    pub voice: Voice,
    pub second_voice: Voice,
    pub player: Player,
    pub now: Time,
    /// Who acts in `request` and `send`.
    pub client: ClientId,
    pub events: Vec<(Time, Event)>,
    pub closed: Vec<ClientId>,
    pub dumped: Vec<i16>,
    pub records: Vec<Record>,
    /// What each has been told, which is not among `events`.
    pub listeners: HashMap<ClientId, Vec<Event>>,
}

/// A loud block that the engine calls `name`, or for 0 a silent one.
pub fn block(name: i16) -> Vec<u8> {
    let mut pcm = vec![if name == 0 { 0 } else { 3_000 }; BLOCK_LEN];
    pcm[0] = name;
    pcm_to_bytes(&pcm)
}

/// What the engine says for these blocks.
pub fn translation(names: impl IntoIterator<Item = i16>) -> String {
    names.into_iter().map(|name| format!(" t{name}.")).collect()
}

impl Sim {
    /// The engine is loading.
    pub fn new(framed: bool, pace: Pace) -> Self {
        let directions = ["zh-en", "de-en", "en-en"].map(|text| text.parse().unwrap()).to_vec();
        let other_directions = if framed { OtherDirections::Captioned } else { OtherDirections::Tried };
        let config = Config {
            engine: EngineProfile {
                framed,
                uses_glossary: framed,
                other_directions,
                lighter: Some("--smaller".into()),
                ..EngineProfile::framed("scripted", directions)
            },
            glossary: Default::default(),
            defaults: Settings { direction: Direction::ZH_EN, latency: Latency::Balanced },
            given: Default::default(),
            pace,
            voice: true,
            speaks_all: false,
            captures: Source::System,
            dump: Some("dumps".into()),
            history: Some("history".into()),
        };
        let mut ids = (1..).map(|n: u32| format!("session{n}"));
        let core = Interpreter::new(config, Vec::new(), Box::new(move || ids.next().unwrap()));
        let mut engine = Engine::default();
        (engine.framed, engine.load_ms, engine.turn_ms) = (framed, 1_000, 100);
        let (events, closed, dumped, records, listeners) = Default::default();
        Self {
            core,
            engine,
            voice: Voice::default(),
            second_voice: Voice::default(),
            player: Player::default(),
            now: Time::default(),
            client: ClientId(1),
            events,
            closed,
            dumped,
            records,
            listeners,
        }
    }

    /// A session has started.
    pub fn running(framed: bool, pace: Pace) -> Self {
        let mut sim = Self::new(framed, pace);
        sim.request(r#"{"type":"start"}"#);
        sim.wait(1_000);
        assert_eq!(sim.state(), State::Running);
        sim
    }

    pub fn raw() -> Self {
        Self::running(false, LIVE)
    }

    pub fn framed() -> Self {
        Self::running(true, LIVE)
    }

    pub fn settle(&mut self) {
        loop {
            assert!(self.ledger().balances(), "{:?}", self.ledger());
            while let Some(action) = self.core.poll_action() {
                match action {
                    Action::Deliver(Delivery::Broadcast(event)) => self.events.push((self.now, event)),
                    Action::Deliver(Delivery::Send(clients, event, _)) => {
                        for client in clients {
                            match self.listeners.get_mut(&client) {
                                Some(events) => events.push(event.clone()),
                                None => self.events.push((self.now, event.clone())),
                            }
                        }
                    }
                    Action::Sound(action) => self.player.act(action),
                    Action::Record(record) => self.records.push(record),
                    Action::Deliver(Delivery::Close(client)) => self.closed.push(client),
                    Action::Engine(action) => self.engine.act(self.now, action),
                    Action::Voice(VoiceId(0), action) => self.voice.act(self.now, action),
                    Action::Voice(_, action) => self.second_voice.act(self.now, action),
                    Action::Dump { pcm, .. } => self.dumped.extend(pcm),
                    Action::EndDump | Action::Deliver(Delivery::Aloud(_)) => {}
                }
            }
            if let Some(event) = self.engine.poll(self.now) {
                self.core.handle_engine(self.now, event);
            } else if let Some(event) = self.voice.poll(self.now) {
                self.core.handle_voice(self.now, VoiceId(0), event);
            } else if let Some(event) = self.second_voice.poll(self.now) {
                self.core.handle_voice(self.now, VoiceId(1), event);
            } else if let Some(event) = self.player.poll(self.now) {
                self.core.handle_sound(self.now, event);
            } else {
                return;
            }
        }
    }

    /// Lets time pass, waking the core only when it has asked for it.
    pub fn wait(&mut self, ms: u64) {
        let end = self.now + Duration::from_millis(ms);
        loop {
            self.settle();
            let alarm = self.core.deadline();
            let next = [
                alarm,
                self.engine.deadline(),
                self.voice.deadline(),
                self.second_voice.deadline(),
                self.player.deadline(),
            ]
            .into_iter()
            .flatten()
            .min();
            let Some(next) = next.filter(|&next| next <= end) else { break };
            self.now = self.now.max(next);
            if alarm == Some(next) {
                self.core.handle_timeout(self.now);
            }
        }
        self.now = end;
    }

    pub fn request(&mut self, text: &str) {
        self.request_as(self.client, text);
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.core.handle_audio(self.now, self.client, bytes);
        self.settle();
    }

    /// In real time.
    pub fn speak(&mut self, names: RangeInclusive<i16>) {
        for name in names {
            self.send(&block(name));
            self.wait(800);
        }
    }

    pub fn capture(&mut self, event: SoundEvent) {
        self.core.handle_sound(self.now, event);
        self.settle();
    }

    /// The computer plays these, in real time.
    pub fn play(&mut self, names: impl IntoIterator<Item = i16>) {
        for name in names {
            self.capture(SoundEvent::Audio(pcm_from_bytes(&block(name))));
            self.wait(800);
        }
    }

    pub fn join(&mut self, place: Place) -> ClientId {
        self.rejoin(place, None)
    }

    pub fn rejoin(&mut self, place: Place, after: Option<&str>) -> ClientId {
        let listener = ClientId(1_000_000 + self.listeners.len() as u64);
        self.listeners.insert(listener, Vec::new());
        self.core.handle_listener(self.now, listener, place, after);
        self.settle();
        listener
    }

    pub fn request_as(&mut self, client: ClientId, text: &str) {
        self.core.handle_request(self.now, client, Request::parse(text).unwrap());
        self.settle();
    }

    pub fn pause(&mut self, blocks: usize) {
        (0..blocks).for_each(|_| self.speak(0..=0));
    }

    pub fn disconnect(&mut self) {
        self.core.handle_disconnect(self.now, self.client);
        self.client.0 += 1;
        self.settle();
    }

    /// Stops, and gives the final ledger.
    pub fn stop(&mut self) -> Ledger {
        let before = self.events.len();
        self.request(r#"{"type":"stop"}"#);
        self.wait(200_000);
        let ledger = self.events[before..].iter().find_map(|(_, event)| match event {
            Event::Stopped { ledger, .. } => Some(*ledger),
            _ => None,
        });
        assert_eq!(ledger.unwrap().pending_ms, 0);
        ledger.unwrap()
    }

    pub fn ledger(&self) -> Ledger {
        self.core.ledger()
    }

    pub fn state(&self) -> State {
        self.core.status().state
    }

    pub fn pick<T>(&self, choose: impl Fn(&Event) -> Option<T>) -> Vec<T> {
        self.events.iter().filter_map(|(_, event)| choose(event)).collect()
    }

    pub fn turns(&self) -> Vec<Turn> {
        self.pick(|event| if let Event::Turn(turn) = event { Some(turn.clone()) } else { None })
    }

    pub fn segments(&self) -> Vec<Segment> {
        self.pick(|event| if let Event::Segment(segment) = event { Some(segment.clone()) } else { None })
    }

    pub fn gaps(&self) -> Vec<Gap> {
        self.pick(|event| if let Event::Gap(gap) = event { Some(*gap) } else { None })
    }

    pub fn errors(&self) -> Vec<&'static str> {
        self.pick(|event| if let Event::Error(refusal) = event { Some(refusal.name()) } else { None })
    }

    pub fn src(&self) -> String {
        self.turns().into_iter().map(|turn| turn.src).collect()
    }

    pub fn tgt(&self) -> String {
        self.turns().into_iter().map(|turn| turn.tgt).collect()
    }

    /// Each time that the notice was raised (true) or ended (false), with its message.
    pub fn history(&self, code: &str) -> Vec<(bool, String)> {
        self.pick(|event| match event {
            Event::Notice(notice) if notice.name() == code => Some((notice.active, notice.message.clone())),
            _ => None,
        })
    }

    pub fn ever_noticed(&self, code: &str) -> bool {
        !self.history(code).is_empty()
    }

    /// The message of an active notice.
    pub fn notice(&self, code: &str) -> Option<String> {
        self.history(code).pop().filter(|(active, _)| *active).map(|(_, message)| message)
    }
}
