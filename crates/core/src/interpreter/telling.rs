//! Who is told what: the speaker, the listeners, the voice and the history.

use booth_protocol::wire::Event;
use booth_protocol::{Direction, Record};

use super::{Action, ClientId, Delivery, Interpreter};
use crate::session::Session;

impl Interpreter {
    /// For what the session gives: its text, and its start and end.
    pub(super) fn publish(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.overhear(&event);
            let Some(session) = &mut self.session else { return };
            session.remember(&event);
            let recipients = session.client().into_iter().chain(self.audience.everyone()).collect();
            self.actions.extend(self.record(&event).map(Action::Record));
            self.send_to(recipients, event, None);
        }
    }

    pub(super) fn tell_speaker(&mut self, events: impl IntoIterator<Item = Event>) {
        if let Some(client) = self.session.as_ref().and_then(Session::client) {
            events.into_iter().for_each(|event| self.send(client, event));
        }
    }

    pub(super) fn started(&self, direction: Direction) -> Option<Event> {
        Some(Event::Started {
            session: self.session.as_ref()?.id.clone(),
            direction,
            engine: self.config.engine.name.clone(),
            received_bytes: self.feed.client_bytes(),
        })
    }

    fn record(&self, event: &Event) -> Option<Record> {
        let running = self.session.as_ref().filter(|_| self.config.history.is_some())?;
        let session = || running.id.clone();
        match event {
            Event::Started { direction, engine, .. } => {
                Some(Record::Began { session: session(), direction: *direction, engine: engine.clone() })
            }
            Event::Segment(segment) => Some(Record::Sentence {
                session: session(),
                direction: self.engine_settings.direction,
                segment: segment.clone(),
                dump_ms: (running.dump.map(segment.start_ms).zip(running.dump.map(segment.end_ms)))
                    .filter(|_| running.dump_fault.is_none()),
                ledger: self.ledger(),
            }),
            &Event::Gap(gap) => Some(Record::Gap {
                session: session(),
                direction: self.engine_settings.direction,
                gap,
                ledger: self.ledger(),
            }),
            Event::Stopped { ledger, .. } => Some(Record::Ended { session: session(), ledger: *ledger }),
            _ => None,
        }
    }

    pub(super) fn send(&mut self, client: ClientId, event: Event) {
        self.send_to(vec![client], event, None);
    }

    pub(super) fn send_to(&mut self, clients: Vec<ClientId>, event: Event, wav: Option<Vec<u8>>) {
        if !clients.is_empty() {
            self.deliver(Delivery::Send(clients, event, wav));
        }
    }

    pub(super) fn deliver(&mut self, delivery: Delivery) {
        self.actions.push_back(Action::Deliver(delivery));
    }
}
