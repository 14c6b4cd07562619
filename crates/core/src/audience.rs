//! Listeners, who follow whatever session runs. Nothing that they send reaches it, but their wish for the voice.

use std::collections::BTreeMap;

use booth_protocol::wire::Event;
use booth_protocol::{Condition, Notice};

use crate::ClientId;
use crate::notices::Notices;

/// Where a listener is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// On this computer, so what they play is part of its sound.
    Here,
    /// On another.
    Away,
}

#[derive(Debug, Default)]
pub(crate) struct Audience {
    listeners: BTreeMap<ClientId, Listener>,
    notices: Notices,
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

    /// Returns the notices that hold.
    pub fn add(&mut self, client: ClientId, place: Place) -> impl Iterator<Item = Event> {
        self.listeners.insert(client, Listener { place, wants_voice: false, withheld: false });
        self.notices.repeat()
    }

    pub fn remove(&mut self, client: ClientId) {
        self.listeners.remove(&client);
    }

    pub fn set_voice(&mut self, client: ClientId, on: bool) {
        self.listeners.entry(client).and_modify(|listener| listener.wants_voice = on);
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

    /// Keeps the voice from those who would play it into the capture, and returns what to tell each.
    pub fn withhold_voice(&mut self, capturing: bool) -> Vec<(ClientId, Event)> {
        let changes = self.listeners.iter_mut().filter_map(|(&client, listener)| {
            let active = capturing && listener.wants_voice && listener.place == Place::Here;
            let changed = std::mem::replace(&mut listener.withheld, active) != active;
            changed.then(|| (client, Event::Notice(Notice::from(Condition::VoiceWithheld).active(active))))
        });
        changes.collect()
    }

    /// Returns what to tell everyone, now that the speaker's notices are `holding`.
    pub fn explain<'a>(&mut self, holding: impl Iterator<Item = &'a Notice>) -> Vec<Event> {
        self.notices.update(holding.filter_map(Notice::for_listeners))
    }
}
