//! Mends the WAV headers that real programs write and Symphonia refuses or misreads: the lengths of a stream or of a
//! recorder that died, RF64, ill-formed tags, and more channels than a speaker layout has.

use std::io::{Cursor, Read};

use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};

use crate::error::Cause;

/// Writers that cannot know the length claim about 2 GiB (sox, arecord) or 4 GiB (ffmpeg).
const PLACEHOLDER: u32 = 0x7fff_0000;
/// The length that Symphonia takes for "until the end".
const UNKNOWN: u32 = u32::MAX;
/// More channels than this may have no layout.
const MAX_PLACED_CHANNELS: u16 = 8;
const MAX_CHANNELS: u16 = 256;
const MAX_FORMAT_BYTES: u32 = 1024;
/// Fewer bytes than this after the sound are padding.
const LEAST_OVERRUN: usize = 4096;

/// Whether a file that starts with `head` is a WAV.
pub(crate) fn is_wav(head: &[u8]) -> bool {
    matches!(head.get(..4), Some(b"RIFF" | b"RF64" | b"BW64")) && head.get(8..12) == Some(b"WAVE")
}

/// A plain header.
#[derive(Clone)]
pub(crate) struct Header {
    format: Vec<u8>,
    /// Of the sound, in bytes.
    len: Option<u32>,
    /// The number of channels that pose as one, at that many times the rate.
    pub folded: u16,
}

impl Header {
    /// Whether it says where the speakers stand. Symphonia guesses that for any others.
    pub fn places_channels(&self) -> bool {
        self.format.get(20..24).is_some_and(|mask| self.format.starts_with(&[0xfe, 0xff]) && mask != [0; 4])
    }

    /// The file that begins with this.
    pub fn before(&self, sound: impl Read + Send + Sync + 'static) -> MediaSourceStream<'static> {
        let source = ReadOnlySource::new(Cursor::new(self.bytes()).chain(sound));
        MediaSourceStream::new(Box::new(source), Default::default())
    }

    /// The sound that follows the stated length, under a header of its own. A recorder that dies leaves the length
    /// that it last wrote. `file` has been read up to that length, or to its last whole frame.
    pub fn overrun(&self, mut file: MediaSourceStream<'static>) -> Option<(Self, MediaSourceStream<'static>)> {
        let unread = (self.bytes().len() as u64 + u64::from(self.len?)).checked_sub(file.pos())? as usize;
        let mut next = vec![0; LEAST_OVERRUN];
        file.read_exact(&mut next).ok()?;
        // Some writers leave out the byte that pads a chunk.
        if (unread..=unread + 1).any(|at| next.get(at..).is_none_or(is_tags)) {
            return None;
        }
        let header = Self { len: None, ..self.clone() };
        let rest = header.before(Cursor::new(next).chain(file));
        Some((header, rest))
    }

    fn bytes(&self) -> Vec<u8> {
        let [riff, format, data] =
            [UNKNOWN, self.format.len() as u32, self.len.unwrap_or(UNKNOWN)].map(u32::to_le_bytes);
        [b"RIFF", &riff[..], b"WAVEfmt ", &format, &self.format, b"data", &data].concat()
    }
}

fn is_tags(bytes: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|letter| letter.is_ascii_alphanumeric() || b" _".contains(letter));
    let is_chunk = bytes.first_chunk::<8>().is_some_and(|head| is_name(&head[..4]) && head[7] < 4);
    is_chunk || bytes.starts_with(b"ID3") || bytes.starts_with(b"APETAGEX")
}

/// The same sound under a plain header.
pub(crate) fn mend(mut source: MediaSourceStream<'static>) -> Result<(Header, MediaSourceStream<'static>), Cause> {
    source.ignore_bytes(4)?;
    let riff_end = u64::from(source.read_u32()?) + 8;
    source.ignore_bytes(4)?;
    let (mut format, mut long_len) = (Vec::new(), None);
    let stated = loop {
        let (tag, len) = (source.read_quad_bytes()?, source.read_u32()?);
        let end = source.pos() + u64::from(len).next_multiple_of(2);
        match &tag {
            b"data" => break len,
            b"fmt " if len <= MAX_FORMAT_BYTES => format = source.read_boxed_slice_exact(len as usize)?.into(),
            b"ds64" if len >= 16 => {
                source.ignore_bytes(8)?;
                long_len = Some(source.read_u64()?).filter(|&len| len > 0);
            }
            _ => {}
        }
        source.ignore_bytes(end - source.pos())?;
    };

    let rest = source.byte_len().filter(|_| source.is_seekable()).map(|len| len.saturating_sub(source.pos()));
    let never_filled_in = match stated {
        0 => riff_end <= source.pos() || riff_end >= PLACEHOLDER.into(),
        UNKNOWN => true,
        PLACEHOLDER.. => rest.is_none_or(|rest| rest < stated.into()),
        _ => false,
    };
    let len = if never_filled_in { long_len.or(rest) } else { Some(stated.into()) };
    let folded = fold_channels(&mut format)?;

    format.resize(format.len().next_multiple_of(2), 0);
    let header = Header { format, len: len.and_then(|len| u32::try_from(len).ok()), folded };
    let mended = header.before(source.take(len.filter(|_| header.len.is_none()).unwrap_or(u64::MAX)));
    Ok((header, mended))
}

fn fold_channels(format: &mut [u8]) -> Result<u16, Cause> {
    let Some(&[_, _, c0, c1, r0, r1, r2, r3, .., a0, a1, bits, bits_high]) = format.first_chunk::<16>() else {
        return Err(Cause::Malformed("its header does not say how the sound is stored".into()));
    };
    let (channels, rate) = (u16::from_le_bytes([c0, c1]), u32::from_le_bytes([r0, r1, r2, r3]));
    crate::resampler::check_rate(rate)?;
    let bits = u16::from_le_bytes([bits, bits_high]);
    if !(1..=MAX_CHANNELS).contains(&channels) || bits > 64 {
        return Err(Cause::Malformed(format!("its header claims {channels} channels of {bits} bits")));
    }
    if channels <= MAX_PLACED_CHANNELS {
        return Ok(1);
    }
    format[2..4].copy_from_slice(&1_u16.to_le_bytes());
    format[4..8].copy_from_slice(&(rate * u32::from(channels)).to_le_bytes());
    format[12..14].copy_from_slice(&(u16::from_le_bytes([a0, a1]) / channels).to_le_bytes());
    if let Some(layout) = format.get_mut(20..24) {
        layout.copy_from_slice(&1_u32.to_le_bytes());
    }
    Ok(channels)
}
