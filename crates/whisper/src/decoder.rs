//! Runs the decoder for several texts at once. It is bound by reading its weights, so a second text is nearly free.

use ort::session::SessionInputValue;
use ort::value::{DynValue, Tensor, TensorRef};

use crate::config::{Config, HEAD};
use crate::sessions::Sessions;
use crate::{Encoding, Error, Piece, Search, Token};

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

/// What the decoder has read of some texts, which a later search of the same growing audio need not read again.
/// The default is empty.
#[derive(Default)]
pub struct Memory {
    /// The keys and values of every token so far, whichever text it belongs to.
    past: Vec<DynValue>,
    /// The text and position of each of those tokens, unless it is forgotten.
    slots: Vec<Option<(usize, usize)>>,
    /// The header and the result of each text.
    pub(crate) texts: Vec<(Vec<Token>, Vec<Piece>)>,
}

impl Memory {
    /// Forgets all but what these searches may keep, and gives each one's first pieces if it keeps anything.
    pub(crate) fn recall(&mut self, searches: &[Search]) -> Result<Vec<Option<Vec<Piece>>>, Error> {
        let texts = std::mem::take(&mut self.texts);
        let recall = |(text, search): (usize, &Search)| {
            let (_, pieces) = texts.get(text).filter(|(header, _)| *header == search.header)?;
            let same = pieces.iter().zip(&search.draft).take_while(|(piece, token)| piece.token == **token);
            Some(Vec::from_iter(same.take(search.settled?).map(|(piece, _)| *piece)))
        };
        let recalled = Vec::from_iter(searches.iter().enumerate().map(recall));
        // The last token is read again, as that predicts the next.
        let is_kept = |(text, position): (usize, usize)| {
            let pieces = recalled.get(text).and_then(Option::as_ref);
            pieces.is_some_and(|pieces| position + 1 < searches[text].header.len() + pieces.len())
        };
        let kept = Vec::from_iter((0..self.slots.len()).filter(|&slot| self.slots[slot].is_some_and(is_kept)));
        for tensor in &mut self.past {
            let (shape, values) = tensor.try_extract_tensor::<f32>()?;
            let heads = values.chunks((self.slots.len() * HEAD).max(1));
            let values = heads
                .flat_map(|head| kept.iter().map(|slot| &head[slot * HEAD..][..HEAD]))
                .collect::<Vec<_>>()
                .concat();
            *tensor = Tensor::from_array(([1, shape[1] as usize, kept.len(), HEAD], values))?.into_dyn();
        }
        self.slots = kept.iter().map(|&slot| self.slots[slot]).collect();
        Ok(recalled)
    }
}

pub(crate) struct Decoder<'a> {
    sessions: &'a mut Sessions,
    config: &'a Config,
    encoding: &'a Encoding,
    past: &'a mut Vec<DynValue>,
    slots: &'a mut Vec<Option<(usize, usize)>>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        sessions: &'a mut Sessions,
        config: &'a Config,
        encoding: &'a Encoding,
        memory: &'a mut Memory,
    ) -> Result<Self, Error> {
        let Memory { past, slots, .. } = memory;
        while past.len() < 2 * config.shape.decoder_layers {
            past.push(Tensor::from_array(([1, config.heads(), 0, HEAD], Vec::<f32>::new()))?.into_dyn());
        }
        Ok(Self { sessions, config, encoding, past, slots })
    }

    /// For each feed, a prediction for each token.
    pub fn run(&mut self, feeds: &[Feed]) -> Result<Vec<Vec<Prediction>>, Error> {
        let (mut tokens, mut places, mut scored) = (Vec::new(), Vec::new(), Vec::new());
        for feed in feeds {
            for slot in self.slots.iter_mut() {
                slot.take_if(|&mut (text, position)| text == feed.text && position >= feed.position);
            }
            scored.extend((feed.unscored..feed.tokens.len()).map(|i| (tokens.len() + i) as i64));
            tokens.extend(feed.tokens.iter().map(|&token| token as usize));
            places.extend((0..feed.tokens.len()).map(|i| (feed.text, feed.position + i)));
        }
        self.slots.extend(places.iter().copied().map(Some));
        let mask = places.iter().flat_map(|&(text, position)| {
            let sees = move |slot: &Option<_>| slot.is_some_and(|(other, at)| other == text && at <= position);
            self.slots.iter().map(move |slot| if sees(slot) { 0.0 } else { HIDDEN })
        });
        let positions: Vec<i64> = places.iter().map(|&(_, position)| position as i64).collect();

        let (rows, heads, frames) = (tokens.len(), self.config.heads(), self.encoding.frames);
        let width = self.config.shape.d_model;
        let embeddings = self.sessions.weights.read_rows("decoder.embed_tokens.weight", width, tokens.into_iter())?;
        let mut inputs: Vec<SessionInputValue> = vec![
            Tensor::from_array(([1, rows, width], embeddings))?.into(),
            Tensor::from_array(([1, rows], positions))?.into(),
            Tensor::from_array(([1, 1, rows, self.slots.len()], mask.collect::<Vec<f32>>()))?.into(),
            Tensor::from_array(([scored.len()], scored))?.into(),
        ];
        for (past, cross) in self.past.chunks(2).zip(self.encoding.cross.chunks(2)) {
            inputs.extend(past.iter().map(SessionInputValue::from));
            inputs.push(TensorRef::from_array_view(([1, heads, frames, HEAD], &cross[0][..]))?.into());
            inputs.push(TensorRef::from_array_view(([1, heads, HEAD, frames], &cross[1][..]))?.into());
        }
        let mut outputs: Vec<DynValue> =
            self.sessions.decoder.run(&inputs[..])?.into_iter().map(|(_, value)| value).collect();
        drop(inputs);
        *self.past = outputs.split_off(2);

        let mut logits = outputs[0].try_extract_tensor::<f32>()?.1.chunks(self.config.shape.vocab_size);
        let mut attention = outputs[1].try_extract_tensor::<f32>()?.1.chunks(frames);
        let mut predict = |scored: bool| Prediction {
            logits: scored.then(|| logits.next()).flatten().unwrap_or_default().to_vec(),
            attention: attention.next().unwrap_or_default().to_vec(),
        };
        Ok(feeds.iter().map(|feed| (0..feed.tokens.len()).map(|i| predict(i >= feed.unscored)).collect()).collect())
    }
}
