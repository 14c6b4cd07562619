use std::collections::HashSet;
use std::f64::consts::TAU;
use std::io::Cursor;

use booth_protocol::Condition;
use booth_protocol::wire::{Counts, Models, Refusal, Turn};
use booth_protocol::{Direction, Latency, Ledger, pcm_from_bytes};

use super::*;

const CLOSE: &str = r#"{"type":"session.close"}"#;

fn status(state: State, directions: &str) -> Status {
    Status {
        both_ways: false,
        policy: None,
        reasons: Vec::new(),
        translator: None,
        given: Default::default(),
        why: None,
        stale_overlay: false,
        state,
        engine: "test".into(),
        choices: Vec::new(),
        glossary: false,
        directions: directions.split(' ').map(|direction| direction.parse().unwrap()).collect(),
        direction: Direction::ZH_EN,
        latency: Latency::Balanced,
        models: Models { ready: true, missing: Vec::new() },
        download: None,
        message: None,
        voice: None,
        dump: None,
        history: false,
        listeners: 0,
    }
}

/// An adapter, and all that it has done.
struct Rig {
    adapter: Adapter,
    now: Time,
    told: Vec<Value>,
    /// The rest, with each run of audio as one step.
    steps: Vec<Step>,
    room_asked: bool,
}

impl Rig {
    fn new(state: State) -> Self {
        let status = status(state, "de-en zh-en auto-en fr-zh en-zh de-de");
        let adapter = Adapter::new(Settings::new("sess_1".into(), "any", 0, &status), status);
        let mut rig = Self { adapter, now: Time::default(), told: Vec::new(), steps: Vec::new(), room_asked: false };
        rig.drain();
        rig
    }

    fn running() -> Self {
        let mut rig = Self::new(State::Ready);
        rig.adapter.start();
        rig.started();
        rig.steps.clear();
        rig.told.clear();
        rig
    }

    fn drain(&mut self) {
        while let Some(step) = self.adapter.poll() {
            match (step, self.steps.last_mut()) {
                (Step::Tell(text), _) => self.told.push(serde_json::from_str(&text).unwrap()),
                (Step::AskForRoom, _) => self.room_asked = true,
                (Step::Audio(more), Some(Step::Audio(audio))) => audio.extend(more),
                (step, _) => self.steps.push(step),
            }
        }
    }

    fn say(&mut self, text: &str) {
        self.adapter.handle_text(self.now, text);
        self.drain();
    }

    fn update(&mut self, audio: &Value) {
        self.say(&json!({"type": "session.update", "event_id": "mine", "session": {"audio": audio}}).to_string());
    }

    fn append(&mut self, bytes: &[u8]) {
        self.say(&json!({"type": "session.input_audio_buffer.append", "audio": BASE64.encode(bytes)}).to_string());
    }

    fn hear(&mut self, event: &Event) {
        self.adapter.handle_event(self.now, event);
        self.drain();
    }

    fn started(&mut self) {
        let (session, engine) = Default::default();
        self.hear(&Event::Started { session, direction: Direction::ZH_EN, engine, received_bytes: 0 });
    }

    fn stopped(&mut self) {
        self.hear(&Event::Stopped { ledger: Ledger::default(), counts: Counts::default() });
    }

    fn give_room(&mut self) -> bool {
        let asked = std::mem::take(&mut self.room_asked);
        if asked {
            self.adapter.handle_room();
            self.drain();
        }
        asked
    }

    fn outline(&self) -> Vec<String> {
        let name = |step: &Step| match step {
            Step::Audio(bytes) => format!("{} ms", bytes.len() as f64 / 32.0),
            Step::Request(Request::Start(start)) => format!("start {}", start.direction.unwrap()),
            Step::Request(Request::Direction { direction }) => direction.to_string(),
            Step::Request(request) => format!("{request:?}"),
            step => format!("{step:?}"),
        };
        self.steps.iter().map(name).collect()
    }

    /// Each event's code if it is an error, or else its type.
    fn news(&self) -> Vec<&str> {
        self.told.iter().map(|event| event["error"]["code"].as_str().or(event["type"].as_str()).unwrap()).collect()
    }
}

fn tone(rate: u32, ms: u32) -> Vec<i16> {
    (0..rate * ms / 1_000).map(|at| (9_000.0 * (TAU * 440.0 * f64::from(at) / f64::from(rate)).sin()) as i16).collect()
}

fn sound(ms: u32) -> Vec<u8> {
    pcm_to_bytes(&tone(RATE, ms))
}

#[track_caller]
fn assert_is_tone(bytes: &[u8], rate: u32, ms: u32) {
    let (got, wanted) = (pcm_from_bytes(bytes), tone(rate, ms));
    assert_eq!(got.len(), wanted.len());
    assert!(got.iter().zip(&wanted).take(got.len() - 500).skip(500).all(|(a, b)| a.abs_diff(*b) < 90));
}

#[test]
fn chunks_of_any_length_reach_the_session_as_the_same_sound_at_16_khz() {
    let (mut rig, mut rng, sound) = (Rig::running(), fastrand::Rng::with_seed(1), sound(1_001));
    let mut rest = &sound[..];
    while !rest.is_empty() {
        rig.append(rest.split_off(..rng.usize(..999).min(rest.len())).unwrap());
    }
    rig.say(CLOSE);
    let [Step::Audio(audio), Step::Request(Request::Stop)] = &rig.steps[..] else { panic!("{:?}", rig.outline()) };
    assert_is_tone(&audio[crate::openai::audio::LEAD_MS * 32..], 16_000, 1_001);
}

#[test]
fn speech_comes_out_at_24_khz_in_frames() {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate: 22_050, bits_per_sample: 16, sample_format };
    let mut wav = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut wav, spec).unwrap();
    tone(22_050, 500).into_iter().for_each(|sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    let mut rig = Rig::running();
    rig.adapter.handle_speech(&[0], wav.get_ref());
    rig.drain();
    let frames = rig.told.iter().map(|event| BASE64.decode(event["delta"].as_str().unwrap().as_bytes()).unwrap());
    assert_is_tone(&frames.flatten().collect::<Vec<_>>(), RATE, 500);
    assert_eq!(rig.news(), ["session.output_audio.delta"; 3]);
}

#[test]
fn audio_and_changes_wait_in_order_for_the_engine_and_go_a_block_at_a_time() {
    let mut rig = Rig::new(State::Loading);
    rig.append(&sound(3_000));
    rig.update(&json!({"output": {"language": "zh-CN"}}));
    rig.append(&sound(500));
    rig.say(CLOSE);
    assert_eq!(rig.outline(), ["start auto-en"]);
    rig.started();
    rig.give_room();
    assert_eq!(rig.outline(), ["start auto-en", "Unhurry", "800 ms"]);
    while rig.give_room() {}
    assert_eq!(rig.outline()[2..], ["3048 ms", "en-zh", "548 ms", "Stop"]);
    assert_eq!(rig.news(), ["session.created", "session.updated"]);
    assert_eq!(rig.told[1]["session"]["audio"]["output"]["language"], "zh-CN");
    rig.stopped();
    assert_eq!((rig.news()[2], rig.steps.last()), ("session.closed", Some(&Step::Close)));
}

#[test]
fn a_live_speaker_keeps_the_gates_and_one_who_runs_ahead_of_the_clock_is_waited_for() {
    let mut rig = Rig::running();
    for sent_ms in (200..=10_000).step_by(200) {
        rig.now = rig.now + Duration::from_millis(200);
        rig.append(&sound(200));
        assert!(matches!(&rig.steps[..], [Step::Audio(audio)] if audio.len() >= sent_ms * 32), "a block would be late");
    }
    (0..10).for_each(|_| rig.append(&sound(200)));
    assert_eq!((rig.steps.last(), rig.room_asked), (Some(&Step::Unhurry), true));
}

#[test]
fn a_client_is_not_read_while_an_hour_waits() {
    let mut rig = Rig::running();
    rig.append(&sound(2_000));
    while rig.adapter.wants_input() {
        rig.adapter.backlog.push_audio(&[0; 16_000]);
    }
    assert!((4_500..=4_501).contains(&rig.adapter.backlog.len()));
    assert!(rig.give_room() && rig.give_room() && rig.adapter.wants_input());
}

#[test]
fn source_text_comes_only_while_transcription_is_set() {
    let turn = Turn { i: 0, src: "好".into(), tgt: " Good".into(), end_ms: 2_650, ..Turn::default() };
    let mut rig = Rig::running();
    for transcription in [json!({"model": "any"}), Value::Null] {
        rig.update(&json!({"input": {"transcription": transcription}}));
        rig.hear(&Event::Turn(turn.clone()));
        rig.hear(&Event::Partial { direction: Default::default(), src: "unsettled".into(), tgt: "unsettled".into() });
    }
    let deltas = Vec::from_iter(rig.told.iter().filter_map(|event| event["delta"].as_str()));
    assert_eq!(deltas, ["好", " Good", " Good"]);
    assert_eq!((rig.news()[1], &rig.told[1]["elapsed_ms"]), ("session.input_transcript.delta", &json!(2_600)));
}

#[test]
fn a_refused_update_names_its_event_and_parameter_and_changes_nothing() {
    let on = json!({"transcription": {"model": "any"}});
    for (audio, code, param) in [
        (json!({"input": on, "output": {"language": "es"}}), "unsupported_language", "output.language"),
        (json!({"output": {"language": "de"}}), "unsupported_language", "output.language"),
        (json!({"output": {"language": "Klingon"}}), "unsupported_language", "output.language"),
        (json!({"output": {"language": 7}}), "invalid_value", "output.language"),
        (json!({"output": {"voice": "alloy"}}), "unknown_parameter", "output.voice"),
        (json!({"input": {"transcription": {"language": "zh"}}}), "unknown_parameter", "input.transcription.language"),
        (json!({"input": {"noise_reduction": {"type": "loud"}}}), "invalid_value", "input.noise_reduction.type"),
        (json!({"input": []}), "invalid_value", "input"),
    ] {
        let mut rig = Rig::running();
        let before = rig.adapter.settings.to_json();
        rig.update(&audio);
        let error = &rig.told[0]["error"];
        assert_eq!((rig.news(), &error["event_id"]), (vec![code], &json!("mine")));
        assert_eq!(error["param"], format!("session.audio.{param}"));
        assert_eq!((rig.adapter.settings.to_json(), rig.steps.len()), (before, 0));
    }
}

#[test]
fn the_strength_of_noise_reduction_is_kept_when_an_update_omits_it() {
    let mut rig = Rig::running();
    rig.update(&json!({"input": {"noise_reduction": {"type": "near_field", "strength": 0.5}}}));
    rig.update(&json!({"input": {"noise_reduction": {"type": "far_field"}}}));
    let noise = &rig.told[1]["session"]["audio"]["input"]["noise_reduction"];
    assert_eq!(noise, &json!({"type": "far_field", "strength": 0.5}));
}

#[test]
fn an_event_that_is_not_an_object_or_lacks_its_fields_is_refused() {
    let mut rig = Rig::running();
    for text in ["[]", "7", r#""session.update""#, r#"{"type":"session.update"}"#, r#"{"event_id":7}"#] {
        rig.say(text);
    }
    assert_eq!(rig.news(), ["invalid_event", "invalid_event", "invalid_event", "invalid_value", "invalid_value"]);
}

#[test]
fn a_busy_booth_says_so_at_once_and_is_tried_again_while_audio_comes() {
    let mut rig = Rig::new(State::Running);
    rig.hear(&Event::Error(Refusal::Busy { own: false }));
    assert_eq!(rig.news(), ["session.created", "busy"]);
    rig.append(&sound(1_000));
    rig.hear(&Event::Error(Refusal::Busy { own: false }));
    rig.append(&sound(1_000));
    rig.now = rig.now + RETRY;
    rig.append(&sound(1_000));
    rig.started();
    assert!(matches!(&rig.steps[2..], [Step::Request(Request::Start(_)), Step::Audio(audio)] if audio.len() < 33_000));
}

#[test]
fn only_sound_asks_for_the_floor_while_another_session_is_there() {
    let mut rig = Rig::new(State::Running);
    rig.update(&json!({"output": {"language": "zh"}}));
    rig.append(&[]);
    rig.append(&[0; 48_000]);
    assert!(matches!(rig.steps[..], [Step::Intend(_), Step::Intend(_)]), "{:?}", rig.outline());
    rig.append(&sound(200));
    assert_eq!(rig.outline()[2..], ["start en-zh"]);
}

#[test]
fn a_failed_engine_is_an_error_and_the_close_still_ends() {
    let mut rig = Rig::running();
    rig.append(&sound(9_000));
    rig.say(CLOSE);
    rig.hear(&Event::Status(status(State::Failed, "zh-en").into()));
    rig.stopped();
    assert_eq!(rig.news(), ["engine_failed", "session.closed"]);
}

#[test]
fn only_what_loses_output_is_an_error() {
    let mut rig = Rig::running();
    rig.adapter.spoken = Some(4);
    for (code, active) in
        [("input_silent", true), ("engine_down", true), ("falling_behind", true), ("engine_mute", false)]
    {
        let condition = Condition::Bare { code: code.into() };
        rig.hear(&Event::Notice(Notice { condition, message: String::new(), active }));
    }
    for turn in [3, 5] {
        rig.hear(&Event::Skipped { turns: vec![turn], text: String::new(), reason: SkipReason::Behind });
    }
    assert_eq!(rig.news(), ["falling_behind", "voice_behind"]);
}

#[test]
fn fuzzed_events_get_only_events_of_the_protocol_each_with_its_own_id() {
    let valid = [
        r#"{"type":"session.update","event_id":"a","session":{"audio":{"output":{"language":"zh-CN"}}}}"#,
        r#"{"type":"session.update","session":{"audio":{"input":{"transcription":{"model":"m"}},"output":null}}}"#,
        r#"{"type":"session.update","session":{"audio":{"input":{"noise_reduction":{"type":"far_field","strength":1}}}}}"#,
        r#"{"type":"session.input_audio_buffer.append","audio":"AAECAwQFBg=="}"#,
        CLOSE,
    ];
    let scraps = ["", "null", "7", "[]", "{}", "\"\"", "\"audio\"", "-1e999", "=", "好", "\\ud800"];
    let (mut rig, mut ids, mut random) = (Rig::running(), HashSet::new(), fastrand::Rng::with_seed(2));
    for _ in 0..3_000 {
        let mut pieces = Vec::from_iter(random.choice(valid).unwrap().split_inclusive([':', ',', '{', '}']));
        for _ in 0..random.usize(..3) {
            let at = random.usize(..pieces.len());
            pieces[at] = random.choice(scraps.iter().chain(&pieces).collect::<Vec<_>>()).unwrap();
        }
        rig.say(&pieces.concat());
        for event in rig.told.drain(..) {
            assert!(ids.insert(event["event_id"].as_str().unwrap().to_owned()));
            assert!(
                event["error"]["message"].is_string() || event["session"]["audio"]["output"]["language"].is_string()
            );
        }
        if rig.adapter.closing {
            (rig, ids) = (Rig::running(), HashSet::new());
        }
    }
}
