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
    /// Some of its frames, to decode by themselves. The result cannot be brought up to date.
    pub fn window(&self, frames: Range<usize>) -> Self {
        let (start, end) = (frames.start.min(self.frames.saturating_sub(1)), frames.end.min(self.frames));
        let end = end.max(start + 1).min(self.frames);
        let cross = self.cross.iter().zip([HEAD, 1].into_iter().cycle()).map(|(tensor, frame_len)| {
            let runs = tensor.chunks(self.frames * frame_len);
            runs.flat_map(|run| &run[start * frame_len..end * frame_len]).copied().collect()
        });
        Self { frames: end - start, own: Vec::new(), cross: cross.collect() }
    }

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
        let cross = self.cross.iter_mut().zip([HEAD, 1].into_iter().cycle());
        for ((tensor, frame_len), new) in own.chain(cross).zip(outputs.values()) {
            splice(tensor, width / frame_len, frames * frame_len, start * frame_len, new.try_extract_tensor()?.1);
        }
        self.frames = frames;
        Ok(())
    }
}

/// Makes each of the `runs` in `tensor` `length` long, and writes a run of `new` into it from `at` on.
fn splice(tensor: &mut Vec<f32>, runs: usize, length: usize, at: usize, new: &[f32]) {
    let old_length = tensor.len() / runs;
    if length > old_length {
        tensor.reserve_exact(runs * (length - old_length));
        tensor.resize(runs * length, 0.0);
        (1..runs).rev().for_each(|run| tensor.copy_within(run * old_length..(run + 1) * old_length, run * length));
    } else if length < old_length {
        (1..runs).for_each(|run| tensor.copy_within(run * old_length..run * old_length + length, run * length));
        tensor.truncate(runs * length);
    }
    for (run, new) in tensor.chunks_mut(length).zip(new.chunks(new.len() / runs)) {
        run[at..at + new.len()].copy_from_slice(new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_splice_keeps_the_rest_of_each_run_as_the_runs_grow_and_shrink() {
        let mut tensor = Vec::new();
        splice(&mut tensor, 2, 3, 0, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        splice(&mut tensor, 2, 3, 1, &[7.0, 8.0]);
        assert_eq!(tensor, [1.0, 7.0, 3.0, 4.0, 8.0, 6.0]);
        splice(&mut tensor, 2, 4, 3, &[9.0, 10.0]);
        assert_eq!(tensor, [1.0, 7.0, 3.0, 9.0, 4.0, 8.0, 6.0, 10.0]);
        splice(&mut tensor, 2, 2, 1, &[11.0, 12.0]);
        assert_eq!(tensor, [1.0, 11.0, 4.0, 12.0]);
    }
}
