//! A scripted child. It names each block by its first sample: 7 gives " s7" and " t7.".

use std::collections::VecDeque;
use std::time::Duration;

use booth_core::{ChildEvent, EngineAction, Settings};
use booth_protocol::Time;
use booth_protocol::child::{Control, Line, Segment, Turn};

enum Input {
    Block(i16),
    Control,
    End,
}

#[derive(Default)]
pub struct Engine {
    pub framed: bool,
    pub previews: bool,
    pub load_ms: u64,
    pub turn_ms: u64,
    pub mute: bool,
    pub hung: bool,
    /// Exits as soon as it is started.
    pub broken: bool,
    /// Exits when it meets this block.
    pub poison: Option<i16>,
    /// Holds its translations back.
    pub source_only: bool,
    pub speech: Option<bool>,
    pub pos_per_turn: u64,
    /// Texts to give in place of the names.
    pub script: VecDeque<(&'static str, &'static str)>,

    pub spawns: Vec<Settings>,
    pub controls: Vec<Control>,
    /// What the present child has been given.
    pub heard: Vec<i16>,
    /// How many samples it has had of the block after those.
    pub previewed: usize,
    /// For each glossary, how many blocks came before it.
    pub glossaries_at: Vec<usize>,

    alive: bool,
    loaded: bool,
    turns: u64,
    input: VecDeque<Input>,
    done_at: Option<Time>,
    outbox: VecDeque<ChildEvent<Line>>,
}

impl Engine {
    pub fn act(&mut self, now: Time, action: EngineAction) {
        match action {
            EngineAction::Spawn(settings) => {
                assert!(!self.alive && self.outbox.is_empty(), "two children at once");
                self.spawns.push(settings);
                (self.alive, self.loaded, self.turns) = (true, false, 0);
                self.heard.clear();
                self.previewed = 0;
                self.done_at = Some(now + Duration::from_millis(self.load_ms));
                self.outbox.push_back(ChildEvent::Spawned);
                if self.broken {
                    self.crash();
                }
            }
            EngineAction::Kill => self.crash(),
            _ if !self.alive => {}
            EngineAction::Audio(pcm) => {
                assert_eq!(pcm.len(), booth_protocol::BLOCK_LEN);
                self.heard.push(pcm[0]);
                self.previewed = 0;
                self.input.push_back(Input::Block(pcm[0]));
                assert!(self.blocks_ahead() <= 3, "more than three blocks in the child");
            }
            EngineAction::Preview(pcm) => {
                self.previewed += pcm.len();
                assert!(self.previews && self.previewed < booth_protocol::BLOCK_LEN);
            }
            EngineAction::Control(control) => {
                self.glossaries_at.extend(matches!(control, Control::Glossary { .. }).then_some(self.heard.len()));
                assert!(self.framed, "a control for a raw child");
                self.controls.push(control);
                self.input.push_back(Input::Control);
            }
            EngineAction::CloseInput => self.input.push_back(Input::End),
        }
    }

    pub fn crash(&mut self) {
        self.exit(false);
    }

    pub fn report(&mut self, event: ChildEvent<Line>) {
        self.outbox.push_back(event);
    }

    /// Ends a sentence, which lies at these times of its own clock.
    pub fn end_sentence(&mut self, start_ms: u64, end_ms: u64) {
        self.say(Line::Segment(Segment { start_ms: Some(start_ms), end_ms: Some(end_ms), ..Segment::default() }));
    }

    pub fn say(&mut self, line: Line) {
        self.outbox.push_back(ChildEvent::Line(line));
    }

    fn exit(&mut self, clean: bool) {
        if std::mem::take(&mut self.alive) {
            self.input.clear();
            self.done_at = None;
            self.outbox.push_back(ChildEvent::Exited { clean, status: "signal 6".into(), stderr: "out of tea".into() });
        }
    }

    fn blocks_ahead(&self) -> usize {
        self.input.iter().take_while(|input| matches!(input, Input::Block(_))).count()
    }

    fn blocks_wanted(&self) -> usize {
        if self.turns == 0 && !self.framed { 2 } else { 1 }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.done_at.filter(|_| !self.hung)
    }

    pub fn poll(&mut self, now: Time) -> Option<ChildEvent<Line>> {
        let has_work = self.blocks_ahead() >= self.blocks_wanted() || self.blocks_ahead() < self.input.len();
        if has_work {
            self.done_at.get_or_insert(now + Duration::from_millis(self.turn_ms));
        }
        if self.outbox.is_empty() && self.deadline().is_some_and(|due| due <= now) {
            self.done_at = None;
            self.work();
        }
        self.outbox.pop_front()
    }

    fn work(&mut self) {
        if !std::mem::replace(&mut self.loaded, true) {
            return self.say(Line::Ready { n_ctx: None, previews: self.previews, segments: self.framed });
        }
        let blocks = self.blocks_ahead().min(self.blocks_wanted());
        let mut names = Vec::new();
        for input in self.input.drain(..blocks.max(1)).collect::<Vec<_>>() {
            match input {
                Input::Block(name) if Some(name) == self.poison => return self.crash(),
                Input::Block(name) => names.extend(Some(name).filter(|&name| name != 0 && !self.mute)),
                Input::Control => return self.say(Line::Ack),
                Input::End => {
                    self.say(Line::Done { turns: self.turns });
                    return self.exit(true);
                }
            }
        }
        let mut src: String = names.iter().map(|name| format!(" s{name}")).collect();
        let mut tgt: String = names.iter().filter(|_| !self.source_only).map(|name| format!(" t{name}.")).collect();
        if let Some(scripted) = self.script.pop_front() {
            (src, tgt) = (scripted.0.into(), scripted.1.into());
        }
        self.turns += 1;
        let (ms, pos) = (800 * blocks as u64, self.turns * self.pos_per_turn);
        self.say(Line::Turn(Turn { ms, src, tgt, pos, speech: self.speech, ..Turn::default() }));
    }
}
