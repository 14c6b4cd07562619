//! Runs the encoder over the part of the audio that has changed.

use std::ops::Range;

use ort::session::{Session, SessionInputValue};
use ort::value::{Tensor, TensorRef};

use crate::config::{Config, HEAD};
use crate::{Error, Features};

/// What the encoder has made of one stretch of audio. The default is empty.
#[derive(Default, Clone)]
pub struct Encoding {
    pub(crate) frames: usize,
    /// Each encoder layer's keys and values, for later runs to attend to.
    own: Vec<Vec<f32>>,
    /// Each decoder layer's cross keys and values.
    pub(crate) cross: Vec<Vec<f32>>,
}

impl Encoding {
    pub(crate) fn update(
        &mut self,
        session: &mut Session,
        config: &Config,
        features: &Features,
        stale: Range<usize>,
    ) -> Result<(), Error> {
        let (width, frames) = (config.shape.d_model, features.frames());
        let start = stale.start.min(self.frames).min(frames - 1);
        let end = if frames == self.frames { stale.end.clamp(start + 1, frames) } else { frames };
        let after = if end < frames { end..frames } else { 0..0 };
        self.own.resize(2 * config.shape.encoder_layers, Vec::new());
        self.cross.resize(2 * config.shape.decoder_layers, Vec::new());

        // The convolutions reach one frame to each side.
        let read = start.saturating_sub(1)..frames.min(end + 1);
        let indices =
            |from: usize| Tensor::from_array(([end - start], (from as i64..).take(end - start).collect::<Vec<_>>()));
        let mut inputs: Vec<SessionInputValue> = vec![
            Tensor::from_array(([1, config.shape.num_mel_bins, 2 * read.len()], features.slice(read.clone())))?.into(),
            indices(start - read.start)?.into(),
            indices(start)?.into(),
        ];
        for own in &self.own {
            for kept in [0..start, after.clone()] {
                let rows = &own[kept.start * width..kept.end * width];
                inputs.push(TensorRef::from_array_view(([1, kept.len(), width], rows))?.into());
            }
        }
        let outputs = session.run(&inputs[..])?;
        drop(inputs);

        let own = self.own.iter_mut().map(|tensor| (tensor, width));
        let cross = self.cross.iter_mut().zip([1, HEAD].into_iter().cycle());
        for ((tensor, frame_len), new) in own.chain(cross).zip(outputs.values()) {
            let new = new.try_extract_tensor::<f32>()?.1;
            let mut spliced = Vec::with_capacity(frames * width);
            for (run, new) in new.chunks((end - start) * frame_len).enumerate() {
                let old = &tensor[run * self.frames * frame_len..];
                spliced.extend_from_slice(&old[..start * frame_len]);
                spliced.extend_from_slice(new);
                spliced.extend_from_slice(&old[after.start * frame_len..after.end * frame_len]);
            }
            *tensor = spliced;
        }
        self.frames = frames;
        Ok(())
    }
}
