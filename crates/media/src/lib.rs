//! Reading and resampling recordings, and writing a dubbed track.
//!
//! A [`Recording`] decodes packets, mixes their channels to one and resamples that to 16 kHz, a piece at a time.

mod decoder;
mod dubbed_track;
mod error;
mod mixer;
mod mp4;
mod phrase;
mod recording;
mod resampler;
mod trail;
mod wav;

pub use dubbed_track::DubbedTrack;
pub use error::Error;
pub use mixer::Mixer;
pub use phrase::read_phrase;
pub use recording::Recording;
pub use resampler::{RateError, Resampler};
