//! Runs the decoder for several texts at once. It is bound by reading its weights, so a second text is nearly free.

use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, Tensor, TensorRef};

use crate::config::{Config, HEAD};
use crate::{Encoding, Error, Token};

/// Added to the score of a token that must not be seen.
const HIDDEN: f32 = -1e9;

/// More tokens for one text.
#[derive(Debug)]
pub(crate) struct Feed {
    /// Tells the texts apart.
    pub text: usize,
    /// Where the first token goes. What the text held from there on is forgotten.
    pub position: usize,
    pub tokens: Vec<Token>,
    /// How many of the tokens, from the first, need no logits.
    pub unscored: usize,
}

/// What the decoder expects after one token.
pub(crate) struct Prediction {
    /// Empty if not asked for.
    pub logits: Vec<f32>,
    /// How much the alignment heads attend to each frame.
    pub attention: Vec<f32>,
}

pub(crate) struct Decoder<'a> {
    session: &'a mut Session,
    config: &'a Config,
    encoding: &'a Encoding,
    /// The keys and values of every token so far, whichever text it belongs to.
    past: Vec<DynValue>,
    /// The text and position of each of those tokens, unless it is forgotten.
    slots: Vec<Option<(usize, usize)>>,
}

impl<'a> Decoder<'a> {
    pub fn new(session: &'a mut Session, config: &'a Config, encoding: &'a Encoding) -> Result<Self, Error> {
        let empty = |_| Ok(Tensor::from_array(([1, config.heads(), 0, HEAD], Vec::<f32>::new()))?.into_dyn());
        let past = (0..2 * config.shape.decoder_layers).map(empty).collect::<Result<_, Error>>()?;
        Ok(Self { session, config, encoding, past, slots: Vec::new() })
    }

    /// For each feed, a prediction for each token.
    pub fn run(&mut self, feeds: &[Feed]) -> Result<Vec<Vec<Prediction>>, Error> {
        let (mut tokens, mut places, mut scored) = (Vec::new(), Vec::new(), Vec::new());
        for feed in feeds {
            for slot in &mut self.slots {
                slot.take_if(|&mut (text, position)| text == feed.text && position >= feed.position);
            }
            scored.extend((feed.unscored..feed.tokens.len()).map(|i| (tokens.len() + i) as i64));
            tokens.extend(feed.tokens.iter().map(|&token| i64::from(token)));
            places.extend((0..feed.tokens.len()).map(|i| (feed.text, feed.position + i)));
        }
        self.slots.extend(places.iter().copied().map(Some));
        let mask = places.iter().flat_map(|&(text, position)| {
            let sees = move |slot: &Option<_>| slot.is_some_and(|(other, at)| other == text && at <= position);
            self.slots.iter().map(move |slot| if sees(slot) { 0.0 } else { HIDDEN })
        });
        let positions: Vec<i64> = places.iter().map(|&(_, position)| position as i64).collect();

        let (rows, heads, frames) = (tokens.len(), self.config.heads(), self.encoding.frames);
        let mut inputs: Vec<SessionInputValue> = vec![
            Tensor::from_array(([1, rows], tokens))?.into(),
            Tensor::from_array(([1, rows], positions))?.into(),
            Tensor::from_array(([1, 1, rows, self.slots.len()], mask.collect::<Vec<f32>>()))?.into(),
            Tensor::from_array(([scored.len()], scored))?.into(),
        ];
        for (past, cross) in self.past.chunks(2).zip(self.encoding.cross.chunks(2)) {
            inputs.extend(past.iter().map(SessionInputValue::from));
            inputs.push(TensorRef::from_array_view(([1, heads, frames, HEAD], &cross[0][..]))?.into());
            inputs.push(TensorRef::from_array_view(([1, heads, HEAD, frames], &cross[1][..]))?.into());
        }
        let mut outputs: Vec<DynValue> = self.session.run(&inputs[..])?.into_iter().map(|(_, value)| value).collect();
        drop(inputs);
        self.past = outputs.split_off(2);

        let mut logits = outputs[0].try_extract_tensor::<f32>()?.1.chunks(self.config.shape.vocab_size);
        let mut attention = outputs[1].try_extract_tensor::<f32>()?.1.chunks(frames);
        let mut predict = |scored: bool| Prediction {
            logits: scored.then(|| logits.next()).flatten().unwrap_or_default().to_vec(),
            attention: attention.next().unwrap_or_default().to_vec(),
        };
        Ok(feeds.iter().map(|feed| (0..feed.tokens.len()).map(|i| predict(i >= feed.unscored)).collect()).collect())
    }
}
