//! Symphonia's side: finds the sound track, decodes it, and notices what is missing from it.

use std::io::{self, Read};
use std::sync::LazyLock;
use std::time::Duration;

use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error as FormatError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{
    FORMAT_ID_ADTS, FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3, FORMAT_ID_OGG,
};
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource, SeekBuffered};
use symphonia::core::packet::Packet;
use symphonia::core::units::TimeBase;

use crate::error::Cause;
use crate::trail::Trail;
use crate::{mp4, wav};

/// Seconds by which a packet may be late without anything being lost: containers round their times.
const JITTER: f64 = 0.03;
/// How much shorter than stated a whole recording may be, as some lengths count the encoder's padding.
const PADDING: Duration = Duration::from_millis(250);
/// Unreadable packets in a row after which the rest is given up.
const MAX_BAD_PACKETS: u32 = 10_000;
/// Opus is timed at this rate, whatever the container says that it was recorded at.
const OPUS_RATE: u32 = 48_000;
/// How MKV and WebM files begin.
const MATROSKA: &[u8] = b"\x1a\x45\xdf\xa3";

static CODECS: LazyLock<CodecRegistry> = LazyLock::new(|| {
    let mut codecs = CodecRegistry::new();
    symphonia::default::register_enabled_codecs(&mut codecs);
    codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
    codecs
});

/// The shape of decoded sound. It can change in the middle of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Layout {
    pub rate: u32,
    pub channels: usize,
}

/// One decoded packet.
pub(crate) struct Sound {
    pub layout: Layout,
    /// Interleaved.
    pub samples: Vec<f32>,
    /// The time before it for which there is no sound.
    pub gap: Duration,
}

pub(crate) struct Decoder {
    format: Box<dyn FormatReader>,
    track: Track,
    codec: Box<dyn AudioDecoder>,
    /// See [`wav::mend`].
    folded: u16,
    /// When the next packet is due, in seconds on the track's clock.
    due: Option<f64>,
    /// How far any track has come.
    reached: Duration,
    trail: Trail,
    /// The seconds by which holes have put bare frames behind their true times.
    lost: f64,
}

impl Decoder {
    /// The content alone decides the format, as names are often wrong.
    pub(crate) fn new(source: Box<dyn MediaSource>) -> Result<Self, Cause> {
        let seekable = source.is_seekable();
        let (source, trail) = Trail::behind(source);
        let mut stream = MediaSourceStream::new(Box::new(source), Default::default());
        let mut head = Vec::new();
        if let Err(error) = stream.by_ref().take(12).read_to_end(&mut head)
            && !is_end(&error)
        {
            return Err(error.into());
        }
        if head.is_empty() {
            return Err(Cause::Empty);
        }
        stream.seek_buffered_rev(head.len());
        let mut folded = 1;
        if wav::is_wav(&head) {
            let (mended, channels) = wav::mend(stream)?;
            (stream, folded) = (MediaSourceStream::new(mended, Default::default()), channels);
        } else if mp4::is_mp4(&head) && seekable {
            stream = MediaSourceStream::new(Box::new(mp4::Whole::new(stream)?), Default::default());
        } else if head.starts_with(MATROSKA) {
            // Given the file's size, Symphonia refuses one that is cut short. As a stream it gives what is there.
            stream = MediaSourceStream::new(Box::new(ReadOnlySource::new(stream)), Default::default());
        }
        let piped_mp4 = !seekable && mp4::is_mp4(&head);
        let format = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| if piped_mp4 { Cause::Piped } else { error.into() })?;
        let (track, codec) = sound_track(format.as_ref())?;
        // Subtitles are timed from the start of the picture, which may come before the sound.
        let due = format.first_track(TrackType::Video).map(|_| 0.0);
        Ok(Self { format, track, codec, folded, due, reached: Duration::ZERO, trail, lost: 0.0 })
    }

    /// The length that the file states or suggests.
    pub(crate) fn length(&self) -> Option<Duration> {
        let whole = self.format.media_info();
        self.track_length().or_else(|| span(whole.time_base?, whole.duration?.get()))
    }

    /// The length that the file vouches for, if `held` falls short of it.
    pub(crate) fn shortfall(&self, held: Duration) -> Option<Duration> {
        self.track_length().filter(|&stated| !self.length_is_guessed() && stated.saturating_sub(held) > PADDING)
    }

    /// Whether running out of bytes means that the file is cut short, where [`Self::shortfall`] cannot tell.
    fn expects_more(&self) -> bool {
        // Ogg marks its last page. Matroska states only the length of its longest track.
        let unreached = |length: Duration| length.saturating_sub(self.reached) > PADDING;
        self.format.format_info().format == FORMAT_ID_OGG
            || self.track_length().is_none() && self.length().is_some_and(unreached)
    }

    /// Whether the file is just a run of frames, with no container that knows where they end.
    fn is_bare(&self) -> bool {
        [FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3, FORMAT_ID_ADTS].contains(&self.format.format_info().format)
    }

    /// Without an encoder's tag, the length of bare frames is worked out from the first few.
    fn length_is_guessed(&self) -> bool {
        self.is_bare() && self.track.delay.is_none()
    }

    /// Symphonia trims away all that follows an MP3's length, though that may be a bad guess, or the length of the
    /// first of several files that were joined.
    fn keep_past_the_length(&self, mut packet: Packet) -> Packet {
        let padded_end = self.track.num_frames.unwrap_or(0).saturating_add(self.track.padding.unwrap_or(0).into());
        let beyond = u64::try_from(packet.pts.get()).is_ok_and(|pts| pts >= padded_end);
        if self.length_is_guessed() || self.is_bare() && beyond {
            packet.trim_end = Default::default();
        }
        packet
    }

    fn track_length(&self) -> Option<Duration> {
        span(self.track.time_base?, self.track.duration?.get())
    }

    /// The next packet that can be decoded. An error means that no later one can.
    pub(crate) fn next(&mut self) -> Result<Option<Sound>, Cause> {
        let mut fault = None;
        let (mut bad_packets, mut after_hole) = (0, false);
        while bad_packets < MAX_BAD_PACKETS {
            let decoded = match self.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => continue,
                Ok(Some(packet)) => {
                    after_hole |= self.follows_a_hole(&packet);
                    self.decode(&self.keep_past_the_length(packet), after_hole || fault.is_some())
                }
                Ok(None) if self.length_is_guessed() && self.trail.ends_in_a_hole() => {
                    return Err(Cause::Malformed("its end is not sound".into()));
                }
                Ok(None) => break,
                // One Ogg stream is followed by another.
                Err(FormatError::ResetRequired) => {
                    (self.track, self.codec) = sound_track(self.format.as_ref())?;
                    self.due = None;
                    continue;
                }
                Err(FormatError::IoError(error)) if is_end(&error) && !self.expects_more() => break,
                Err(FormatError::IoError(error)) => return Err(error.into()),
                Err(error) => Err(error),
            };
            match decoded {
                Ok(sound) => return Ok(Some(sound)),
                Err(error) => fault = fault.or(Some(error)),
            }
            bad_packets += 1;
        }
        fault.map_or(Ok(None), |error| Err(error.into()))
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, FormatError> {
        let Some(packet) = self.format.next_packet()? else { return Ok(None) };
        let track = self.format.tracks().iter().find(|track| track.id == packet.track_id);
        let end = packet.dur.get().saturating_add_signed(packet.pts.get());
        self.reached = self.reached.max(track.and_then(|track| span(track.time_base?, end)).unwrap_or_default());
        Ok(Some(packet))
    }

    fn follows_a_hole(&mut self, packet: &Packet) -> bool {
        let seconds = packet.block_dur().get() as f64 * self.track.time_base.map_or(0.0, f64::from);
        let lost = if self.is_bare() { self.trail.lost_before(&packet.data, seconds) } else { 0.0 };
        self.lost += lost;
        lost > 0.0
    }

    fn decode(&mut self, packet: &Packet, after_fault: bool) -> Result<Sound, FormatError> {
        let tick = self.track.time_base.map_or(0.0, f64::from);
        let start = packet.pts.get() as f64 * tick + self.lost;
        let due = *self.due.get_or_insert(start);

        let decoded = self.codec.decode(packet)?;
        let (rate, channels) = (decoded.spec().rate(), decoded.spec().channels().count());
        if rate == 0 || channels == 0 {
            return Err(FormatError::DecodeError("no sample rate, or no channels"));
        }
        let mut samples: Vec<f32> = Vec::new();
        decoded.copy_to_vec_interleaved(&mut samples);
        let trimmed = (packet.trim_start.get() as f64 + packet.trim_end.get() as f64) * tick;
        self.due = Some(start + trimmed + decoded.frames() as f64 / f64::from(rate));

        // Most readers step over damage without a word, and only the jump in time shows it.
        let late = if after_fault || start - due > JITTER { start - due } else { 0.0 };
        let layout = Layout { rate: rate / u32::from(self.folded), channels: channels * usize::from(self.folded) };
        Ok(Sound { layout, samples, gap: Duration::try_from_secs_f64(late).unwrap_or_default() })
    }
}

/// The default sound track, or failing that the first that can be decoded.
fn sound_track(format: &dyn FormatReader) -> Result<(Track, Box<dyn AudioDecoder>), Cause> {
    let mut refusal = None;
    for track in format.default_track(TrackType::Audio).into_iter().chain(format.tracks()) {
        let Some(mut params) = track.codec_params.as_ref().and_then(|params| params.audio()).cloned() else { continue };
        if params.codec == CODEC_ID_OPUS {
            params.sample_rate = Some(OPUS_RATE);
        }
        match CODECS.make_audio_decoder(&params, &AudioDecoderOptions::default()) {
            Ok(codec) => return Ok((track.clone(), codec)),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(refusal.map_or(Cause::NoTrack, Cause::from))
}

fn span(base: TimeBase, ticks: u64) -> Option<Duration> {
    Duration::try_from_secs_f64(f64::from(base) * ticks as f64).ok().filter(|span| !span.is_zero())
}

/// Symphonia's streams give an error at their end, where others give no bytes.
fn is_end(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::UnexpectedEof
}
