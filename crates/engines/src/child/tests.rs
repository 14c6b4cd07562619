use booth_protocol::child::Complaint;
use std::io::{self, Cursor};
use std::time::Duration;

use booth_protocol::child::{KIND_JSON, KIND_PCM, frame};
use booth_protocol::{Direction, Latency};

use super::*;

/// Writes how many ms each step had. A flush ends a sentence and begins another.
struct Counter {
    delay: Duration,
}

impl Engine for Counter {
    fn step(&mut self, pcm: &[i16], flush: bool) -> Result<Step, Error> {
        std::thread::sleep(mem::take(&mut self.delay));
        let text = |src: String| Text { src, tgt: String::new() };
        let mut events = vec![Event::Commit(text(format!("<{}>", Samples::of(pcm).ms())))];
        if flush {
            events.push(Event::Line(Line::Segment(Default::default())));
            events.push(Event::Commit(text("next".into())));
        } else {
            events.push(Event::Partial(text("tail".into())));
        }
        Ok(Step { events: if pcm.is_empty() { Vec::new() } else { events }, speech: true, tokens: 1 })
    }

    fn reset(&mut self, _: Option<(Direction, Latency)>) -> Result<(), Error> {
        Ok(())
    }
}

fn lines(framed: bool, catch_up: bool, input: Vec<u8>) -> Vec<String> {
    let mut output = Vec::new();
    let engine = Counter { delay: Duration::from_millis(if catch_up { 300 } else { 0 }) };
    let result = run(|| Ok(engine), Mode { framed, catch_up }, Cursor::new(input), &mut output);
    let lines = String::from_utf8(output).unwrap();
    assert_eq!(result.is_ok(), lines.contains("\"done\""));
    let brief = |line| match serde_json::from_str(line).unwrap() {
        Line::Turn(turn) => format!("{} {}", turn.ms, turn.src),
        Line::Partial { src, .. } => format!("partial {src}"),
        Line::Error(Complaint { message, .. }) => message,
        other => serde_json::to_value(other).unwrap()["type"].as_str().unwrap().to_owned(),
    };
    lines.lines().map(brief).collect()
}

#[test]
fn raw_turns_take_1600_ms_then_800_and_the_tail_is_flushed() {
    let lines = lines(false, false, vec![0; 3 * BLOCK_BYTES + 3201]);
    assert_eq!(lines, ["ready", "1600 <1600>", "800 <800>", "100 <100>next", "done"]);
}

#[test]
fn controls_are_answered_after_their_text_and_a_partial_only_on_a_change() {
    let pcm = [1, 2 * BLOCK_BYTES, 319].map(|bytes| frame(KIND_PCM, &vec![0; bytes])).concat();
    let controls =
        [r#"{"type":"flush"}"#, r#"{"type":"reset"}"#].map(|json| frame(KIND_JSON, json.as_bytes())).concat();
    let expected = [
        "ready",
        "800 <800>",
        "partial tail",
        "800 <800>",
        "10 <10>",
        "segment",
        "0 next",
        "partial ",
        "ack",
        "ack",
        "done",
    ];
    assert_eq!(lines(true, false, [pcm, controls].concat()), expected);
}

#[test]
fn waiting_blocks_are_taken_in_one_step_and_raw_turns_keep_their_length() {
    let pcm = vec![0; 8 * BLOCK_BYTES];
    let ms =
        |lines: &[String]| lines.iter().filter_map(|line| line.split(' ').next()?.parse().ok()).collect::<Vec<u64>>();
    let framed = ms(&lines(true, true, frame(KIND_PCM, &pcm)));
    assert!(framed.contains(&3200) && framed.iter().sum::<u64>() == 6400, "{framed:?}");
    assert_eq!(ms(&lines(false, true, pcm)), [1600, 800, 800, 800, 800, 800, 800]);
}

#[test]
fn a_bad_frame_is_named_after_the_audio_before_it_is_answered() {
    for (bad, cause) in
        [(frame(7, b""), "numbered 7"), (vec![0, 255, 255, 255, 255], "limit"), (frame(KIND_JSON, b"{}"), "type")]
    {
        let lines = lines(true, false, [frame(KIND_PCM, &[0; 320]), bad].concat());
        assert_eq!(lines[1], "10 <10>");
        assert!(lines.last().unwrap().contains(cause), "{lines:?}");
    }
}

#[test]
fn a_closed_output_ends_the_child_although_its_input_goes_on() {
    let mode = Mode { framed: false, catch_up: false };
    let result = run(|| Ok(Counter { delay: Duration::ZERO }), mode, io::repeat(0), &mut [0; 400][..]);
    assert!(matches!(result, Err(Error::Output(_))));
}
