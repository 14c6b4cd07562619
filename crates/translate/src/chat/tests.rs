use std::sync::{Arc, Mutex};

use tiny_http::Response;

use super::*;
use crate::Kind;

type Log = Arc<Mutex<Vec<(Option<String>, Value)>>>;

/// Serves only `base/chat/completions`, with `replies` and then a translation. Gives its root, and each key and request.
fn serve(base: &str, replies: &[(u16, &'static str)]) -> (String, Log) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (root, log) = (format!("http://{}", server.server_addr()), Log::default());
    let (path, mut replies, requests) =
        (format!("{base}/chat/completions"), Vec::from(replies).into_iter(), log.clone());
    thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let (status, body) = if request.url() == path {
                let key = request.headers().iter().find(|header| header.field.equiv("Authorization"));
                let key = key.map(|header| header.value.to_string());
                requests.lock().unwrap().push((key, serde_json::from_reader(request.as_reader()).unwrap()));
                replies.next().unwrap_or((200, r#"{"choices":[{"message":{"content":"你好。"}}]}"#))
            } else {
                (if request.url().ends_with("/models") { 500 } else { 404 }, "<html>")
            };
            request.respond(Response::from_string(body).with_status_code(status)).unwrap();
        }
    });
    (root, log)
}

fn write(url: &str, model: Option<&str>, over: bool) -> Result<String, Failure> {
    let mut chat = Chat::new(url.parse().unwrap(), model.map(str::to_owned), Some("secret".to_owned()), true);
    chat.write(&Request { kind: if over { Kind::Sentence } else { Kind::Step }, ..Request::of("en-zh", "Hello.") })
}

#[test]
fn a_server_needs_only_chat_completions_whatever_its_base() {
    for (base, typed) in
        [("/v1", ""), ("/v1", "/v1/"), ("", ""), ("/api/v4", "/api/v4"), ("/a/v1", "/a"), ("/b", "/b/chat/completions")]
    {
        let (root, _) = serve(base, &[]);
        assert_eq!(write(&format!("{root}{typed}"), None, false).unwrap(), "你好。", "{base}");
    }
}

#[test]
fn the_request_has_the_key_the_model_and_the_prompt_that_suits_it() {
    let (root, log) = serve("/v1", &[]);
    for model in ["qwen", "tencent/Hy-MT2-7B"] {
        write(&root, Some(model), true).unwrap();
    }
    let [(key, any), (_, hy)] = &log.lock().unwrap()[..] else { panic!("not two requests") };
    assert_eq!(
        (key.as_deref(), &any["model"], &any["temperature"]),
        (Some("Bearer secret"), &json!("qwen"), &json!(0))
    );
    let last = any["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    assert!(last.contains("into Chinese") && last.ends_with("\n\nHello."), "{last}");
    assert!(hy["messages"][0]["content"].as_str().unwrap().starts_with("将以下文本翻译为中文"));
}

#[test]
fn a_sentence_is_asked_for_again_and_a_step_is_not() {
    let (root, log) = serve("/v1", &[(503, ""), (200, "<html>"), (200, "{}")]);
    assert!(write(&root, None, false).unwrap_err().cause.text.contains("503"));
    assert_eq!(write(&root, None, true).unwrap(), "你好。");
    assert_eq!(log.lock().unwrap().len(), 4);
}

#[test]
fn a_refusal_is_not_retried_and_names_the_fix_without_the_key() {
    let thinking = r#"{"choices":[{"message":{"content":null},"finish_reason":"length"}]}"#;
    for (reply, fix) in [
        ((401, ""), "BOOTH_TRANSLATOR_KEY"),
        ((404, r#"{"error":{"message":"no model for secret"}}"#), "(no model for [key]). Check --translator"),
        ((200, thinking), "Turn thinking off"),
    ] {
        let Failure { cause: booth_protocol::Cause { text: message, .. }, retry, .. } =
            write(&serve("/v1", &[reply]).0, None, true).unwrap_err();
        assert!(retry.is_none() && message.contains(fix), "{message}");
    }
}

#[test]
fn only_llama_server_is_held_to_the_committed_words_and_only_until_it_refuses() {
    let rest = r#"{"choices":[{"message":{"content":"好。"}}],"timings":{"predicted_n":2}}"#;
    let whole = r#"{"choices":[{"message":{"content":"您好。"}}],"timings":{"predicted_n":2}}"#;
    let llama_server = [(200, whole), (200, rest), (200, whole), (400, ""), (200, whole), (200, whole)];
    for (replies, written, last_roles) in [(&llama_server[..], "您好。", "uaaauu"), (&[], "你好。", "uuuuu")] {
        let (root, log) = serve("/v1", replies);
        let mut chat = Chat::new(root.parse().unwrap(), None, None, true);
        let request = Request { committed: "您".to_owned(), ..Request::of("en-zh", "Hello.") };
        assert_eq!([(); 5].map(|()| chat.write(&request).unwrap()), [written; 5]);
        let role = |body: &Value| body["messages"].as_array()?.last()?["role"].as_str()?.chars().next();
        assert_eq!(log.lock().unwrap().iter().flat_map(|(_, body)| role(body)).collect::<String>(), last_roles);
    }
}

#[test]
fn thinking_is_turned_off_in_each_request_unless_the_server_refuses_that() {
    for (replies, efforts) in [(&[][..], json!(["none", "none"])), (&[(400, "")], json!(["none", null, null]))] {
        let (root, log) = serve("/v1", replies);
        let mut chat = Chat::new(root.parse().unwrap(), None, None, true);
        assert_eq!([(); 2].map(|()| chat.write(&Request::of("en-zh", "Hello.")).unwrap()), ["你好。"; 2]);
        let asked = Value::from_iter(log.lock().unwrap().iter().map(|(_, body)| body["reasoning_effort"].clone()));
        assert_eq!(asked, efforts);
    }
}

#[test]
fn a_server_that_may_have_to_load_its_model_is_given_the_time() {
    let mut chat = Chat::new(serve("/v1", &[(503, "")]).0.parse().unwrap(), None, None, true);
    let step = Request { kind: Kind::Step, ..Request::of("en-zh", "Hello.") };
    let timeouts = [(); 2].map(|()| (chat.write(&step).is_ok(), chat.timeout()));
    assert_eq!(timeouts, [(false, LONG_TIMEOUT), (true, LIVE_TIMEOUT)]);
    chat.last_answer = Instant::now().checked_sub(STAYS_LOADED);
    assert_eq!(chat.timeout(), LONG_TIMEOUT);
}
