//! Listeners, who follow whatever session runs. Nothing that they send reaches it, but their wish for the voice.

use std::collections::BTreeMap;
use std::time::Duration;

use booth_protocol::wire::Event;
use booth_protocol::{Condition, Notice, Time};

use crate::ClientId;
use crate::notices::Notices;

/// An overlay on a dead link asks every few seconds.
const STALE_OVERLAY_SHOWN_FOR: Duration = Duration::from_secs(12);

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
    last_talk: Option<Talk>,
    pub stale_overlay_until: Time,
}

/// A session that has ended, for listeners whose network was down at the time.
#[derive(Debug)]
struct Talk {
    id: String,
    /// The id of the one before it, or nothing.
    follows: String,
    events: Vec<Event>,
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

    /// `events` go from its `started` to its `stopped`.
    pub fn keep_talk(&mut self, id: String, events: Vec<Event>) {
        let follows = self.last_talk.take().map(|talk| talk.id).unwrap_or_default();
        self.last_talk = Some(Talk { id, follows, events });
    }

    pub fn last_talk(&self) -> Option<&str> {
        Some(&self.last_talk.as_ref()?.id)
    }

    /// For a listener who has seen the end of the talk `after`: what has ended since, and whether that is not all.
    pub fn talk_after(&self, after: &str) -> (&[Event], bool) {
        let unseen = self.last_talk.as_ref().filter(|talk| talk.id != after);
        unseen.map_or((&[], false), |talk| (&talk.events, talk.follows != after))
    }

    pub fn note_stale_overlay(&mut self, now: Time) {
        self.stale_overlay_until = now + STALE_OVERLAY_SHOWN_FOR;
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
