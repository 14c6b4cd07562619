//! The conditions that a session is in. Clients hear of each change, once.

use std::collections::BTreeMap;

use booth_protocol::wire::Event;
use booth_protocol::{Notice, NoticeCode};

/// An engine names its own conditions, so their number needs a bound.
const MOST_ACTIVE: usize = 32;

/// What some clients have been told.
#[derive(Debug, Default)]
pub(crate) struct Notices {
    active: BTreeMap<String, Notice>,
}

impl Notices {
    /// Moves to `holding`, and returns an event for each difference.
    pub fn update(&mut self, holding: impl IntoIterator<Item = Notice>) -> Vec<Event> {
        let holding = holding.into_iter().map(|notice| (notice.name().to_owned(), notice)).collect();
        let before = std::mem::replace(&mut self.active, holding);
        let ended = before.values().filter(|notice| !self.active.contains_key(notice.name()));
        let begun = self.active.values().filter(|&notice| before.get(notice.name()) != Some(notice));
        ended.map(|notice| notice.clone().active(false)).chain(begun.cloned()).map(Event::Notice).collect()
    }

    /// For a client that has missed the changes.
    pub fn repeat(&self) -> impl Iterator<Item = Event> {
        self.active.values().cloned().map(Event::Notice)
    }
}

/// Conditions that something outside the core has raised.
#[derive(Debug, Default)]
pub(crate) struct Raised(BTreeMap<String, Notice>);

impl Raised {
    pub fn set(&mut self, notice: Notice) {
        if !notice.active {
            self.0.remove(notice.name());
        } else if self.0.len() < MOST_ACTIVE {
            self.0.insert(notice.name().to_owned(), notice);
        }
    }

    pub fn has(&self, code: NoticeCode) -> bool {
        self.0.contains_key(<&str>::from(code))
    }

    pub fn iter(&self) -> impl Iterator<Item = Notice> {
        self.0.values().cloned()
    }
}
