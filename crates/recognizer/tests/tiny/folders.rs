use std::fs;
use std::path::Path;

use booth_protocol::Language;
use booth_recognizer::{Options, stream_languages};

use crate::talk::{Talk, copy_of, refusal, stream};

#[test]
fn a_chinese_model_is_never_used_for_english() {
    let languages = |variant| stream_languages(&stream(variant).stream.unwrap()).unwrap();
    assert_eq!(languages(""), [Language::ZH, Language::EN]);
    assert_eq!(languages("upper-case"), [Language::ZH, Language::EN]);
    assert_eq!(languages("chinese-only"), [Language::ZH]);
    for direction in ["en-zh", "auto-zh"] {
        assert!(refusal(&stream("chinese-only"), direction).contains("cannot recognise English"));
    }
    assert!(Talk::new(&stream("chinese-only"), "zh-en").recognizer.reset("en-zh".parse().ok()).is_err());
}

#[test]
fn a_fault_in_a_folder_is_named_and_does_not_end_the_process() {
    let after = |damage: &dyn Fn(&Path) -> std::io::Result<()>| {
        let copy = copy_of("streaming-zipformer");
        damage(copy.path()).unwrap();
        refusal(&Options { stream: Some(copy.path().into()), ..Options::default() }, "zh-en")
    };
    let copy = |from, to| after(&|folder| fs::copy(folder.join(from), folder.join(to)).map(drop));
    let write = |name, text| after(&|folder| fs::write(folder.join(name), text));
    let halve = |path: &Path| fs::read(path).and_then(|bytes| fs::write(path, &bytes[..bytes.len() / 2]));
    for (message, expected) in [
        (after(&|folder| fs::remove_file(folder.join("joiner.onnx"))), "has no joiner*.onnx"),
        (after(&|folder| halve(&folder.join("encoder.onnx"))), "encoder.onnx: it is damaged"),
        (copy("encoder.onnx", "encoder.int8.onnx"), "encoder.int8.onnx and encoder.onnx. Keep one"),
        (copy("joiner.onnx", "decoder.onnx"), "another kind of model"),
        (write("joiner.onnx", ""), "not an ONNX model"),
        (write("tokens.txt", "<!doctype html>"), "line 1 is not a token"),
        (write("tokens.txt", "的 0\n们 1\n"), "it has 2 tokens"),
    ] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn files_are_found_under_their_published_names_with_windows_line_ends() {
    let copy = copy_of("upper-case/streaming-zipformer");
    let folder = copy.path();
    fs::rename(folder.join("encoder.onnx"), folder.join("encoder-epoch-99-avg-1.int8.onnx")).unwrap();
    for path in ["tokens.txt", "bpe.vocab"].map(|name| folder.join(name)) {
        fs::write(&path, fs::read_to_string(&path).unwrap().replace('\n', "\r\n")).unwrap();
    }
    let mut talk = Talk::new(&Options { stream: Some(folder.into()), ..Options::default() }, "en-zh");
    assert_eq!(talk.say("hwd").flush().segments, ["Hello world."]);
}
