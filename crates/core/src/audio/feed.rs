//! The queues between the client and the engine: what waits, and what the child holds.

use std::collections::VecDeque;

use booth_protocol::glossary::Glossary;
use booth_protocol::{BLOCK, Latency, Ledger, Samples};

use super::block::{Assembler, Block, Span};
use super::engine_clock::EngineClock;
use super::gaps::Gaps;
use super::ledger::Totals;
use super::replay::Replay;
use super::word_break::{FRAME_LEN, WordBreaks};
use crate::Settings;

/// The most that the child is given before it answers.
const HELD_BLOCKS: usize = 3;
/// A raw child cannot be told to flush. This much silence makes it finish its sentence.
const SILENT_TAIL_BLOCKS: u8 = 3;

/// Less audio than this is not worth a preview of its own.
const SHORTEST_PREVIEW: Samples = Samples::from_ms(60);

/// A point in the audio at which the engine must finish everything before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Barrier {
    Stop,
    Change(Settings),
    Reset,
    Restart,
}

/// A setting that takes effect between two blocks, and ends no sentence.
#[derive(Debug)]
pub(crate) enum Adjustment {
    Glossary(Glossary),
    Latency(Latency),
}

#[derive(Debug)]
enum Item {
    Block(Block),
    Barrier(Barrier),
    Adjustment(Adjustment),
}

impl Item {
    fn block(&self) -> Option<&Block> {
        match self {
            Self::Block(block) => Some(block),
            _ => None,
        }
    }

    fn barrier(&self) -> Option<Barrier> {
        match self {
            Self::Barrier(barrier) => Some(*barrier),
            _ => None,
        }
    }
}

/// A block for the child's stdin.
pub(crate) struct Outgoing {
    pub pcm: Vec<i16>,
    /// The audio at its start that is the session's, and reaches an engine for the first time.
    pub new: Span,
}

/// The audio that one turn answered.
#[derive(Debug, Default)]
pub(crate) struct Acknowledged {
    pub length: Samples,
    /// For a turn that answers no audio, that of the turn before.
    pub span: Span,
    /// Some of it is not a replay.
    pub fresh: bool,
    /// The RMS of each block that it completed.
    pub levels: Vec<f64>,
    /// It ends in a silent block.
    pub pause: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Feed {
    pub totals: Totals,
    pub gaps: Gaps,
    client_bytes: u64,
    assembler: Assembler,
    breaks: WordBreaks,
    /// New settings that wait for the word to end, and where in the audio they were asked for.
    deferred: Option<(Settings, Samples)>,
    waiting: VecDeque<Item>,
    held: VecDeque<Block>,
    /// How far into the first held block the child has answered.
    answered_part: Samples,
    replay: Replay,
    last_span: Span,
    last_sent_silent: bool,
    tail_owed: u8,
    /// How many samples of the open block the child has had as previews.
    previewed: usize,
    clock: EngineClock,
}

impl Feed {
    /// Opens the account of a new session. The last one has been settled.
    pub fn begin(&mut self, rejected_bytes: u64) {
        self.clock.forget();
        let clock = std::mem::take(&mut self.clock);
        *self = Self { clock, totals: Totals { rejected_bytes, ..Totals::default() }, ..Self::default() };
    }

    /// Takes a frame from the client, and returns the samples in it.
    pub fn accept(&mut self, bytes: &[u8]) -> Vec<i16> {
        let pcm = self.assembler.decode(bytes);
        self.client_bytes += bytes.len() as u64;
        self.accept_samples(&pcm);
        pcm
    }

    pub fn accept_samples(&mut self, mut pcm: &[i16]) {
        while !pcm.is_empty() {
            let next;
            (next, pcm) = pcm.split_at(if self.deferred.is_some() { FRAME_LEN.min(pcm.len()) } else { pcm.len() });
            self.totals.accepted += Samples::of(next);
            self.breaks.push(next);
            self.waiting.extend(self.assembler.push(next).into_iter().map(Item::Block));
            self.change_if_between_words();
        }
        self.note_skipped();
    }

    fn note_skipped(&mut self) {
        self.assembler.skipped.drain(..).for_each(|span| self.gaps.add(span, true));
    }

    /// Audio that was lost before it came here still takes its time, and counts as dropped.
    pub fn lose(&mut self, length: Samples) {
        self.totals.accepted += length;
        self.totals.dropped += length;
        self.assembler.skip(length);
        self.note_skipped();
    }

    /// Every byte taken from the client, which is where it goes on from after a resume.
    pub fn client_bytes(&self) -> u64 {
        self.client_bytes
    }

    pub fn pending(&self) -> Samples {
        self.waiting_blocks().chain(&self.held).map(Block::pending).sum::<Samples>() + self.assembler.pending()
    }

    pub fn ledger(&self) -> Ledger {
        self.totals.ledger(self.pending())
    }

    /// What the child has been given and has not answered, padding included.
    pub fn held(&self) -> Samples {
        self.held.iter().map(|_| BLOCK).sum::<Samples>() - self.answered_part
    }

    pub fn has_waiting_audio(&self) -> bool {
        self.waiting_blocks().next().is_some()
    }

    fn waiting_blocks(&self) -> impl Iterator<Item = &Block> {
        self.waiting.iter().filter_map(Item::block)
    }

    /// Puts `barrier` after all the audio so far.
    pub fn push_barrier(&mut self, barrier: Barrier) {
        self.change_now();
        self.waiting.extend(self.assembler.close().map(Item::Block));
        self.note_skipped();
        self.waiting.push_back(Item::Barrier(barrier));
    }

    /// Puts a change after the audio so far, or if that ends inside a word, at the next break between two.
    pub fn push_change(&mut self, settings: Settings) {
        self.change_now();
        self.deferred = Some((settings, self.totals.accepted));
        self.change_if_between_words();
    }

    fn change_if_between_words(&mut self) {
        if self.deferred.is_some_and(|(_, asked_at)| self.breaks.is_here(self.totals.accepted - asked_at)) {
            self.change_now();
        }
    }

    /// A change that waits for a break waits no longer.
    pub fn change_now(&mut self) {
        if let Some((settings, _)) = self.deferred.take() {
            self.push_barrier(Barrier::Change(settings));
        }
    }

    /// Puts `barrier` before all the audio that waits.
    pub fn push_urgent(&mut self, barrier: Barrier) {
        if !self.barriers().any(|queued| queued == barrier) {
            self.waiting.push_front(Item::Barrier(barrier));
        }
    }

    /// Puts `adjustment` after the whole blocks so far.
    pub fn push_adjustment(&mut self, adjustment: Adjustment) {
        match (&mut self.deferred, adjustment) {
            (Some((settings, _)), Adjustment::Latency(latency)) => settings.latency = latency,
            (_, adjustment) => self.waiting.push_back(Item::Adjustment(adjustment)),
        }
    }

    /// The adjustment that nothing waits in front of.
    pub fn next_adjustment(&mut self) -> Option<Adjustment> {
        match self.waiting.pop_front_if(|item| matches!(item, Item::Adjustment(_)))? {
            Item::Adjustment(adjustment) => Some(adjustment),
            _ => None,
        }
    }

    /// How many barriers and adjustments wait.
    pub fn queued_changes(&self) -> usize {
        self.waiting.len() - self.waiting_blocks().count()
    }

    fn barriers(&self) -> impl Iterator<Item = Barrier> {
        self.waiting.iter().filter_map(Item::barrier)
    }

    /// The barrier that nothing waits in front of.
    pub fn due_barrier(&self) -> Option<Barrier> {
        self.waiting.front()?.barrier()
    }

    /// The engine has finished everything before the due barrier, so none of that will be replayed.
    pub fn pass_barrier(&mut self) -> Option<Barrier> {
        self.acknowledge(self.held());
        self.settle(self.last_span.end);
        self.tail_owed = 0;
        self.waiting.pop_front_if(|item| item.barrier().is_some())?.barrier()
    }

    /// The next block, if one waits and the child has room.
    pub fn next_block(&mut self) -> Option<Outgoing> {
        let has_room = self.held.len() < HELD_BLOCKS;
        let Item::Block(block) = self.waiting.pop_front_if(|item| has_room && item.block().is_some())? else {
            return None;
        };
        self.tail_owed = SILENT_TAIL_BLOCKS;
        Some(self.hand_over(block))
    }

    /// What is new of the open block, if that block is sure to be the child's next.
    pub fn next_preview(&mut self) -> Option<Vec<i16>> {
        let new = self.assembler.open().get(self.previewed..)?;
        if !self.waiting.is_empty() || self.held.len() == HELD_BLOCKS || Samples::of(new) < SHORTEST_PREVIEW {
            return None;
        }
        self.previewed += new.len();
        Some(new.to_vec())
    }

    /// The next block of the silence that ends a raw child's session.
    pub fn next_tail_block(&mut self) -> Option<Outgoing> {
        if self.tail_owed == 0 || self.held.len() == HELD_BLOCKS {
            return None;
        }
        self.tail_owed -= 1;
        Some(self.hand_over(Block::silence(self.totals.accepted)))
    }

    fn hand_over(&mut self, mut block: Block) -> Outgoing {
        let mut outgoing = Outgoing { pcm: block.pcm.clone(), new: Span::default() };
        if !std::mem::replace(&mut block.sent, true) {
            outgoing.new = block.span;
            self.totals.padded += block.padding();
        }
        (self.last_sent_silent, self.previewed) = (block.silent, 0);
        self.clock.push(block.span);
        self.held.push_back(block);
        outgoing
    }

    /// The child has answered `length` more. It cannot answer what it was not given.
    pub fn acknowledge(&mut self, length: Samples) -> Acknowledged {
        let mut answer = Acknowledged { span: self.last_span, ..Acknowledged::default() };
        while answer.length < length
            && let Some(block) = self.held.front_mut()
        {
            let step = (length - answer.length).min(BLOCK - self.answered_part);
            if answer.length == Samples::ZERO {
                answer.span.start = block.span.start + self.answered_part.min(block.real());
            }
            answer.length += step;
            self.answered_part += step;
            let reached = self.answered_part.min(block.real());
            answer.span.end = block.span.start + reached;
            answer.fresh |= reached > block.counted;
            self.totals.processed += reached - block.counted;
            block.counted = block.counted.max(reached);
            if self.answered_part == BLOCK {
                answer.levels.push(block.rms);
                answer.pause = block.silent;
                self.answered_part = Samples::ZERO;
                self.held.pop_front().into_iter().for_each(|block| self.replay.push(block));
            }
        }
        self.last_span = answer.span;
        answer
    }

    /// Every sentence before `at` is finished and translated, so its audio needs no replay.
    pub fn settle(&mut self, at: Samples) {
        self.replay.settle(at);
    }

    pub fn settled(&self) -> Samples {
        self.replay.settled()
    }

    /// The session's time for a stretch of the child's.
    pub fn session_span(&self, start: Samples, end: Samples) -> Option<Span> {
        self.clock.map(start, end)
    }

    /// The child is gone. Its successor gets what was not settled, and needs no reset or restart.
    pub fn rewind(&mut self) {
        self.waiting.retain(|item| !matches!(item.barrier(), Some(Barrier::Reset | Barrier::Restart)));
        if let Some(span) = self.replay.take_forgotten() {
            self.gaps.add(span, true);
        }
        for block in self.replay.take(self.held.drain(..)).into_iter().rev() {
            self.waiting.push_front(Item::Block(block));
        }
        (self.answered_part, self.tail_owed, self.previewed, self.clock) = Default::default();
    }

    /// Drops waiting blocks until at most `limit` is pending, and says whether it had to.
    pub fn drop_over(&mut self, limit: Samples) -> bool {
        let before = self.totals.dropped;
        while self.pending() > limit
            && let Some(index) = self.most_expendable()
            && let Some(Item::Block(block)) = self.waiting.remove(index)
        {
            self.give_up(&block);
        }
        self.totals.dropped > before
    }

    /// A silent block that follows another, as the engine needs one to see the pause; otherwise the oldest.
    fn most_expendable(&self) -> Option<usize> {
        let mut after_silence = self.last_sent_silent;
        let mut oldest = None;
        for (index, block) in self.waiting.iter().enumerate().filter_map(|(i, item)| Some((i, item.block()?))) {
            if block.pending() > Samples::ZERO {
                if block.silent && after_silence {
                    return Some(index);
                }
                oldest.get_or_insert(index);
            }
            after_silence = block.silent;
        }
        oldest
    }

    /// Leaves no barrier but a stop.
    pub fn cancel_changes(&mut self) {
        self.waiting.retain(|item| item.barrier().is_none_or(|barrier| barrier == Barrier::Stop));
    }

    /// With no engine to wait for, every whole block is lost. The rest stays.
    pub fn drop_waiting(&mut self) {
        for item in std::mem::take(&mut self.waiting) {
            match item {
                Item::Block(block) => self.give_up(&block),
                other => self.waiting.push_back(other),
            }
        }
    }

    fn give_up(&mut self, block: &Block) {
        self.totals.dropped += block.pending();
        let start = self.settled().clamp(block.span.start, block.span.end);
        self.gaps.add(Span { start, ..block.span }, !block.silent);
    }
}
