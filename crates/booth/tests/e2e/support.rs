//! Starts booth in a folder of its own, and talks to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::time::Instant;

use booth_protocol::{BLOCK_LEN, pcm_to_bytes};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

pub use crate::waiting::eventually;
use crate::waiting::{PATIENCE, give_up, in_time, output_of};

/// What a test says when a program or a model is missing.
pub const PREPARE: &str = "run scripts/test --prepare first";

/// A home folder with an awkward name, and no way out to the network.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("模型 测试").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The one that is installed in its `bin`, or else the one that was built.
    pub fn booth(&self, args: &[&str]) -> Command {
        let installed = Some(self.path("bin/booth")).filter(|program| program.exists());
        let mut command = Command::new(installed.unwrap_or(env!("CARGO_BIN_EXE_booth").into()));
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "PYENV_ROOT"));
        command
            .env("HOME", self.0.path())
            .env("HF_ENDPOINT", "http://127.0.0.1:9")
            .env("BOOTH_DATA_DIR", self.path("data"));
        command.current_dir(self.0.path()).args(args).stdin(Stdio::null());
        command
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Ran {
        output_of(&mut self.booth(args)).into()
    }

    /// The value of `--engine-cmd` for the scripted engine with these flags.
    pub fn scripted(&self, flags: &str) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/scripted_engine.py");
        format!("python3 '{script}' --log '{}' {flags}", self.path("runs").display())
    }

    /// The pid and the direction of each run of the scripted engine.
    pub fn runs(&self) -> Vec<(String, String)> {
        let log = fs::read_to_string(self.path("runs")).unwrap_or_default();
        log.lines().filter_map(|line| line.split_once(' ')).map(|(pid, rest)| (pid.into(), rest.into())).collect()
    }

    pub fn write_wav(&self, name: &str, pcm: &[u8]) {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels: 1, sample_rate: 16_000, bits_per_sample: 16, sample_format };
        let mut wav = hound::WavWriter::create(self.path(name), spec).unwrap();
        booth_protocol::pcm_from_bytes(pcm).into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn assert_ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, words: &[&str]) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{}", self.stderr);
    }
}

pub struct Server {
    pub process: Child,
    pub port: u16,
    pub home: Home,
}

impl Server {
    #[track_caller]
    pub fn scripted(engine_flags: &str, flags: &[&str]) -> Self {
        let home = Home::new();
        let engine = home.scripted(engine_flags);
        Self::start(home, |command| command.args(["--engine-cmd", &engine]).args(flags))
    }

    #[track_caller]
    pub fn start(home: Home, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut command = home.booth(&["serve", "--port", "0"]);
        command.stdout(Stdio::piped()).stderr(File::create(home.path("log")).unwrap());
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = adjust(&mut command).spawn().unwrap();
        let stdout = process.stdout.take().unwrap();
        let mut server = Self { process, port: 0, home };
        let Some((port, stdout)) = port_from(stdout) else { give_up("booth never gave its address") };
        (server.port, server.process.stdout) = (port, Some(stdout));
        server
    }

    #[track_caller]
    pub fn http(&self, request: &str) -> String {
        http(self.port, request)
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        let response = self.http("GET /api/status HTTP/1.1\nHost: localhost:PORT");
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    pub fn try_connect(&self) -> Result<Client, String> {
        Client::open(self.port, "/ws")
    }

    pub fn connect(&self) -> Client {
        self.try_connect().unwrap()
    }

    /// A client whose session has started.
    #[track_caller]
    pub fn speaker(&self) -> Client {
        let mut client = self.connect();
        client.say(&json!({"type": "start"}));
        client.until("started");
        client
    }

    /// One of booth's own engines.
    pub fn kill_engine(&self) {
        let pattern = ["-KILL", "-P", &self.process.id().to_string(), "-f", "booth engine "];
        assert!(Command::new("pkill").args(pattern).status().expect(PREPARE).success());
    }

    /// To its whole process group, as a terminal sends Ctrl-C.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} -- -{}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and(self.process.wait());
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.home.path("log")).unwrap_or_default());
        }
    }
}

pub struct Client {
    pub socket: WebSocket<TcpStream>,
    pub events: Vec<Value>,
    pub wavs: Vec<Vec<u8>>,
}

impl Client {
    pub fn open(port: u16, path: &str) -> Result<Self, String> {
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let handshake = tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream);
        handshake
            .map(|(socket, _)| Self { socket, events: Vec::new(), wavs: Vec::new() })
            .map_err(|error| error.to_string())
    }

    pub fn say(&mut self, control: &Value) {
        self.socket.send(Message::text(control.to_string())).unwrap();
    }

    pub fn send(&mut self, pcm: &[u8]) {
        self.socket.send(Message::binary(pcm.to_vec())).unwrap();
    }

    #[track_caller]
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let message = match self.socket.read() {
                Ok(Message::Close(_)) => self.give_up("booth closed the socket"),
                Ok(_) if start.elapsed() > PATIENCE => self.give_up("only other events came"),
                Ok(message) => message,
                Err(error) => self.give_up(&format!("the socket gave no more ({error})")),
            };
            match message {
                Message::Binary(wav) => self.wavs.push(wav.to_vec()),
                message => {
                    let event: Value = serde_json::from_str(message.to_text().unwrap()).unwrap();
                    self.events.push(event.clone());
                    if wanted(&event) {
                        return event;
                    }
                }
            }
        }
    }

    #[track_caller]
    fn give_up(&self, why: &str) -> ! {
        give_up(&format!("{why}. {}", latest(&self.events)))
    }

    #[track_caller]
    pub fn until(&mut self, kind: &str) -> Value {
        self.wait_for(|event| event["type"] == kind)
    }

    #[track_caller]
    pub fn until_notice(&mut self, code: &str, active: bool) -> Value {
        self.wait_for(|event| event["type"] == "notice" && event["code"] == code && event["active"] == active)
    }

    #[track_caller]
    pub fn ledger(&mut self) -> Value {
        self.say(&json!({"type": "ping"}));
        balanced(self.until("pong")["ledger"].take())
    }

    #[track_caller]
    pub fn stop(&mut self) -> Value {
        self.say(&json!({"type": "stop"}));
        let ledger = balanced(self.until("stopped")["ledger"].take());
        assert_eq!(ledger["pending_ms"], 0);
        ledger
    }

    pub fn joined(&self, kind: &str, field: &str) -> String {
        self.events.iter().filter(|event| event["type"] == kind).map(|event| event[field].as_str().unwrap()).collect()
    }
}

/// The port in the first line that `booth serve` prints.
fn port_from(mut stdout: ChildStdout) -> Option<(u16, ChildStdout)> {
    in_time(move || {
        let mut line = String::new();
        BufReader::new(&mut stdout).read_line(&mut line).ok()?;
        Some((line.trim().rsplit(':').next()?.parse().ok()?, stdout))
    })?
}

/// The whole response to `request`, in which `PORT` stands for the port.
#[track_caller]
pub fn http(port: u16, request: &str) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let request = request.replace("PORT", &port.to_string()).replace('\n', "\r\n");
    stream.write_all(format!("{request}\r\nConnection: close\r\n\r\n").as_bytes()).unwrap();
    let mut response = String::new();
    if let Err(error) = stream.set_read_timeout(Some(PATIENCE)).and_then(|()| stream.read_to_string(&mut response)) {
        give_up(&format!("the answer to {request:?} stopped at {response:?} ({error})"));
    }
    response
}

fn balanced(ledger: Value) -> Value {
    let parts = ["processed_ms", "pending_ms", "dropped_ms", "rejected_ms"];
    assert_eq!(ledger["received_ms"], parts.iter().map(|part| ledger[part].as_u64().unwrap()).sum::<u64>());
    ledger
}

/// Loud blocks that the scripted engine calls by these names.
pub fn blocks(names: impl IntoIterator<Item = i16>) -> Vec<u8> {
    let tone = || (1..BLOCK_LEN).map(|at| if at % 32 < 16 { 3_000 } else { -3_000 });
    names.into_iter().flat_map(|name| pcm_to_bytes(&Vec::from_iter([name].into_iter().chain(tone())))).collect()
}

pub fn translation(names: impl IntoIterator<Item = i16>) -> String {
    names.into_iter().map(|name| format!(" t{name}.")).collect()
}

/// For the message of a test that has failed.
pub fn latest(events: &[Value]) -> String {
    let latest = events[events.len().saturating_sub(20)..].iter().map(|event| format!("\n{event}"));
    format!("The latest events were:{}", String::from_iter(latest))
}

pub fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().expect(PREPARE).stdout;
    state.trim_ascii().first().is_some_and(|&state| state != b'Z')
}

/// The folder into which scripts/test has fetched the real models.
pub fn real_models() -> PathBuf {
    let default = || directories::BaseDirs::new().unwrap().cache_dir().join("booth/models");
    let models = std::env::var_os("BOOTH_MODELS_DIR").map_or_else(default, PathBuf::from);
    let fetched = ["whisper-small", "piper-ljspeech", "kokoro"].iter().all(|model| models.join(model).is_dir());
    assert!(fetched, "{} lacks a model: {PREPARE}", models.display());
    models
}

pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data").join(name)
}
