//! Listeners, who follow whatever session runs. Nothing that they send reaches it, but their wish for the voice.

use std::collections::BTreeMap;

use booth_protocol::Time;
use booth_protocol::wire::{Event, Notice, Refusal, Request, State};

use super::{ClientId, Interpreter};
use crate::notices::Notices;

/// One who joins late gets this many sentences.
const RECENT_SENTENCES: usize = 20;

/// The conditions that explain a listener's silence. The speaker's own messages may name files, so these stand in.
const EXPLANATIONS: &[(&[&str], &str)] = &[
    (&["input_silent", "capture_stalled", "capture_failed"], "No sound is coming from the speaker."),
    (&["speaker_away"], "The speaker's connection is lost. booth is waiting for it."),
    (&["engine_down", "engine_mute"], "The interpreter has a fault, and the speaker has been told."),
    (&["falling_behind"], "The interpreter cannot keep up, so some speech is being skipped."),
    (&["wrong_language"], "The speech is not in the language that the speaker has chosen."),
    (&["no_translator", "translator_down", "untranslated"], "There is no translation just now."),
    (&["voice_down", "voice_behind"], "The voice is missing some of it. The captions go on."),
];
const WITHHELD: &str = "booth is interpreting this computer's sound, and would hear a voice that this page played. \
                        Listen on another device.";

/// Where a listener is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// On this computer, so what they play is part of its sound.
    Here,
    /// On another.
    Away,
}

#[derive(Debug, Default)]
pub(super) struct Audience {
    listeners: BTreeMap<ClientId, Listener>,
    notices: Notices,
    announced: Option<State>,
}

#[derive(Debug)]
struct Listener {
    place: Place,
    wants_voice: bool,
    /// They want the voice, and have been told that they cannot have it.
    withheld: bool,
}

impl Audience {
    pub fn len(&self) -> usize {
        self.listeners.len()
    }

    pub fn has(&self, client: ClientId) -> bool {
        self.listeners.contains_key(&client)
    }

    pub fn remove(&mut self, client: ClientId) {
        self.listeners.remove(&client);
    }

    pub fn everyone(&self) -> impl Iterator<Item = ClientId> {
        self.listeners.keys().copied()
    }

    /// Those who are to be sent speech.
    pub fn hearers(&self) -> impl Iterator<Item = ClientId> {
        let hearers = self.listeners.iter().filter(|(_, listener)| listener.wants_voice && !listener.withheld);
        hearers.map(|(client, _)| *client)
    }

    pub fn wants_voice(&self) -> bool {
        self.hearers().next().is_some()
    }
}

impl Interpreter {
    /// A client has connected that may only listen.
    pub fn handle_listener(&mut self, now: Time, client: ClientId, place: Place) {
        self.audience.listeners.insert(client, Listener { place, wants_voice: false, withheld: false });
        let mut events = vec![self.brief_status()];
        if let Some(session) = &self.session {
            events.extend(self.started(self.engine_settings.direction));
            events.extend(session.last_sentences(RECENT_SENTENCES).cloned());
            events.extend(self.audience.notices.repeat());
        }
        events.into_iter().for_each(|event| self.send(client, event));
        self.handle_timeout(now);
    }

    pub(super) fn try_listener_request(&mut self, client: ClientId, request: &Request) -> Result<(), Refusal> {
        match (request, self.audience.listeners.get_mut(&client)) {
            (Request::Tts { on }, Some(listener)) => listener.wants_voice = *on,
            (Request::Ping { .. }, _) => {
                self.send(client, Event::Pong { ledger: self.ledger(), counts: self.counts() })
            }
            _ => return Err(read_only()),
        }
        Ok(())
    }

    fn brief_status(&self) -> Event {
        let direction = self.session.as_ref().map_or(self.config.defaults, |_| self.engine_settings).direction;
        Event::BriefStatus { state: self.state(), direction }
    }

    /// Keeps the voice from those who would play it into the capture.
    pub(super) fn withhold_voice(&mut self) {
        let capturing = self.captures_system();
        let mut changes = Vec::new();
        for (&client, listener) in &mut self.audience.listeners {
            let active = capturing && listener.wants_voice && listener.place == Place::Here;
            if std::mem::replace(&mut listener.withheld, active) != active {
                changes.push((client, Notice { code: "voice_withheld".into(), message: WITHHELD.into(), active }));
            }
        }
        changes.into_iter().for_each(|(client, notice)| self.send(client, Event::Notice(notice)));
    }

    pub(super) fn announce_to_audience(&mut self) {
        if self.audience.announced.replace(self.state()) != Some(self.state()) {
            self.tell_audience(self.brief_status());
        }
    }

    /// Tells listeners of those among `holding` that concern them.
    pub(super) fn explain_to_audience<'a>(&mut self, holding: impl Iterator<Item = &'a str>) {
        let explained = holding.filter_map(|code| {
            let (_, message) = EXPLANATIONS.iter().find(|(codes, _)| codes.contains(&code))?;
            Some((code.to_owned(), (*message).to_owned()))
        });
        self.audience.notices.update(explained).into_iter().for_each(|event| self.tell_audience(event));
    }

    pub(super) fn tell_audience(&mut self, event: Event) {
        self.send_to(self.audience.everyone().collect(), event, None);
    }
}

pub(super) fn read_only() -> Refusal {
    Refusal::new("read_only", "a listener can send only tts and ping")
}
