//! Tells formats by how they begin, as names are often wrong.

use std::path::Path;

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

/// Enough to hold three packets of a transport stream.
pub(crate) const HEAD_LEN: u64 = 512;
/// How MKV and WebM files begin.
pub(crate) const MATROSKA: &[u8] = b"\x1a\x45\xdf\xa3";

const OWN: [&[u8]; 6] = [MATROSKA, b"FORM", b"caff", b"fLaC", b"OggS", b"ID3"];
const FOREIGN: [(&[u8], &str); 11] = [
    (b"FLV", "FLV"),
    (b"\x30\x26\xb2\x75", "WMA or WMV"),
    (b"#!AMR", "AMR"),
    (b"\0\0\x01\xba", "MPEG video"),
    (b".RMF", "RealMedia"),
    (b"MAC ", "APE"),
    (b"wvpk", "WavPack"),
    (b"\x0b\x77", "AC-3"),
    (b"\x7f\xfe\x80\x01", "DTS"),
    (b".snd", "AU"),
    (b"\x06\x0e\x2b\x34", "MXF"),
];
const ENDINGS: &str = "3g2 3gp aac ac3 aif aifc aiff amr ape asf au avi caf dts eac3 f4v flac flv m2ts m4a m4b m4v mka mkv \
    mov mp2 mp3 mp4 mpeg mpg mts mxf oga ogg ogv opus rm rmvb spx ts vob w64 wav weba webm wma wmv wv";

/// Who should read a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    /// Symphonia, if it knows the codec.
    Own,
    /// Never Symphonia, which would find frames among the container's own bytes, and call those damage.
    Foreign(&'static str),
    Unknown,
}

pub(crate) fn family(head: &[u8]) -> Family {
    let has_packets = |first: usize, len: usize| (0..3).all(|packet| head.get(first + packet * len) == Some(&0x47));
    let is_frame = matches!(head, [0xff, 0xe0..=0xff, ..]);
    if crate::wav::is_wav(head) || crate::mp4::is_mp4(head) || is_frame || OWN.iter().any(|mark| head.starts_with(mark))
    {
        Family::Own
    } else if has_packets(0, 188) || has_packets(4, 192) {
        Family::Foreign("MPEG-TS")
    } else if head.get(8..12) == Some(b"AVI ") {
        Family::Foreign("AVI")
    } else {
        FOREIGN
            .iter()
            .find(|(mark, _)| head.starts_with(mark))
            .map_or(Family::Unknown, |(_, name)| Family::Foreign(name))
    }
}

/// For a codec that Symphonia has refused.
pub(crate) fn codec_name(codec: AudioCodecId) -> Option<&'static str> {
    Some(match codec {
        CODEC_ID_AC3 => "AC-3",
        CODEC_ID_EAC3 => "E-AC-3",
        CODEC_ID_DCA => "DTS",
        CODEC_ID_TRUEHD => "TrueHD",
        CODEC_ID_AAC => "surround or high-efficiency AAC",
        CODEC_ID_OPUS => "surround Opus",
        _ => return None,
    })
}

/// Whether its ending is one that sound or video is saved with.
pub fn is_named_as_recording(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known)))
}
