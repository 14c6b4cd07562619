//! What is known of the engine's present child alone.

use booth_protocol::Latency;
use booth_protocol::child::Control;
use booth_protocol::glossary::Glossary;

use crate::EngineProfile;

const DEFAULT_CONTEXT: u64 = 16_384;
/// A raw child is replaced at the first pause past this share of its context, and past the next in any case.
const CONTEXT_NEARLY_FULL: f64 = 0.9;
const CONTEXT_FULL: f64 = 0.98;

#[derive(Debug, Default)]
pub(super) struct Child {
    context_size: u64,
    pub wants_previews: bool,
    pub cuts_sentences: bool,
    /// It has yet to be given the engine's glossary.
    pub lacks_glossary: bool,
    /// The latency that it was last given.
    pub latency: Latency,
    /// It has not acknowledged the last adjustment. That answer comes before that of any barrier.
    pub owes_ack: bool,
    /// How often it says that it translates.
    pub cadence: Option<booth_protocol::Cadence>,
}

/// What a child needs before its next block.
pub(super) enum Lack {
    Nothing,
    Give(Control),
    /// It lacks something, but has not answered the last control.
    Wait,
}

impl Child {
    pub fn handle_ready(&mut self, context_size: Option<u64>, wants_previews: bool, cuts_sentences: bool) {
        let context_size = context_size.filter(|&size| size > 0).unwrap_or(DEFAULT_CONTEXT);
        *self = Self { context_size, wants_previews, cuts_sentences, latency: self.latency, ..Self::default() };
    }

    pub fn must_roll_over(&self, position: u64, at_pause: bool) -> bool {
        let fullness = position as f64 / self.context_size as f64;
        fullness > CONTEXT_FULL || (fullness > CONTEXT_NEARLY_FULL && at_pause)
    }

    /// Settings go one at a time, so that a client cannot flood a busy child with them.
    pub fn adjust(&mut self, profile: &EngineProfile, glossary: &Glossary, latency: Latency) -> Lack {
        let lacks_glossary = self.lacks_glossary && profile.uses_glossary;
        let lacks_latency = self.latency != latency && profile.framed;
        if !lacks_glossary && !lacks_latency {
            Lack::Nothing
        } else if std::mem::replace(&mut self.owes_ack, true) {
            Lack::Wait
        } else if lacks_glossary {
            self.lacks_glossary = false;
            Lack::Give(Control::Glossary { terms: glossary.clone() })
        } else {
            self.latency = latency;
            Lack::Give(Control::Latency { latency })
        }
    }
}
