//! What Symphonia does not read of an MP4: which sound track is the default, each one's edits, and a file that is cut
//! short.

use std::io::{self, Read, Seek, SeekFrom};

use booth_protocol::{SAMPLE_RATE, Samples};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes};

use crate::edits::{Edit, Edits};
use crate::tracks::SoundTrack;

/// The boxes that hold those that are read here.
const PARENTS: [&[u8; 4]; 4] = [b"moov", b"trak", b"edts", b"mdia"];
const LARGEST_HEADER: u64 = 1 << 20;

/// Whether a file that starts with `head` is an MP4, M4A or MOV.
pub(crate) fn is_mp4(head: &[u8]) -> bool {
    head.get(4..8) == Some(b"ftyp")
}

/// Each sound track, with its edits. Of a damaged file it gives those that it can.
pub(crate) fn sound_tracks(file: &mut (impl Read + Seek)) -> Vec<(SoundTrack, Edits)> {
    let boxes = headers(file);
    let movie_scale = boxes.iter().find(|(kind, _)| kind == b"mvhd").and_then(|(_, body)| after_dates(body));
    let tracks = boxes.split(|(kind, _)| kind == b"trak").filter_map(|boxes| {
        let find = |wanted: &[u8; 4]| boxes.iter().find(|(kind, _)| kind == wanted).map(|(_, body)| &body[..]);
        let (track, media) = (find(b"tkhd")?, find(b"mdhd")?);
        find(b"hdlr")?.get(8..12).filter(|handler| handler == b"soun")?;
        let edits = find(b"elst").and_then(|list| edits(list, movie_scale?, after_dates(media)?));
        let (id, is_enabled) = (after_dates(track)?, track[3] & 1 == 1);
        Some((SoundTrack { id, language: language(media), is_default: is_enabled }, edits.unwrap_or_default()))
    });
    tracks.collect()
}

/// The small boxes in the order of the file, each with its body. A parent comes before its children, and has none.
fn headers(file: &mut (impl Read + Seek)) -> Vec<([u8; 4], Vec<u8>)> {
    let mut next = || -> Option<([u8; 4], Vec<u8>)> {
        let mut read = |len: u64| {
            let mut bytes = Vec::new();
            file.by_ref().take(len).read_to_end(&mut bytes).ok().map(|_| bytes)
        };
        let head = read(8)?;
        let (size, kind) = (number(&head, 0, 4)?, *head.last_chunk::<4>()?);
        let len = if size == 1 { number(&read(8)?, 0, 8)?.checked_sub(16) } else { size.checked_sub(8) }?;
        if matches!(&kind, b"mvhd" | b"tkhd" | b"mdhd" | b"hdlr" | b"elst") && len <= LARGEST_HEADER {
            return Some((kind, read(len)?));
        }
        // Fragments follow the index, and may be many.
        (&kind != b"moof").then_some(())?;
        file.seek_relative(if PARENTS.contains(&&kind) { 0 } else { len.try_into().ok()? }).ok()?;
        Some((kind, Vec::new()))
    };
    std::iter::from_fn(&mut next).take(10_000).collect()
}

fn number(bytes: &[u8], at: usize, len: usize) -> Option<u64> {
    Some(bytes.get(at..at + len)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// How many bytes a time takes in this box.
fn time_len(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The first field after a header's two dates: a track's id, or the ticks in a second.
fn after_dates(body: &[u8]) -> Option<u32> {
    number(body, 4 + 2 * time_len(body), 4).map(|field| field as u32)
}

/// Three letters of five bits each.
fn language(media: &[u8]) -> Option<String> {
    let code = number(media, 8 + 3 * time_len(media), 2)?;
    let letters = [10, 5, 0].map(|shift| char::from((code >> shift & 0x1f) as u8 + 0x60));
    letters.iter().all(char::is_ascii_lowercase).then(|| String::from_iter(letters))
}

fn edits(list: &[u8], movie_scale: u32, media_scale: u32) -> Option<Edits> {
    let len = time_len(list);
    let samples = |ticks: u64, scale: u32| {
        Some(Samples(ticks.checked_mul(SAMPLE_RATE.into())?.checked_div(scale.into())?.min(1 << 48)))
    };
    let entries = list.get(8..)?.chunks_exact(2 * len + 4).map(|entry| {
        let is_empty = entry[len] == 0xff;
        let from = if is_empty { None } else { Some(samples(number(entry, len, len)?, media_scale)?) };
        Some(Edit { from, length: samples(number(entry, 0, len)?, movie_scale)? })
    });
    entries.collect::<Option<_>>().map(Edits::new)
}

/// A seekable MP4 whose end is where its last box says. Symphonia would ignore a box that runs past the end of the
/// file, and with it all the sound.
pub(crate) struct Whole {
    source: MediaSourceStream<'static>,
    end: u64,
}

impl Whole {
    pub(crate) fn new(mut source: MediaSourceStream<'static>) -> io::Result<Self> {
        let len = source.seek(SeekFrom::End(0))?;
        let mut end = 0_u64;
        while len.saturating_sub(end) >= 16 {
            source.seek(SeekFrom::Start(end))?;
            let (size, kind) = (source.read_be_u32()?, source.read_quad_bytes()?);
            let size = if size == 1 { source.read_be_u64()? } else { size.into() };
            // Anything else that overruns is junk after the last box, or a box that is better ignored.
            if size < 8 || size > len - end && &kind != b"mdat" {
                break;
            }
            end = end.saturating_add(size);
        }
        source.rewind()?;
        Ok(Self { source, end: end.max(len) })
    }
}

impl Read for Whole {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer)
    }
}

impl Seek for Whole {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match to {
            SeekFrom::End(offset) => self.source.seek(SeekFrom::Start(self.end.saturating_add_signed(offset))),
            other => self.source.seek(other),
        }
    }
}

impl MediaSource for Whole {
    fn is_seekable(&self) -> bool {
        true
    }

    /// With a length, Symphonia would look for tags at an end that may not be there.
    fn byte_len(&self) -> Option<u64> {
        None
    }
}
