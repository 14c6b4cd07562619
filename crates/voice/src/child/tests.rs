use std::io::Cursor;
use std::sync::Barrier;

use booth_protocol::child::Complaint;

use super::*;
use crate::Sound;

/// A second of sound between two of silence, at 1 kHz. "meet" waits for another job that says so.
struct Scripted(Barrier);

impl Speaker for Scripted {
    fn speak(&self, text: &str, _: f32) -> Result<Option<Sound>, Error> {
        let samples = match text {
            "fail" => return Err(Error::Synthesis),
            "endless" => vec![0.5; MAX_WAV_BYTES / 2],
            _ => [[0.0; 1000], [0.5; 1000], [0.0; 1000]].concat(),
        };
        if text == "meet" {
            self.0.wait();
        }
        Ok(Some(Sound { rate: 1000, samples }))
    }
}

fn lines_for(input: &str, load: impl FnOnce() -> Result<Loaded, Error>) -> Vec<Line> {
    let mut output = Vec::new();
    let result = serve(input.as_bytes(), &mut output, load);
    let lines: Vec<Line> = output.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    assert_eq!(result.is_err(), matches!(lines.last(), Some(Line::Error(_))));
    lines
}

fn scripted() -> Result<Loaded, Error> {
    Ok((("scripted".to_owned(), None), Box::new(Scripted(Barrier::new(WORKERS)))))
}

fn jobs(texts: &[&str]) -> String {
    let job = |(id, text): (u64, &&str)| {
        serde_json::to_string(&Job { id, text: text.to_string(), speed: 1.0, live: true }).unwrap()
    };
    (0..).zip(texts).map(|entry| job(entry) + "\n").collect()
}

#[test]
fn every_job_is_answered_once_and_two_run_side_by_side() {
    let long = "a".repeat(MAX_CHARS + 1);
    let lines = lines_for(&jobs(&["meet", "meet", "fail", "…！\0 😀", "", &long, "endless", "on"]), scripted);
    assert_eq!(lines[0], Line::Ready { name: "scripted".to_owned(), lesser: None });
    let kind = |line: &Line| match line {
        Line::Speech { id, .. } => (*id, "speech"),
        Line::Nothing { id } => (*id, "nothing"),
        Line::Failed { id, .. } => (*id, "failed"),
        other => panic!("{other:?}"),
    };
    let mut kinds: Vec<_> = lines[1..].iter().map(kind).collect();
    kinds.sort();
    let right = ["speech", "speech", "failed", "nothing", "nothing", "failed", "failed", "speech"];
    assert_eq!(kinds, (0..).zip(right).collect::<Vec<_>>());
}

#[test]
fn silence_is_trimmed_and_the_closing_mark_sets_the_pause() {
    for (text, right) in [("and so", 1040), ("well,", 1160), ("好，", 1160), ("“Done.” ", 1320), ("好吗？", 1320)]
    {
        let Line::Speech { ms, wav, .. } = &lines_for(&jobs(&[text]), scripted)[1] else { panic!("{text}") };
        let samples: Vec<i16> = hound::WavReader::new(Cursor::new(wav)).unwrap().samples().flatten().collect();
        assert_eq!((*ms, samples.len() as u64), (right, right), "{text}");
        assert_eq!(samples.iter().position(|&sample| sample != 0), Some(20));
    }
}

#[test]
fn a_fatal_fault_is_the_last_line_and_names_the_fix() {
    let lines = lines_for(&jobs(&["hello"]), || Err(Error::NoHelper { program: "espeak-ng" }));
    assert!(
        matches!(&lines[..], [Line::Error(Complaint { message, .. })] if message.contains("install espeak-ng")),
        "{lines:?}"
    );
    let lines = lines_for(&(jobs(&["hello"]) + "hello\n"), scripted);
    assert!(
        matches!(&lines[1..], [Line::Speech { .. }, Line::Error(Complaint { message, .. })] if message.contains("\"text\""))
    );
}
