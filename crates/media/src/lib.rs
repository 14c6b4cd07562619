//! Reading recordings and subtitles, and writing dubbed sound and video.
//!
//! A [`Recording`] decodes packets, mixes their channels to one and resamples that to 16 kHz, a piece at a time. What
//! Symphonia cannot decode, `ffmpeg` turns into a WAV stream first.

mod centre;
mod decoder;
mod dubbed_track;
mod edits;
mod error;
mod ffmpeg;
mod formats;
mod mixer;
mod mp4;
mod opening;
mod phrase;
mod recording;
mod resampler;
mod subtitles;
mod tracks;
mod trail;
mod video;
mod wav;

pub use dubbed_track::DubbedTrack;
pub use error::Error;
pub use formats::is_named_as_recording;
pub use mixer::Mixer;
pub use phrase::read_phrase;
pub use recording::Recording;
pub use resampler::{RateError, Resampler};
pub use subtitles::Subtitles;
pub use video::{Container, Video};
