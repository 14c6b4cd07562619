//! A mirror of the models, a translator and an engine, each as small as it can be.

use std::fs::{self, File};
use std::sync::{Arc, Mutex};

use booth_models::Model;
use serde_json::json;
use tiny_http::{Response, Server};
use tokio::net::TcpSocket;

use crate::support::{Home, real_models};

/// Serves the files that the tests have of each model, if it is told to, and refuses the rest.
pub struct Mirror {
    pub url: String,
    asked: Arc<Mutex<Vec<&'static str>>>,
}

impl Mirror {
    pub fn new() -> Self {
        Self::with(&[])
    }

    pub fn with(served: &'static [&'static str]) -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let (url, asked) = (format!("http://{}", server.server_addr()), Arc::new(Mutex::new(Vec::new())));
        let record = asked.clone();
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let (id, name) = wanted(request.url());
                record.lock().unwrap().push(id);
                let _ = match served.contains(&id) {
                    true => {
                        request.respond(Response::from_file(File::open(real_models().join(id).join(name)).unwrap()))
                    }
                    false => request.respond(Response::empty(403)),
                };
            }
        });
        Self { url, asked }
    }

    /// The models that were asked for since the last call.
    pub fn asked(&self) -> Vec<&'static str> {
        let mut asked = std::mem::take(&mut *self.asked.lock().unwrap());
        asked.dedup();
        asked
    }
}

/// The model and the file at `url`. The sizes of Whisper differ only in their repository, which has the model's name.
fn wanted(url: &str) -> (&'static str, &'static str) {
    let files = Model::all().iter().flat_map(|model| model.files.iter().map(move |file| (model, file)));
    let matching = files.filter(|(_, file)| url.ends_with(&format!("/{}", file.path)));
    let (model, file) = matching.min_by_key(|(model, _)| !url.contains(&model.id)).unwrap();
    (&model.id, file.name())
}

/// A port that refuses connections, and that no other test can take.
pub struct Refuser {
    pub url: String,
    socket: TcpSocket,
}

impl Refuser {
    pub fn new() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        Self { url: format!("http://{}", socket.local_addr().unwrap()), socket }
    }

    /// Becomes a translator that gives this for any text, to whoever has the `key` if there is one.
    pub fn translate_as(self, translation: &str, key: Option<&'static str>) -> String {
        let translation = translation.to_owned();
        self.translate_by(move |_| translation.clone(), key)
    }

    /// Likewise, with what `translate` gives for the body of each request.
    pub fn translate_by(
        self,
        translate: impl Fn(&str) -> String + Send + 'static,
        key: Option<&'static str>,
    ) -> String {
        let listener = booth_runtime::block_on(async { self.socket.listen(16)?.into_std() }).unwrap();
        listener.set_nonblocking(false).unwrap();
        let server = Server::from_listener(listener, None).unwrap();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let content = translate(&std::io::read_to_string(request.as_reader()).unwrap_or_default());
                let answer =
                    json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}).to_string();
                let has = |key| request.headers().iter().any(|header| header.value == format!("Bearer {key}"));
                let status = if key.is_none_or(has) { 200 } else { 401 };
                let _ = request.respond(Response::from_string(&answer).with_status_code(status));
            }
        });
        self.url
    }
}

/// The value of `--engine-cmd` for an engine that gives these sources and translations as its first sentences.
pub fn engine_saying(home: &Home, sentences: &[(&str, &str)]) -> String {
    const PROGRAM: &str = r#"
import json, sys
def say(**line): print(json.dumps(line), flush=True)
say(type="ready", segments=True)
size = 51_200
while pcm := sys.stdin.buffer.read(size):
    src, tgt = sentences.pop(0) if sentences else ("", "")
    say(type="turn", ms=len(pcm) // 32, src=src, tgt=tgt)
    say(type="segment")
    size = 25_600
say(type="done")
"#;
    fs::write(home.path("engine.py"), format!("sentences = {}{PROGRAM}", json!(sentences))).unwrap();
    "python3 engine.py".to_owned()
}
