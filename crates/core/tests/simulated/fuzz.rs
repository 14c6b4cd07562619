//! Mutated input for each parser. What gets past one goes on into a running session, whose ledger has to balance.

use std::time::Duration;

use booth_core::{Action, ChildEvent, Delivery, EngineAction};
use booth_protocol::child::{self, Control, MAX_MESSAGE_BYTES};
use booth_protocol::glossary::{Glossary, MAX_TERMS, Term};
use booth_protocol::wire::{Event, Request};
use booth_protocol::{Direction, voice};
use fastrand::Rng;

use crate::mutator::fuzz;
use crate::sim::{LIVE, Sim};

const CONTROLS: &[&str] = &[
    r#"{"type":"start","direction":"de-en","latency":"low","tts":true,"source":"tab","glossary":"a,甲\nb,乙"}"#,
    r#"{"type":"start","resume":"session1","next_turn":3,"next_segment":1}"#,
    r#"{"type":"stop"}"#,
    r#"{"type":"ping","captured_ms":1600.5,"sent_ms":800}"#,
    r#"{"type":"direction","direction":"zh-CN:en-US"}"#,
    r#"{"type":"latency","latency":"sentence"}"#,
    r#"{"type":"glossary","terms":["a",["b","乙"],{"term":"c","translation":"丙"}]}"#,
    r#"{"type":"glossary","terms":{"a":"甲","b":null}}"#,
    r#"{"type":"tts","on":true}"#,
    r#"{"type":"interrupt"}"#,
    r#"{"type":"source","source":"mic"}"#,
    r#"{"type":"level","rms":0.02}"#,
    r#"{"type":"device","label":"麦克风 2","rate":48000}"#,
    r#"{"type":"rebuild"}"#,
];
const REFUSALS: &[&str] = &["bad_json", "bad_request", "unknown_type", "unknown_direction", "bad_glossary"];

const ENGINE_LINES: &[&str] = &[
    r#"{"type":"ready","n_ctx":16384,"previews":true}"#,
    r#"{"type":"turn","i":0,"ms":1600,"src":"早上好。你","tgt":"Good morning. Mr. Li, 3.","gen_ms":1.5,"pos":312}"#,
    r#"{"type":"turn","ms":800,"src":"他说：“好！”然后","tgt":"5 is \"fine!\" And then…","n_gen":4,"speech":true}"#,
    r#"{"type":"turn","ms":800,"src":"","tgt":"","speech":false}"#,
    r#"{"type":"turn","ms":0,"src":" İstanbul","tgt":" good morning"}"#,
    r#"{"type":"partial","src":"早","tgt":"Go"}"#,
    r#"{"type":"segment","src":"早上好。","start_ms":320,"end_ms":2100}"#,
    r#"{"type":"notice","code":"wrong_language","message":"It is German.","active":true}"#,
    r#"{"type":"waiting","message":"for its server"}"#,
    r#"{"type":"ack"}"#,
    r#"{"type":"error","message":"out of memory"}"#,
    r#"{"type":"done","turns":2}"#,
];

const VOICE_LINES: &[&str] = &[
    r#"{"type":"ready","name":"ljspeech"}"#,
    r#"{"type":"speech","id":0,"ms":900,"wav":"UklGRg=="}"#,
    r#"{"type":"speech","id":1,"ms":900,"wav":""}"#,
    r#"{"type":"nothing","id":1}"#,
    r#"{"type":"failed","id":2,"message":"no such sound"}"#,
    r#"{"type":"error","message":"out of memory"}"#,
];

const DIRECTIONS: &[&str] =
    &["zh-en", " ZH_CN-en_US ", "zh-Hant-HK:en", "en -> zh-TW", "auto→en", "pt-BR-en", "es-419/de", "zh：zh"];

const TABLES: &[&str] = &[
    "a,甲\nb,乙\nc\n",
    "\u{feff}My terms\r\n\r\nTerm (English);译文;note\r\n\"a; b\";甲;x\r\nİ;\"乙 \"\"丙\"\"\";\r\n",
    "sep=|\nsource|target\nAI|人工智能\n",
    "```\n中文\tEnglish\n\t\n大模型\tlarge, model\n```",
    "hotwords\n\"one, two\"\n\"three\nfour\"\n",
];

/// A session with the voice on. Now and then it is replaced, so that one that has ended wastes few rounds.
struct Target {
    sim: Sim,
    /// The `i` and the `end_ms` of the last turn.
    last_turn: Option<(u64, u64)>,
}

impl Target {
    fn renewed<'a>(target: &'a mut Option<Self>, random: &mut Rng) -> &'a mut Self {
        target.take_if(|_| random.u8(..50) == 0);
        target.get_or_insert_with(|| {
            let mut sim = Sim::running(random.bool(), LIVE);
            sim.request(r#"{"type":"tts","on":true}"#);
            Self { sim, last_turn: None }
        })
    }

    /// Lets audio and time pass, with a scripted engine and voice that answer them.
    fn talk(&mut self, random: &mut Rng) {
        self.sim.send(&vec![9; random.usize(..10_000)]);
        self.sim.wait(random.u64(..600));
    }

    /// Likewise, but the engine only starts and dies when it is told to: its lines are the test's.
    fn talk_to_no_engine(&mut self, random: &mut Rng) {
        let Sim { core, now, client, .. } = &mut self.sim;
        *now = *now + Duration::from_millis(random.u64(..600));
        core.handle_audio(*now, *client, &vec![random.choice([0, 9]).unwrap(); random.usize(..20_000)]);
        while let Some(action) = core.poll_action() {
            match action {
                Action::Engine(EngineAction::Spawn(_)) => core.handle_engine(*now, ChildEvent::Spawned),
                Action::Engine(EngineAction::Kill) => {
                    let (status, stderr) = Default::default();
                    core.handle_engine(*now, ChildEvent::Exited { clean: false, status, stderr });
                }
                Action::Deliver(Delivery::Send(_, Event::Turn(turn), _)) => {
                    let (next, end_ms) = self.last_turn.map_or((0, 0), |(i, end_ms)| (i + 1, end_ms));
                    assert!(turn.i == next && end_ms.max(turn.start_ms) <= turn.end_ms, "{turn:?}");
                    self.last_turn = Some((turn.i, turn.end_ms));
                }
                Action::Deliver(Delivery::Send(_, Event::Segment(segment), _)) => {
                    assert!(segment.start_ms <= segment.end_ms && segment.end_ms <= core.ledger().received_ms);
                }
                _ => {}
            }
        }
        assert!(core.ledger().balances(), "{:?}", core.ledger());
    }
}

#[test]
fn fuzzed_controls_are_obeyed_or_refused_by_name() {
    let mut target = None;
    fuzz(CONTROLS, |input, random| match Request::parse(&String::from_utf8_lossy(input)) {
        Ok(request) => {
            let target = Target::renewed(&mut target, random);
            target.sim.core.handle_request(target.sim.now, target.sim.client, request);
            target.talk(random);
        }
        Err(refusal) => assert!(REFUSALS.contains(&refusal.name()) && !refusal.to_string().is_empty(), "{refusal:?}"),
    });
}

#[test]
fn fuzzed_engine_lines_keep_the_ledger_and_the_order_of_the_turns() {
    let mut target = None;
    fuzz(ENGINE_LINES, |input, random| {
        let Ok(line) = serde_json::from_slice::<child::Line>(input) else { return };
        let target = Target::renewed(&mut target, random);
        target.sim.core.handle_engine(target.sim.now, ChildEvent::Line(line));
        target.talk_to_no_engine(random);
    });
}

#[test]
fn fuzzed_voice_lines_cost_no_audio() {
    let mut target = None;
    fuzz(VOICE_LINES, |input, random| {
        let Ok(line) = serde_json::from_slice::<voice::Line>(input) else { return };
        let target = Target::renewed(&mut target, random);
        target.sim.core.handle_voice(target.sim.now, booth_core::VoiceId(0), ChildEvent::Line(line));
        target.talk(random);
        assert_eq!(target.sim.ledger().dropped_ms, 0);
    });
}

#[test]
fn fuzzed_directions_are_spelt_in_a_way_that_reads_back() {
    fuzz(DIRECTIONS, |input, _| match String::from_utf8_lossy(input).parse::<Direction>() {
        Ok(direction) => assert_eq!(direction.to_string().parse(), Ok(direction)),
        Err(error) => assert!(error.to_string().len() < 600, "it repeats too much of the input: {error}"),
    });
}

#[test]
fn fuzzed_glossaries_reach_an_engine_unchanged_or_are_refused_by_their_line() {
    fuzz(TABLES, |input, _| {
        let text = String::from_utf8_lossy(input);
        match Glossary::from_table(&text) {
            Ok(terms) => {
                assert!(terms.terms().len() <= MAX_TERMS);
                let sides = Vec::from_iter(terms.terms().iter().flat_map(Term::sides));
                assert!(sides.iter().all(|side| !side.is_empty() && !side.contains(char::is_control)), "{sides:?}");
                assert!(terms.pairs_in(&text).len() <= terms.words_in(&text).len());
                let control = Control::Glossary { terms };
                let json = serde_json::to_vec(&control).unwrap();
                assert!(json.len() <= MAX_MESSAGE_BYTES);
                assert_eq!(serde_json::from_slice::<Control>(&json).unwrap(), control);
            }
            Err(error) => {
                let error = error.to_string();
                let line: usize = error.strip_prefix("line ").unwrap().split(':').next().unwrap().parse().unwrap();
                assert!((1..=text.split(['\n', '\r']).count()).contains(&line), "{error}");
            }
        }
    });
}
