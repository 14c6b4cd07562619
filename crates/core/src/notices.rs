//! The conditions that a session is in. Clients hear of each change, once.

use std::collections::BTreeMap;

use booth_protocol::wire::{Event, Notice};

/// An engine names its own conditions, so their number needs a bound.
const MOST_ACTIVE: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Notices {
    active: BTreeMap<String, String>,
}

impl Notices {
    /// Moves to `holding`, as codes and messages, and returns an event for each difference.
    pub fn update(&mut self, holding: impl Iterator<Item = (String, String)>) -> Vec<Event> {
        let before = std::mem::replace(&mut self.active, holding.collect());
        let ended = before.iter().filter(|(code, _)| !self.active.contains_key(*code));
        let begun = self.active.iter().filter(|&(code, message)| before.get(code) != Some(message));
        ended.map(|notice| event(notice, false)).chain(begun.map(|notice| event(notice, true))).collect()
    }

    /// For a client that has missed the changes.
    pub fn repeat(&self) -> impl Iterator<Item = Event> {
        self.active.iter().map(|notice| event(notice, true))
    }
}

fn event((code, message): (&String, &String), active: bool) -> Event {
    Event::Notice(Notice { code: code.clone(), message: message.clone(), active })
}

/// Conditions that the engine has raised.
#[derive(Debug, Default)]
pub(crate) struct Raised(pub BTreeMap<String, String>);

impl Raised {
    pub fn set(&mut self, code: String, message: String, active: bool) {
        if !active {
            self.0.remove(&code);
        } else if self.0.len() < MOST_ACTIVE {
            self.0.insert(code, message);
        }
    }
}
