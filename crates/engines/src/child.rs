//! The child's side of the engine protocol, for any [`Engine`].

use std::io::{Read, Write};
use std::mem;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use booth_protocol::child::{Control, Line, Turn};
use booth_protocol::{BLOCK, Samples, pcm_from_bytes};

use crate::Error;
use crate::engine::{Engine, Event, Step, Text};
use crate::input::{BLOCK_BYTES, Message, spawn_reader};

/// The most blocks that one step takes when catching up.
const MAX_STEP_BLOCKS: usize = 4;
/// The server sends the blocks that it has held back once a turn makes room. They take a moment to come.
const REFILL: Duration = Duration::from_millis(30);
/// How often an engine that works between steps is asked for its text.
const COLLECT_INTERVAL: Duration = Duration::from_millis(20);

/// How a child reads its input.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mode {
    pub framed: bool,
    pub catch_up: bool,
}

/// Loads an engine and runs it until `input` ends. A fault is also reported on `output`.
pub(crate) fn run<E: Engine>(
    load: impl FnOnce() -> Result<E, Error>,
    mode: Mode,
    input: impl Read + Send + 'static,
    mut output: impl Write,
) -> Result<(), Error> {
    let result = load().and_then(|engine| {
        let (pending, partial, previewed, heard, turns, slow, settled_ms) = Default::default();
        Child { engine, mode, output: &mut output, pending, previewed, heard, turns, partial, slow, settled_ms }
            .serve(input)
    });
    if let Err(error) = &result {
        // The output itself may be the fault, and the caller reports the error too.
        let _ = write_line(&mut output, &Line::Error(error.cause().into()));
    }
    result
}

pub(crate) fn write_line(output: &mut impl Write, line: &Line) -> Result<(), Error> {
    serde_json::to_writer(&mut *output, line).map_err(std::io::Error::from)?;
    output.write_all(b"\n")?;
    Ok(output.flush()?)
}

struct Child<E, W> {
    engine: E,
    mode: Mode,
    output: W,
    /// PCM that the engine has not had yet.
    pending: Vec<u8>,
    /// How many samples the engine has had ahead of their block.
    previewed: usize,
    heard: Samples,
    turns: u64,
    /// The last partial sent.
    partial: Text,
    /// Whether the last step took longer than a block lasts.
    slow: bool,
    /// The last settled time sent.
    settled_ms: u64,
}

impl<E: Engine, W: Write> Child<E, W> {
    fn serve(mut self, input: impl Read + Send + 'static) -> Result<(), Error> {
        let [previews, segments] = [self.engine.streams(), E::CUTS_SENTENCES].map(|can| can && self.mode.framed);
        self.write(Line::Ready { n_ctx: None, previews, segments })?;
        let messages = spawn_reader(input, self.mode.framed);
        let mut waiting = None;
        while let Some(message) = if waiting.is_some() { waiting.take() } else { self.receive(&messages)? } {
            match message {
                Message::Pcm(bytes) => {
                    self.pending.extend(bytes);
                    if self.mode.catch_up && self.pending.len() < MAX_STEP_BLOCKS * BLOCK_BYTES {
                        waiting = messages.recv_timeout(if self.slow { REFILL } else { Duration::ZERO }).ok();
                    }
                    if waiting.is_none() {
                        self.step_whole_blocks()?;
                    }
                }
                Message::Preview(bytes) => self.preview(&pcm_from_bytes(&bytes))?,
                Message::Control(control) => self.obey(control)?,
                Message::Broken(cause) => {
                    self.step(self.pending.len(), true)?;
                    return Err(Error::Input(cause.to_string()));
                }
            }
        }
        self.step(self.pending.len(), true)?;
        self.write(Line::Done { turns: self.turns })
    }

    /// Waits for the next message. Text that the engine finishes meanwhile goes out in a turn of no length.
    fn receive(&mut self, messages: &Receiver<Message>) -> Result<Option<Message>, Error> {
        while self.mode.framed && self.engine.is_working() {
            match messages.recv_timeout(COLLECT_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => {
                    let events = self.engine.collect()?.events;
                    self.report_framed(Turn::default(), events)?;
                }
                received => return Ok(received.ok()),
            }
        }
        Ok(messages.recv().ok())
    }

    /// The least that the next turn acknowledges, short of a flush.
    fn turn_blocks(&self) -> usize {
        if !self.mode.framed && self.turns == 0 { 2 } else { 1 }
    }

    fn obey(&mut self, control: Control) -> Result<(), Error> {
        match control {
            Control::Glossary { .. } | Control::Latency { .. } => self.step_whole_blocks()?,
            _ => self.step(self.pending.len(), true)?,
        }
        match control {
            Control::Flush => {}
            Control::Glossary { terms } => self.engine.set_glossary(&terms)?,
            Control::Latency { latency } => self.engine.set_latency(latency),
            Control::Reset => self.engine.reset(None)?,
            Control::Direction { direction, latency } => self.engine.reset(Some((direction, latency)))?,
        }
        self.write(Line::Ack)
    }

    fn step_whole_blocks(&mut self) -> Result<(), Error> {
        let blocks = self.pending.len() / BLOCK_BYTES;
        if blocks >= self.turn_blocks() { self.step(blocks * BLOCK_BYTES, false) } else { Ok(()) }
    }

    /// Audio is acknowledged by its block, so text that comes of a preview goes in a turn of no length.
    fn preview(&mut self, pcm: &[i16]) -> Result<(), Error> {
        self.step_whole_blocks()?;
        if !self.engine.streams() {
            return Ok(());
        }
        self.previewed += pcm.len();
        let Step { events, tokens, .. } = self.engine.step(pcm, false)?;
        self.report_framed(Turn { n_gen: tokens as u64, ..Turn::default() }, events)
    }

    fn step(&mut self, bytes: usize, flush: bool) -> Result<(), Error> {
        let began = Instant::now();
        let pcm = pcm_from_bytes(&self.pending[..bytes]);
        self.pending.drain(..2 * pcm.len());
        let previewed = self.previewed.min(pcm.len());
        self.previewed -= previewed;
        let Step { events, speech, tokens } = self.engine.step(&pcm[previewed..], flush)?;
        self.slow = began.elapsed() > Duration::from_millis(BLOCK.ms());
        let before = self.heard;
        self.heard += Samples::of(&pcm);
        let turn = Turn {
            ms: self.heard.ms() - before.ms(),
            n_gen: tokens as u64,
            gen_ms: (began.elapsed().as_secs_f64() * 1e4).round() / 10.0,
            speech: E::DETECTS_SPEECH.then_some(speech),
            ..Turn::default()
        };
        if self.mode.framed { self.report_framed(turn, events) } else { self.report_raw(turn, events) }
    }

    /// The first turn acknowledges the audio. Text that follows a segment goes in a turn of its own.
    fn report_framed(&mut self, mut turn: Turn, events: Vec<Event>) -> Result<(), Error> {
        let (mut partial, mut settled_ms) = (Text::default(), self.settled_ms);
        for event in events {
            match event {
                Event::Commit(text) => append(&mut turn, &text),
                Event::Partial(text) => partial = text,
                // The server knows the time of whole blocks only, so what was settled in a preview waits for its block.
                Event::Line(Line::Settled { ms }) => settled_ms = settled_ms.max(ms.min(self.heard.ms())),
                Event::Line(line) => {
                    if matches!(line, Line::Segment(_) | Line::Gap { .. } | Line::Language { .. }) {
                        let rest = Turn { speech: turn.speech, ..Turn::default() };
                        self.write_turn(mem::replace(&mut turn, rest))?;
                    }
                    self.write(line)?;
                }
            }
        }
        self.write_turn(turn)?;
        if mem::replace(&mut self.settled_ms, settled_ms) != settled_ms {
            self.write(Line::Settled { ms: settled_ms })?;
        }
        if partial != self.partial {
            self.partial = partial.clone();
            self.write(Line::Partial { src: partial.src, tgt: partial.tgt })?;
        }
        Ok(())
    }

    /// Raw turns have fixed lengths, so a step over several blocks is several turns, with its text on the last.
    fn report_raw(&mut self, mut turn: Turn, events: Vec<Event>) -> Result<(), Error> {
        for event in events {
            match event {
                Event::Commit(text) => append(&mut turn, &text),
                Event::Line(notice @ Line::Notice(_)) => self.write(notice)?,
                Event::Line(_) | Event::Partial(_) => {}
            }
        }
        loop {
            let ms = self.turn_blocks() as u64 * BLOCK.ms();
            if turn.ms <= ms {
                return self.write_turn(turn);
            }
            turn.ms -= ms;
            self.write_turn(Turn { ms, speech: turn.speech, ..Turn::default() })?;
        }
    }

    /// Writes a turn, unless it has nothing to say.
    fn write_turn(&mut self, turn: Turn) -> Result<(), Error> {
        if turn.ms == 0 && turn.src.is_empty() && turn.tgt.is_empty() {
            return Ok(());
        }
        self.turns += 1;
        self.write(Line::Turn(Turn { i: self.turns - 1, ..turn }))
    }

    fn write(&mut self, line: Line) -> Result<(), Error> {
        write_line(&mut self.output, &line)
    }
}

fn append(turn: &mut Turn, text: &Text) {
    turn.src += &text.src;
    turn.tgt += &text.tgt;
}

#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;
