//! When to ask the model, when to fall back on a whole-utterance translation, and when to start a new context.

use booth_protocol::child::Line;
use booth_protocol::{BLOCK_LEN, Condition, Direction, Joint, Latency, Notice, PauseDetector, Samples, Why, rms};
use serde_json::Value;

use super::chat::{Answer, Chat};
use crate::Error;
use crate::engine::{Engine, Event, Step, Text};

/// The first turn of a context, and any turn when the engine is behind.
const LONG_TURN: usize = 2 * BLOCK_LEN;
/// After this much silence the model has said all that it will, and more silence is not sent.
const PAUSE: Samples = Samples::from_ms(2_400);
/// The model takes 30 s at once, and one more turn may come before this is looked at.
const LONGEST_PENDING: Samples = Samples::from_ms(28_000);
/// Every request carries the whole history, at 34 kB a turn. From the first number it ends with the next sentence or
/// pause, and at the second in any case.
const LONG_HISTORY: usize = 40;
const LONGEST_HISTORY: usize = 80;

/// What answers a chat request.
pub(super) trait Model {
    /// `None` if it keeps failing. With `insist`, it is tried until the server is back.
    fn complete(&mut self, request: &Value, insist: bool) -> Result<Option<Answer>, Error>;
}

pub(super) struct Turns<M> {
    model: M,
    chat: Chat,
    pauses: PauseDetector,
    /// How long the audio has been silent.
    silence: Samples,
    /// Audio that waits for a whole turn, and whether any of it is audible.
    unsent: (Vec<i16>, bool),
    /// From the first audible turn since the last translation.
    pending: Vec<i16>,
    /// How much audio there has been, and where `pending` began in it.
    heard: Samples,
    pending_from: Samples,
    /// The source text already shown for that audio.
    pending_src: String,
    joints: (Joint, Joint),
    /// How many sentences have had no translation.
    untranslated: usize,
}

impl<M: Model> Turns<M> {
    pub fn new(model: M, direction: Direction) -> Result<Self, Error> {
        let (pauses, unsent, pending, heard, pending_from, pending_src, joints) = Default::default();
        Ok(Self {
            model,
            chat: Chat::new(direction)?,
            pauses,
            silence: PAUSE,
            unsent,
            pending,
            heard,
            pending_from,
            pending_src,
            joints,
            untranslated: 0,
        })
    }

    fn turn_len(&self) -> usize {
        if self.chat.turns() == 0 { LONG_TURN } else { BLOCK_LEN }
    }

    fn turn(&mut self, step: &mut Step) -> Result<(), Error> {
        let (mut pcm, audible) = std::mem::take(&mut self.unsent);
        if self.pending.is_empty() {
            self.pending_from = self.heard - Samples::of(&pcm);
        }
        pcm.resize(pcm.len().next_multiple_of(BLOCK_LEN).max(self.turn_len()), 0);
        let is_first = self.chat.turns() == 0;
        let answer = match self.model.complete(&self.chat.turn(&pcm), is_first)? {
            Some(answer) => answer,
            None => self.first_turn(&pcm)?,
        };
        if audible || !self.pending.is_empty() {
            self.pending.extend(pcm);
        }
        // What ran into the cap is likely a loop. If there is speech to fall back on, it is not shown.
        let shown = if answer.derailed && !self.pending.is_empty() { Text::default() } else { answer.text };
        self.chat.record(&shown);
        self.commit(&shown, answer.tokens, step);

        let at_break = self.silence >= PAUSE || shown.tgt.trim_end().ends_with(['.', '!', '?', '。', '！', '？']);
        let history_ends = self.chat.turns() >= if at_break { LONG_HISTORY } else { LONGEST_HISTORY };
        let stuck =
            Samples::of(&self.pending) >= LONGEST_PENDING || (self.silence >= PAUSE && !self.pending.is_empty());
        if answer.derailed || history_ends || stuck { self.end_context(step) } else { Ok(()) }
    }

    /// Starts a new context with the smallest request there is, so if this fails it is the server that is out.
    fn first_turn(&mut self, pcm: &[i16]) -> Result<Answer, Error> {
        self.chat.clear();
        self.break_joints(true);
        let pcm = [pcm, &vec![0; LONG_TURN.saturating_sub(pcm.len())]].concat();
        Ok(self.model.complete(&self.chat.turn(&pcm), true)?.unwrap_or_default())
    }

    /// A request that fails again right after the server has answered another will never work.
    fn translate_pending(&mut self, step: &mut Step) -> Result<Answer, Error> {
        let request = self.chat.whole(&self.pending);
        let mut answer = self.model.complete(&request, false)?;
        if answer.is_none() {
            self.first_turn(&[])?;
            answer = self.model.complete(&request, false)?;
        }
        let seconds = Samples::of(&self.pending).ms() / 1000;
        self.untranslated += usize::from(answer.is_none());
        let cause = Why::NoTranslation
            .worded(format!("The server could not translate the last {seconds} s of speech. See its log"));
        let notice = Notice::from(Condition::Untranslated { cause, sentences: self.untranslated });
        step.events.push(Event::Line(Line::Notice(notice.active(answer.is_none()))));
        if answer.is_none() && self.pending_src.is_empty() {
            let end = (self.heard - self.silence).max(self.pending_from);
            step.events.push(Event::Line(Line::Gap { start_ms: self.pending_from.ms(), end_ms: end.ms() }));
        }
        Ok(answer.unwrap_or_default())
    }

    /// Translates whatever speech is pending as a whole, and forgets the conversation.
    fn end_context(&mut self, step: &mut Step) -> Result<(), Error> {
        // Asked for all of what was said in mere noise, the model invents it.
        if !self.pending.is_empty() && (!self.pending_src.is_empty() || may_hold_voice(&self.pending)) {
            let Answer { text: Text { src, tgt }, tokens, .. } = self.translate_pending(step)?;
            let shown = self.pending_src.trim();
            // Shown text cannot change, so a source that does not go on from it is left out.
            let src = src.trim_start().strip_prefix(shown).unwrap_or_default().to_owned();
            self.break_joints(shown.is_empty());
            self.commit(&Text { src, tgt }, tokens, step);
        }
        (self.pending, self.pending_src) = Default::default();
        self.chat.clear();
        self.break_joints(true);
        Ok(())
    }

    /// A new context does not know that its first word needs a space before it.
    fn break_joints(&mut self, source_too: bool) {
        for joint in [Some(&mut self.joints.1), source_too.then_some(&mut self.joints.0)].into_iter().flatten() {
            joint.restart();
        }
    }

    fn commit(&mut self, text: &Text, tokens: usize, step: &mut Step) {
        step.tokens = step.tokens.saturating_add(tokens);
        step.events
            .push(Event::Commit(Text { src: self.joints.0.pass(&text.src), tgt: self.joints.1.pass(&text.tgt) }));
        if text.tgt.is_empty() {
            self.pending_src.push_str(&text.src);
        } else {
            (self.pending, self.pending_src) = Default::default();
        }
    }
}

/// Whether 200 ms of `pcm` are loud, or stand 10 dB above its background as a quiet speaker's words do.
fn may_hold_voice(pcm: &[i16]) -> bool {
    const FRAME: usize = 320;
    const LOUD_RMS: f64 = 2_000.0;
    let mut levels: Vec<f64> = pcm.chunks(FRAME).map(rms).filter(|&level| level > 0.0).collect();
    levels.sort_by(f64::total_cmp);
    let background = levels.get(levels.len() / 20).copied().unwrap_or(0.0);
    levels.iter().filter(|&&level| level > LOUD_RMS.min(3.0 * background)).count() >= 10
}

impl<M: Model> Engine for Turns<M> {
    const DETECTS_SPEECH: bool = false;
    const CUTS_SENTENCES: bool = false;

    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        let mut step = Step::default();
        for block in pcm.chunks(BLOCK_LEN) {
            self.heard += Samples::of(block);
            let audible = !self.pauses.is_silent(rms(block));
            if audible || self.silence < PAUSE || !self.unsent.0.is_empty() {
                self.unsent.0.extend(block);
                self.unsent.1 |= audible;
            }
            self.silence = if audible { Samples::ZERO } else { self.silence + Samples::of(block) };
            if self.unsent.0.len() >= LONG_TURN {
                self.turn(&mut step)?;
            }
        }
        if self.unsent.0.len() >= if flush { 1 } else { self.turn_len() } {
            self.turn(&mut step)?;
        }
        // A model that has just translated a part may be waiting for the pause to give the rest.
        if flush && self.silence == Samples::ZERO && self.pending.is_empty() && self.chat.turns() > 0 {
            self.silence = PAUSE;
            self.turn(&mut step)?;
        }
        if flush && !self.pending.is_empty() {
            self.end_context(&mut step)?;
        }
        Ok(step)
    }

    fn reset(&mut self, settings: Option<(Direction, Latency)>) -> Result<(), Error> {
        match settings {
            Some((direction, _)) => self.chat = Chat::new(direction)?,
            None => self.chat.clear(),
        }
        (self.pauses, self.joints, self.pending_src) = Default::default();
        self.silence = PAUSE;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
