//! The two sessions of a call as one talk, for the history and for listeners.

use std::collections::VecDeque;

use booth_protocol::wire::{Counts, Event, Refusal, Request, Side, State};
use booth_protocol::{Condition, Direction, Ledger, Notice, Record, VoiceTrouble};

use crate::actions::Outbox;
use crate::audience::Audience;
use crate::notices::Raised;
use crate::text::Numbers;
use crate::{Action, ClientId, Place};

/// Segments and gaps kept for listeners who come late, or come back.
const KEPT: usize = 200;
/// A side that keeps this much of the other's text waiting loses the floor in mid-sentence.
const MOST_WAITING: usize = 256;

/// Takes the events of both sides, and gives one stream of them, on one clock.
///
/// A listener's protocol has one open sentence at a time. So while one side's is open, the other's text waits. The
/// history gets each sentence as soon as it is finished.
pub struct Minutes {
    id: String,
    direction: Direction,
    /// Known once a side has started.
    engine: Option<String>,
    sides: [Account; 2],
    audience: Audience,
    /// Whose sentence is open.
    floor: Option<Side>,
    waiting: VecDeque<(Side, Event)>,
    recent: VecDeque<Event>,
    told: Numbers,
    stored: Numbers,
    outbox: Outbox,
}

#[derive(Default)]
struct Account {
    /// When its session began, on the call's clock.
    since_ms: u64,
    ledger: Ledger,
    notices: Raised,
}

impl Minutes {
    /// `direction` goes both ways, from the user's own language.
    pub fn new(id: String, direction: Direction) -> Self {
        let (engine, sides, audience, floor, waiting, recent, told, stored, outbox) = Default::default();
        Self { id, direction, engine, sides, audience, floor, waiting, recent, told, stored, outbox }
    }

    /// The next record or delivery.
    pub fn poll_action(&mut self) -> Option<Action> {
        self.outbox.pop()
    }

    /// Takes an event of one side.
    pub fn handle(&mut self, side: Side, mut event: Event) {
        let others_ms = self.sides.iter().map(|side| side.since_ms + side.ledger.received_ms).max().unwrap_or(0);
        let account = &mut self.sides[side as usize];
        shift(&mut event, account.since_ms);
        match event {
            Event::Started { engine, .. } => {
                account.since_ms = others_ms;
                self.begin(engine);
            }
            Event::Notice(notice) => {
                account.notices.set(notice);
                self.explain();
            }
            Event::Turn(_) | Event::Partial { .. } | Event::Segment(_) | Event::Gap(_) => {
                if let Event::Segment(segment) = &mut event {
                    segment.side = Some(side);
                }
                self.store(event.clone());
                self.waiting.pop_back_if(|last| {
                    last.0 == side && matches!(last.1, Event::Partial { .. }) && matches!(event, Event::Partial { .. })
                });
                self.waiting.push_back((side, event));
                self.tell_text();
            }
            _ => {}
        }
    }

    /// Takes a side's account as it now stands.
    pub fn note_ledger(&mut self, side: Side, ledger: Ledger) {
        self.sides[side as usize].ledger = ledger;
    }

    /// Both sessions are over.
    pub fn end(&mut self) {
        while !self.waiting.is_empty() {
            self.floor = None;
            self.tell_text();
        }
        if self.engine.is_some() {
            let ledger = self.ledger();
            self.outbox.push(Action::Record(Record::Ended { session: self.id.clone(), ledger }));
            self.tell([Event::Stopped { ledger, counts: Counts::default() }]);
        }
    }

    /// A listener has connected.
    pub fn handle_listener(&mut self, client: ClientId) {
        let state = if self.engine.is_some() { State::Running } else { State::Loading };
        let status = Event::BriefStatus { state, direction: self.direction, last: None, missed: false };
        let events = [status].into_iter().chain(self.started()).chain(self.recent.iter().cloned());
        for event in events.chain(self.audience.add(client, Place::Away)) {
            self.outbox.send(client, event);
        }
    }

    /// A listener has sent a control. The voices are for the call alone.
    pub fn handle_request(&mut self, client: ClientId, request: &Request) {
        let answer = match request {
            Request::Tts { .. } => return,
            Request::Ping { .. } => Event::Pong { ledger: self.ledger(), counts: Counts::default() },
            _ => Event::Error(Refusal::ReadOnly),
        };
        self.outbox.send(client, answer);
    }

    /// A listener has gone.
    pub fn handle_disconnect(&mut self, client: ClientId) {
        self.audience.remove(client);
    }

    fn begin(&mut self, engine: String) {
        if self.engine.is_none() {
            self.engine = Some(engine.clone());
            self.outbox.push(Action::Record(Record::Began {
                session: self.id.clone(),
                direction: self.direction,
                engine,
            }));
            self.tell(self.started());
            self.explain();
        }
    }

    fn started(&self) -> Option<Event> {
        let (session, direction, engine) = (self.id.clone(), self.direction, self.engine.clone()?);
        Some(Event::Started { session, direction, engine, received_bytes: 0 })
    }

    /// A session has one, so it is that of the side that has lost more, or else has run longer.
    fn ledger(&self) -> Ledger {
        let ledgers = self.sides.iter().map(|side| side.ledger);
        ledgers.max_by_key(|ledger| (ledger.dropped_ms, ledger.received_ms)).unwrap_or_default()
    }

    fn store(&mut self, mut event: Event) {
        number(&mut event, &mut self.stored);
        let (session, direction, ledger) = (self.id.clone(), self.direction, self.ledger());
        self.outbox.push(Action::Record(match event {
            Event::Segment(segment) => Record::Sentence { session, direction, segment, dump_ms: None, ledger },
            Event::Gap(gap) => Record::Gap { session, direction, gap, ledger },
            _ => return,
        }));
    }

    fn tell_text(&mut self) {
        self.floor.take_if(|_| self.waiting.len() > MOST_WAITING);
        while let Some(next) = self.waiting.iter().position(|&(side, _)| self.floor.is_none_or(|floor| floor == side))
            && let Some((side, mut event)) = self.waiting.remove(next)
        {
            number(&mut event, &mut self.told);
            match event {
                Event::Turn(_) => self.floor = Some(side),
                Event::Segment(_) => self.floor = None,
                _ => {}
            }
            if matches!(event, Event::Segment(_) | Event::Gap(_)) {
                self.recent.drain(..self.recent.len().saturating_sub(KEPT - 1));
                self.recent.push_back(event.clone());
            }
            self.tell([event]);
        }
    }

    fn explain(&mut self) {
        let no_voice = Notice::from(Condition::VoiceDown { trouble: VoiceTrouble::Off, cause: None });
        let holding = Vec::from_iter(self.sides.iter().flat_map(|side| side.notices.iter()).chain([no_voice]));
        let explanations = self.audience.explain(holding.iter());
        self.tell(explanations);
    }

    fn tell(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.outbox.send_to(self.audience.everyone(), event, None));
    }
}

fn shift(event: &mut Event, by_ms: u64) {
    let (start_ms, end_ms, words) = match event {
        Event::Turn(turn) => (&mut turn.start_ms, &mut turn.end_ms, &mut [][..]),
        Event::Segment(segment) => (&mut segment.start_ms, &mut segment.end_ms, &mut segment.words[..]),
        Event::Gap(gap) => (&mut gap.start_ms, &mut gap.end_ms, &mut [][..]),
        _ => return,
    };
    let of_words = words.iter_mut().flat_map(|word| [&mut word.start_ms, &mut word.end_ms]);
    [start_ms, end_ms].into_iter().chain(of_words).for_each(|ms| *ms += by_ms);
}

fn number(event: &mut Event, next: &mut Numbers) {
    let (own, next) = match event {
        Event::Turn(turn) => (&mut turn.i, &mut next.turn),
        Event::Segment(segment) => (&mut segment.id, &mut next.segment),
        Event::Gap(gap) => (&mut gap.id, &mut next.gap),
        _ => return,
    };
    (*own, *next) = (*next, *next + 1);
}

#[cfg(test)]
mod tests {
    use booth_protocol::wire::{Segment, Turn};

    use super::*;
    use crate::Delivery;

    #[test]
    fn two_who_speak_at_once_are_told_one_after_the_other_and_stored_on_one_clock() {
        let mut minutes = Minutes::new("call".into(), "zh+en".parse().unwrap());
        minutes.handle_listener(ClientId(1));
        let started = Event::Started {
            session: "own".into(),
            direction: Direction::ZH_EN,
            engine: "any".into(),
            received_bytes: 0,
        };
        let turn = |src: &str| Event::Turn(Turn { src: src.into(), ..Turn::default() });
        let segment = |src: &str, start_ms| Event::Segment(Segment { src: src.into(), start_ms, ..Segment::default() });
        minutes.handle(Side::You, started.clone());
        minutes.note_ledger(Side::You, Ledger { received_ms: 2_000, ..Ledger::default() });
        let (you, them) = (Side::You, Side::Them);
        let talk = [
            (them, started),
            (you, turn("a")),
            (them, turn("x")),
            (them, segment("x", 1_500)),
            (you, turn("b")),
            (you, segment("ab", 3_000)),
        ];
        talk.into_iter().for_each(|(side, event)| minutes.handle(side, event));

        let (mut told, mut stored) = (Vec::new(), Vec::new());
        while let Some(action) = minutes.poll_action() {
            match action {
                Action::Deliver(Delivery::Send(_, Event::Turn(turn), _)) => told.push((turn.i, turn.src)),
                Action::Deliver(Delivery::Send(_, Event::Segment(segment), _)) => {
                    told.push((segment.id, format!("[{}]", segment.src)))
                }
                Action::Record(Record::Sentence { segment, .. }) => {
                    stored.push((segment.id, segment.side, segment.start_ms))
                }
                _ => {}
            }
        }
        assert_eq!(told, [(0, "a"), (1, "b"), (0, "[ab]"), (2, "x"), (1, "[x]")].map(|(n, text)| (n, text.to_owned())));
        assert_eq!(stored, [(0, Some(them), 3_500), (1, Some(you), 3_000)]);
    }
}
