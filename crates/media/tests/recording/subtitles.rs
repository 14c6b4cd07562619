//! Subtitles as people save them.

use booth_media::Subtitles;

fn read(bytes: &[u8]) -> Result<Vec<(u64, u64, String)>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let Subtitles(sentences) = Subtitles::open(file.path()).map_err(|error| error.to_string())?;
    Ok(sentences.into_iter().map(|sentence| (sentence.start_ms, sentence.end_ms, sentence.src)).collect())
}

#[test]
fn every_way_of_saving_gives_the_same_sentences() {
    let srt = "1\n00:00:01,000 --> 00:00:02,500\nR&D is\nopen\n\n2\n00:00:02,500 --> 00:00:04,000\ntoday.\n\n\
               3\n00:00:09,000 --> 00:00:10,000\n今天，\n很好。\n\n4\n00:00:12,000 --> 00:00:13,000\n42\n";
    let vtt = "WEBVTT - a talk\n\nNOTE a note\n\nfirst\n00:01.000 --> 00:02.500 line:0\n<v Ann>R&amp;D is <i>open</i>\n\n\
               00:02.500 --> 00:04.000\n<00:03.000>today.\n\nNOTE more\n\n00:09.000 --> 00:10.000\n今天，很好。\n\n\
               00:12.000 --> 00:13.000\n42";
    let typed = "A title\n\n0:00:09.0->0:00:10\n{\\an8}今天，很好。 \n7\n0:0:1,0 --> 0:0:2,5\n\nR&D is open\n\n\n\
                 0:0:2,5 --> 0:0:4\ntoday.\n\n0:0:5 --> 0:0:6\n\n9\n0:0:12 --> 0:0:13\n42";
    let utf16 = Vec::from_iter(format!("\u{feff}{srt}").encode_utf16().flat_map(u16::to_le_bytes));
    let texts =
        [srt.into(), vtt.into(), typed.into(), format!("\u{feff}{srt}").replace('\n', "\r\n"), srt.replace('\n', "\r")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let sentences = [
            (1_000, 4_000, "R&D is open today.".into()),
            (9_000, 10_000, "今天，很好。".into()),
            (12_000, 13_000, "42".into()),
        ];
        assert_eq!(read(&bytes).unwrap(), sentences, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn cues_with_no_full_stops_stay_apart() {
    assert_eq!(read("0:01 --> 0:02\n早上好\n\n0:02 --> 0:03\n请坐".as_bytes()).unwrap().len(), 2);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    for (bytes, words) in [
        (&b"1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:00:0x,000 --> 00:00:04,000\nHo"[..], "line 6"),
        (b"00:00:05,000 --> 00:00:02,000\nHi", "line 1"),
        (b"00:00:01,000 --> 00:00:02,000\n\xc4\xe3\xba\xc3", "UTF-8"),
        (b"Minutes", "no subtitles"),
    ] {
        assert!(read(bytes).unwrap_err().contains(words), "{words}");
    }
}
