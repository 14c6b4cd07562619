//! `--engine remote` against a stand-in for vLLM on loopback, which checks the shape of each request.

use std::collections::VecDeque;
use std::fs;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Request, Response};

use crate::support::{Home, Server, blocks, translation};

const SRC: &str = "<｜hy_place▁holder▁no▁790｜>";
const TGT: &str = "<｜hy_place▁holder▁no▁791｜>";
const KEY: &str = "sk-very-secret";

#[derive(Clone, Copy)]
enum Reply {
    Wait,
    Status(u16),
    Junk,
    Nothing,
}

#[derive(Default)]
struct Record {
    /// For the next requests. After them, it names each block by its first sample.
    script: VecDeque<Reply>,
    requests: Vec<Value>,
    unanswered: Vec<Request>,
}

struct Vllm {
    url: String,
    record: Arc<Mutex<Record>>,
}

impl Vllm {
    fn new(script: &[Reply]) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let record = Arc::new(Mutex::new(Record { script: script.iter().copied().collect(), ..Record::default() }));
        let vllm = Self { url: format!("http://{}", server.server_addr()), record: record.clone() };
        std::thread::spawn(move || {
            server.incoming_requests().for_each(|request| answer(request, &mut record.lock().unwrap()))
        });
        vllm
    }

    fn booth(&self) -> Server {
        let flags = ["--engine", "remote", "--remote", &self.url, "--no-voice", "--log", "debug"];
        Server::start(Home::new(), |command| command.args(flags).env("BOOTH_REMOTE_KEY", KEY))
    }

    /// A check that fails in the server's thread poisons the lock, and so fails here.
    fn requests(&self) -> Vec<Value> {
        self.record.lock().unwrap().requests.clone()
    }
}

fn answer(mut request: Request, record: &mut Record) {
    let key = request.headers().iter().find(|header| header.field.equiv("Authorization")).unwrap();
    assert_eq!(key.value.as_str(), format!("Bearer {KEY}"));
    // Under /team, as behind a gateway, the routes have no /v1.
    let route = request.url().strip_prefix("/team").or(request.url().strip_prefix("/v1")).unwrap().to_owned();
    if route.starts_with("/v1") {
        return request.respond(Response::empty(404)).unwrap();
    }
    if route == "/models" {
        return request.respond(Response::from_string(r#"{"data":[{"id":"served"}]}"#)).unwrap();
    }
    assert_eq!(route, "/chat/completions");
    let mut body: Value = serde_json::from_reader(request.as_reader()).unwrap();
    let names = check_and_shorten(&mut body);
    assert!(record.requests.iter().all(|earlier| earlier["request_id"] != body["request_id"]));
    record.requests.push(body);
    let completion = |content: Value| json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]});
    let (status, body) = match record.script.pop_front() {
        None if names.is_empty() => (200, completion(json!(""))),
        None => (200, completion(json!(format!(" s{TGT}{}", translation(names))))),
        Some(Reply::Wait) => (200, completion(Value::Null)),
        Some(Reply::Status(status)) => (status, json!({"error": {"message": format!("no luck with {KEY}")}})),
        Some(Reply::Junk) => (200, json!("<html>")),
        Some(Reply::Nothing) => return record.unanswered.push(request),
    };
    request.respond(Response::from_string(body.to_string()).with_status_code(status)).unwrap();
}

/// Replaces each WAV by its length in ms, and gives the names of the last one's blocks.
fn check_and_shorten(body: &mut Value) -> Vec<i16> {
    let messages = body["messages"].as_array_mut().unwrap();
    assert_eq!(messages.last().unwrap()["content"], json!([{"type": "text", "text": SRC}]));
    let mut names = Vec::new();
    for (i, pair) in messages.chunks_mut(2).enumerate() {
        assert_eq!((&pair[0]["role"], &pair[1]["role"]), (&json!("user"), &json!("assistant")));
        let parts = pair[0]["content"].as_array_mut().unwrap();
        assert_eq!(parts.len(), if i == 0 { 2 } else { 1 });
        let data = &mut parts.last_mut().unwrap()["input_audio"]["data"];
        let bytes = data_encoding::BASE64.decode(data.as_str().unwrap().as_bytes()).unwrap();
        let mut wav = hound::WavReader::new(&bytes[..]).unwrap();
        assert_eq!((wav.spec().sample_rate, wav.spec().channels), (16_000, 1));
        *data = json!(wav.duration() / 16);
        names =
            wav.samples().step_by(booth_protocol::BLOCK_LEN).map(Result::unwrap).filter(|&name| name != 0).collect();
    }
    names
}

#[test]
fn a_later_turn_and_the_fallback_are_asked_for_exactly_as_the_model_expects() {
    let (vllm, home) = (Vllm::new(&[Reply::Wait, Reply::Wait]), Home::new());
    home.write_wav("talk.wav", &blocks(1..=3));
    let mut command =
        home.booth(&["interpret", "talk.wav", "--engine", "remote", "--remote", &vllm.url, "--direction", "en-zh"]);
    let stdout = crate::support::Ran::from(command.env("BOOTH_REMOTE_KEY", KEY).output().unwrap()).assert_ok();
    assert!(stdout.contains("t1.") && stdout.contains("t3."), "{stdout}");

    let text = |text: &str| json!({"type": "text", "text": text});
    let audio = |ms: u32| json!({"type": "input_audio", "input_audio": {"data": ms, "format": "wav"}});
    let prefix = json!({"role": "assistant", "content": [text(SRC)]});
    let instruction = "请完成下面的同声传译任务，将陆续收到的语音翻译成中文。请结合上下文边听边译，输出能够确定的译文，不必等待整句结束。";
    let requests = vllm.requests();
    let mut expected = json!({
        "model": "served", "stream": false, "temperature": 0.0, "max_tokens": 64, "repetition_penalty": 1.0,
        "skip_special_tokens": false, "return_token_ids": true, "stop": ["<｜hy_EOT｜>", "<｜hy_end▁of▁sentence｜>"],
        "add_generation_prompt": false, "continue_final_message": true, "add_special_tokens": false,
        "request_id": requests[1]["request_id"], "vllm_xargs": {"hy_simulst_no_repeat_ngram_size": 3},
        "messages": [
            {"role": "user", "content": [text(instruction), audio(1_600)]}, prefix,
            {"role": "user", "content": [audio(800)]}, prefix,
        ],
    });
    assert_eq!(requests[1], expected);

    (expected["max_tokens"], expected["repetition_penalty"]) = (json!(256), json!(1.05));
    (expected["request_id"], expected["vllm_xargs"]) =
        (requests[2]["request_id"].clone(), json!({"hy_st_no_repeat_ngram_size": 3}));
    expected["messages"] = json!([{"role": "user", "content": [text("把这段语音翻译成中文，要全部输出，不要分块。"), audio(2_400)]}, prefix]);
    assert_eq!(requests[2..], [expected]);
}

#[test]
fn an_outage_is_a_notice_and_ends_by_itself_with_nothing_lost() {
    let vllm = Vllm::new(&[Reply::Status(429), Reply::Status(500), Reply::Junk, Reply::Nothing, Reply::Status(503)]);
    let server = vllm.booth();
    let mut client = server.speaker();
    client.send(&blocks(1..=5));
    assert!(client.until_notice("engine_down", true)["message"].as_str().unwrap().contains("429"));
    client.until_notice("engine_down", false);
    assert_eq!(client.stop()["processed_ms"], 4_000);
    assert_eq!(client.joined("segment", "tgt"), translation(1..=5));
    let history = &vllm.requests()[6]["messages"][1]["content"][0]["text"];
    assert_eq!(history, &json!(format!("{SRC} s{TGT} t1. t2.")));
}

#[test]
fn a_refusal_names_the_fix_and_the_key_appears_nowhere() {
    for (status, fix) in [(401, "BOOTH_REMOTE_KEY"), (400, "no luck with [key]")] {
        let vllm = Vllm::new(&[Reply::Status(status); 5]);
        let server = vllm.booth();
        let mut client = server.speaker();
        client.send(&blocks(1..=2));
        client.wait_for(|event| event["code"] == "engine_down" && event["message"].as_str().unwrap().contains(fix));
        client.stop();
        let seen = format!("{:?}{}", client.events, fs::read_to_string(server.home.path("log")).unwrap());
        assert!(!seen.contains(KEY) && !vllm.requests().is_empty(), "{seen}");
    }
}

#[test]
fn a_missing_address_a_password_in_it_or_another_language_is_bad_usage() {
    let serve = |flags: &[&str]| Home::new().run(&[&["serve", "--engine", "remote"], flags].concat());
    serve(&[]).assert_fails(2, &["--remote"]);
    serve(&["--remote", "127.0.0.1:9", "--direction", "de-en"]).assert_fails(2, &["zh-en, en-zh"]);
    let ran = serve(&["--remote", "http://me:hunter2@127.0.0.1:9"]);
    ran.assert_fails(2, &["no password"]);
    assert!(!ran.stderr.contains("hunter2"));
}

#[test]
fn a_server_whose_routes_have_no_v1_is_found() {
    for path in ["/team", "/team/chat/completions"] {
        let mut vllm = Vllm::new(&[]);
        vllm.url += path;
        let server = vllm.booth();
        let mut client = server.speaker();
        client.send(&blocks(1..=2));
        client.stop();
        assert_eq!(client.joined("turn", "tgt"), translation(1..=2));
    }
}
