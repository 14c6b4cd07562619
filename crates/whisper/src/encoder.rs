//! Runs the encoder over the part of the audio that has changed.

use std::ops::Range;

use ort::session::{Session, SessionInputValue};
use ort::value::{Tensor, TensorRef};

use crate::config::{Config, HEAD};
use crate::{Error, Features};

/// What the encoder has made of one stretch of audio. The default is empty.
#[derive(Default)]
pub struct Encoding {
    /// With the padding.
    pub(crate) frames: usize,
    /// Each encoder layer's keys and values, for later runs to attend to. They lack the padding.
    own: Vec<Vec<f32>>,
    /// Each decoder layer's cross keys and values.
    pub(crate) cross: Vec<Vec<f32>>,
}

/// Frames that were encoded once, and now stand for the silence after some speech.
pub struct Padding<'a> {
    /// It has no padding of its own.
    pub encoding: &'a Encoding,
    /// The first frame to take. The rest follow.
    pub from: usize,
}

/// How many values a frame has in a row, in the cross keys and then in the cross values.
fn frame_lens() -> impl Iterator<Item = usize> {
    [HEAD, 1].into_iter().cycle()
}

impl Encoding {
    /// Some of its frames, to decode by themselves. The result cannot be brought up to date.
    pub fn window(&self, frames: Range<usize>) -> Self {
        let (start, end) = (frames.start.min(self.frames.saturating_sub(1)), frames.end.min(self.frames));
        let end = end.max(start + 1).min(self.frames);
        let cross = self.cross.iter().zip(frame_lens()).map(|(tensor, frame_len)| {
            let runs = tensor.chunks(self.frames * frame_len);
            Vec::from_iter(runs.map(|run| &run[start * frame_len..end * frame_len])).concat()
        });
        Self { frames: end - start, own: Vec::new(), cross: cross.collect() }
    }

    pub(crate) fn update(
        &mut self,
        session: &mut Session,
        config: &Config,
        features: &Features,
        kept: usize,
        padding: Option<Padding>,
    ) -> Result<(), Error> {
        let (width, end) = (config.shape.d_model, features.frames());
        self.own.resize(2 * config.shape.encoder_layers, Vec::new());
        self.cross.resize(2 * config.shape.decoder_layers, Vec::new());
        let start = kept.min(self.own.first().map_or(0, Vec::len) / width).min(end - 1);

        // The convolutions reach one frame back.
        let read = start.saturating_sub(1)..end;
        let indices =
            |from: usize| Tensor::from_array(([end - start], (from as i64..).take(end - start).collect::<Vec<_>>()));
        let mut inputs: Vec<SessionInputValue> = vec![
            Tensor::from_array(([1, config.shape.num_mel_bins, 2 * read.len()], features.slice(read.clone())))?.into(),
            indices(start - read.start)?.into(),
            indices(start)?.into(),
        ];
        for (index, own) in self.own.iter().enumerate() {
            let after =
                padding.as_ref().map_or(&[][..], |padding| &padding.encoding.own[index][padding.from * width..]);
            for rows in [&own[..start * width], after] {
                inputs.push(TensorRef::from_array_view(([1, rows.len() / width, width], rows))?.into());
            }
        }
        let outputs = session.run(&inputs[..])?;
        drop(inputs);

        let mut outputs = outputs.values();
        for (tensor, new) in self.own.iter_mut().zip(outputs.by_ref()) {
            splice(tensor, 1, end * width, start * width, new.try_extract_tensor()?.1);
        }
        self.frames = end + padding.as_ref().map_or(0, |padding| padding.encoding.frames - padding.from);
        for (index, ((tensor, frame_len), new)) in self.cross.iter_mut().zip(frame_lens()).zip(outputs).enumerate() {
            let (runs, length) = (width / frame_len, self.frames * frame_len);
            splice(tensor, runs, length, start * frame_len, new.try_extract_tensor()?.1);
            if let Some(Padding { encoding, from }) = padding {
                for (run, silence) in
                    tensor.chunks_mut(length).zip(encoding.cross[index].chunks(encoding.frames * frame_len))
                {
                    run[end * frame_len..].copy_from_slice(&silence[from * frame_len..]);
                }
            }
        }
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
