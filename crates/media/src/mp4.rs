//! Lets Symphonia read an MP4 that is cut short. It ignores a box that runs past the end of the file, and with it all
//! the sound, so it is told the length that the boxes add up to.

use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes};

/// Whether a file that starts with `head` is an MP4, M4A or MOV.
pub(crate) fn is_mp4(head: &[u8]) -> bool {
    head.get(4..8) == Some(b"ftyp")
}

/// A seekable MP4 whose end is where its last box says.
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
