//! Symphonia's side: finds the sound track, decodes it, and notices what is missing from it.

use std::io::{self, Cursor, Read, Seek};
use std::sync::LazyLock;
use std::time::Duration;

use symphonia::core::audio::{Channels, Position};
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error as FormatError;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{
    FORMAT_ID_ADTS, FORMAT_ID_MP1, FORMAT_ID_MP2, FORMAT_ID_MP3, FORMAT_ID_OGG,
};
use symphonia::core::formats::{FormatReader, Track, TrackFlags, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource, SeekBuffered};
use symphonia::core::packet::Packet;
use symphonia::core::units::TimeBase;

use crate::edits::Edits;
use crate::error::Cause;
use crate::formats::{MATROSKA, codec_name};
use crate::tracks::{Choice, SoundTrack, choose};
use crate::trail::Trail;
use crate::{mp4, wav};

/// Seconds by which a packet may be late without anything being lost: containers round their times.
const JITTER: f64 = 0.03;
/// Seconds for which the sound may rest where two videos have been joined.
const JOIN: f64 = 0.2;
/// How much shorter than stated a whole recording may be, as some lengths count the encoder's padding.
const PADDING: Duration = Duration::from_millis(250);
/// Unreadable packets in a row after which the rest is given up.
const MAX_BAD_PACKETS: u32 = 10_000;
/// Opus is timed at this rate, whatever the container says that it was recorded at.
const OPUS_RATE: u32 = 48_000;
/// An MKV lists its tracks within this many bytes.
const MATROSKA_HEAD: u64 = 32 << 10;
/// Of an MP4 in a pipe, this much is searched for its tracks.
const PIPED_INDEX: u64 = 8 << 20;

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
    /// Which of them that is, in a surround mix.
    pub centre: Option<usize>,
}

/// One decoded packet.
pub(crate) struct Sound {
    pub layout: Layout,
    /// Interleaved.
    pub samples: Vec<f32>,
    /// The time before it for which there is no sound.
    pub gap: Duration,
    /// Whether there should be some.
    pub is_loss: bool,
}

pub(crate) struct Decoder {
    format: Box<dyn FormatReader>,
    track: Track,
    codec: Box<dyn AudioDecoder>,
    pub choice: Choice,
    pub edits: Edits,
    wav: Option<wav::Header>,
    /// When the next packet is due, in seconds on the track's clock.
    due: Option<f64>,
    /// Subtitles are timed from the start of the picture, which may come before the sound.
    has_picture: bool,
    /// How far any track has come.
    reached: Duration,
    trail: Trail,
    /// The seconds by which holes have put bare frames behind their true times.
    lost: f64,
}

impl Decoder {
    /// `wanted` names a track, as for [`choose`].
    pub(crate) fn new(source: Box<dyn MediaSource>, wanted: Option<&str>) -> Result<Self, Cause> {
        let seekable = source.is_seekable();
        let (source, trail) = Trail::behind(source);
        let mut stream = MediaSourceStream::new(Box::new(source), Default::default());
        let head = peek(&mut stream, 12)?;
        let (mut wav, mut listed) = (None, Vec::new());
        if head.is_empty() {
            return Err(Cause::Empty);
        } else if wav::is_wav(&head) {
            let (header, mended) = wav::mend(stream)?;
            (wav, stream) = (Some(header), mended);
        } else if mp4::is_mp4(&head) && seekable {
            listed = mp4::sound_tracks(&mut stream);
            stream.rewind()?;
            stream = MediaSourceStream::new(Box::new(mp4::Whole::new(stream)?), Default::default());
        } else if mp4::is_mp4(&head) {
            // The index is needed twice, and a pipe gives it once.
            let mut start = Vec::new();
            let _ = stream.by_ref().take(PIPED_INDEX).read_to_end(&mut start);
            listed = mp4::sound_tracks(&mut Cursor::new(&start));
            let whole = ReadOnlySource::new(Cursor::new(start).chain(stream));
            stream = MediaSourceStream::new(Box::new(whole), Default::default());
        } else if head.starts_with(MATROSKA) {
            listed = matroska_tracks(&peek(&mut stream, MATROSKA_HEAD)?);
            // Given the file's size, Symphonia refuses one that is cut short. As a stream it gives what is there.
            stream = MediaSourceStream::new(Box::new(ReadOnlySource::new(stream)), Default::default());
        }
        let piped_mp4 = !seekable && mp4::is_mp4(&head);
        let format = read_format(stream).map_err(|error| if piped_mp4 { Cause::Piped } else { error.into() })?;
        Ok(Self { wav, ..Self::of_format(format, listed, wanted, trail)? })
    }

    /// `listed` is empty unless more is known of the tracks than Symphonia tells.
    fn of_format(
        format: Box<dyn FormatReader>,
        listed: Vec<(SoundTrack, Edits)>,
        wanted: Option<&str>,
        trail: Trail,
    ) -> Result<Self, Cause> {
        let (tracks, edits): (Vec<_>, Vec<_>) = listed.into_iter().unzip();
        let tracks = if tracks.is_empty() { sound_tracks(format.as_ref()) } else { tracks };
        let choice = choose(&tracks, wanted)?;
        let edits = edits.get(choice.index).cloned().unwrap_or_default();
        if !edits.go_forward() {
            return Err(Cause::Unsupported("a video whose parts have been rearranged".into()));
        }
        let (track, codec) = open_track(format.as_ref(), tracks[choice.index].id)?;
        let edits = if codec.codec_params().codec == CODEC_ID_OPUS { edits.without_priming() } else { edits };
        let has_picture = format.first_track(TrackType::Video).is_some();
        let (wav, due, reached) = Default::default();
        Ok(Self { format, track, codec, choice, edits, wav, due, has_picture, reached, trail, lost: 0.0 })
    }

    /// At its end: a decoder for the sound that a WAV has beyond the length in its header.
    pub(crate) fn overrun(self) -> Option<Self> {
        let (header, rest) = self.wav?.overrun(self.format.into_inner())?;
        let decoder = Self::of_format(read_format(rest).ok()?, Vec::new(), None, self.trail).ok()?;
        Some(Self { wav: Some(header), ..decoder })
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
                    let first = sound_tracks(self.format.as_ref()).first().ok_or(Cause::NoTrack)?.id;
                    (self.track, self.codec) = open_track(self.format.as_ref(), first)?;
                    (self.due, self.has_picture) = (None, false);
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
        if self.has_picture && self.due.is_none() {
            let tick = track.and_then(|track| track.time_base).map_or(0.0, f64::from);
            self.due = Some((packet.pts.get() as f64 * tick).max(0.0));
        }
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
        let folded = self.wav.as_ref().map_or(1, |header| header.folded);
        let centre =
            centre(decoded.spec().channels()).filter(|_| self.wav.as_ref().is_none_or(wav::Header::places_channels));
        let layout = Layout { rate: rate / u32::from(folded), channels: channels * usize::from(folded), centre };
        let is_loss = after_fault || !self.has_picture || late > JOIN;
        Ok(Sound { layout, samples, is_loss, gap: Duration::try_from_secs_f64(late).unwrap_or_default() })
    }
}

fn peek(stream: &mut MediaSourceStream, len: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    match stream.by_ref().take(len).read_to_end(&mut head) {
        Err(error) if !is_end(&error) => return Err(error),
        _ => stream.seek_buffered_rev(head.len()),
    }
    Ok(head)
}

fn read_format(stream: MediaSourceStream<'static>) -> Result<Box<dyn FormatReader>, FormatError> {
    symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())
}

fn sound_tracks(format: &dyn FormatReader) -> Vec<SoundTrack> {
    let sound =
        format.tracks().iter().filter(|track| track.codec_params.as_ref().is_some_and(|params| params.is_audio()));
    Vec::from_iter(sound.map(|Track { id, language, flags, .. }| SoundTrack {
        id: *id,
        language: language.clone(),
        is_default: flags.contains(TrackFlags::DEFAULT),
    }))
}

/// In Matroska a track is the default unless it says otherwise, which Symphonia has the other way round.
fn matroska_tracks(head: &[u8]) -> Vec<(SoundTrack, Edits)> {
    let tracks = matroska::get::<_, matroska::Track>(Cursor::new(head)).ok().flatten().unwrap_or_default();
    Vec::from_iter(tracks.into_iter().filter(matroska::Track::is_audio).map(|track| {
        let language = track.language.map(|(matroska::Language::ISO639(code) | matroska::Language::IETF(code))| code);
        (SoundTrack { id: track.number as u32, language, is_default: track.default }, Edits::default())
    }))
}

fn open_track(format: &dyn FormatReader, id: u32) -> Result<(Track, Box<dyn AudioDecoder>), Cause> {
    let unsupported = |name: Option<&str>| Cause::Unsupported(name.unwrap_or("its kind of sound").to_owned());
    let track = format.tracks().iter().find(|track| track.id == id).ok_or_else(|| unsupported(None))?;
    let mut params =
        track.codec_params.as_ref().and_then(|params| params.audio()).ok_or_else(|| unsupported(None))?.clone();
    if params.codec == CODEC_ID_OPUS {
        params.sample_rate = Some(OPUS_RATE);
    }
    match CODECS.make_audio_decoder(&params, &AudioDecoderOptions::default()) {
        Ok(codec) => Ok((track.clone(), codec)),
        Err(FormatError::Unsupported(_)) => Err(unsupported(codec_name(params.codec))),
        Err(error) => Err(error.into()),
    }
}

/// Fewer than five channels with a centre are as likely to be a microphone each.
fn centre(channels: &Channels) -> Option<usize> {
    let front = Position::FRONT_LEFT | Position::FRONT_RIGHT | Position::FRONT_CENTER;
    matches!(channels, Channels::Positioned(places) if places.contains(front) && channels.count() >= 5).then_some(2)
}

fn span(base: TimeBase, ticks: u64) -> Option<Duration> {
    Duration::try_from_secs_f64(f64::from(base) * ticks as f64).ok().filter(|span| !span.is_zero())
}

/// Symphonia's streams give an error at their end, where others give no bytes.
fn is_end(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::UnexpectedEof
}
