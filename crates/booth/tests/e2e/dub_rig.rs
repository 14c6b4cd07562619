//! A private sound server with null sinks for speakers, and `booth dub` on it.
//!
//! It is PulseAudio, or PipeWire if `BOOTH_TEST_PIPEWIRE` is set.

use std::fs;
use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use booth_protocol::pcm_from_bytes;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Client, Home, PREPARE, Ran, Server, latest};
use crate::tones::{holds, tone};
use crate::waiting::{exit_of, in_time, output_of};

/// The pitch of the voice, which says anything as one tone.
pub const VOICE: f64 = 3_000.0;
const RAW: [&str; 4] = ["--raw", "--format=s16le", "--rate=16000", "--latency-msec=100"];

/// Killed when it is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        Self(command.process_group(0).spawn().expect(PREPARE))
    }

    /// To its whole process group, as a terminal sends Ctrl-C.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} -- -{}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and(self.0.wait());
    }
}

pub struct Rig {
    daemons: Vec<Process>,
    /// Apart from the home, as a socket's path must be short.
    runtime: TempDir,
    pub home: Home,
}

impl Rig {
    pub fn new() -> Self {
        let mut rig = Self { daemons: Vec::new(), runtime: TempDir::new().unwrap(), home: Home::new() };
        rig.start_server();
        rig.pactl("set-default-sink speakers");
        eventually(|| rig.default_sink() == "speakers");
        rig.voice_lasts(0.25);
        rig
    }

    /// The first sink is not the one that the user has chosen, so that falling back on it does not pass for restoring.
    pub fn start_server(&mut self) {
        let pulseaudio = "pulseaudio -n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no \
                          -L module-native-protocol-unix -L module-always-sink";
        let pipewire = ["pipewire", "dbus-run-session wireplumber", "pipewire-pulse"];
        for line in if on_pipewire() { pipewire.to_vec() } else { vec![pulseaudio] } {
            self.daemons.push(Process::start(self.command(line).stderr(Stdio::null())));
            eventually(|| fs::read_dir(self.runtime.path()).unwrap().next().is_some());
        }
        eventually(|| self.command("pactl info").output().expect(PREPARE).status.success());
        self.plug_in("headset");
        self.plug_in("speakers");
        eventually(|| !self.pactl("list short sinks").contains("auto_null"));
    }

    pub fn kill_server(&mut self) {
        self.daemons.drain(..).for_each(|daemon| daemon.signal("KILL"));
    }

    /// Other programs, which keep connecting. PipeWire then fails to tell its clients of some changes of the default.
    pub fn crowd(&self) -> Process {
        Process::start(self.command("sh -c").arg("while pactl stat; do sleep 0.02; done").stdout(Stdio::null()))
    }

    pub fn plug_in(&self, sink: &str) {
        let description = format!("sink_properties=device.description=Desk-{sink}");
        self.pactl(&format!("load-module module-null-sink sink_name={sink} norewinds=1 {description}"));
    }

    pub fn pull_out(&self, device: &str) {
        let modules = self.pactl("list short modules");
        let named = format!("_name={device}");
        let module = modules.lines().find(|line| line.split_whitespace().any(|word| word.ends_with(&named))).unwrap();
        self.pactl(&format!("unload-module {}", module.split('\t').next().unwrap()));
    }

    /// Returns once booth has made its sink anew.
    #[track_caller]
    pub fn settle_after(&self, change: impl FnOnce()) {
        let ours = || {
            let sinks = self.pactl("list short sinks");
            sinks.lines().find_map(|sink| Some(sink.split_once("\tbooth_capture\t")?.0.to_owned()))
        };
        let old = ours();
        change();
        eventually(|| ours().is_some_and(|new| Some(new) != old) && self.default_sink() == "booth_capture");
    }

    /// As a mixer's "terminate playback" does.
    pub fn kill_streams(&self) {
        if on_pipewire() {
            for stream in self.pactl("list sink-inputs").split("object.id = \"").skip(1) {
                self.command("pw-cli destroy").args(stream.split('"').next()).output().unwrap();
            }
            return;
        }
        self.pactl("load-module module-cli-protocol-unix");
        let mut console = UnixStream::connect(self.runtime.path().join("pulse/cli")).unwrap();
        for stream in self.pactl("list short sink-inputs").lines() {
            writeln!(console, "kill-sink-input {}", stream.split('\t').next().unwrap()).unwrap();
        }
        console.shutdown(Shutdown::Write).and(std::io::read_to_string(console)).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env_clear().env("PATH", std::env::var_os("PATH").unwrap()).stdin(Stdio::null());
        command.env("HOME", self.home.path("")).env("XDG_RUNTIME_DIR", self.runtime.path());
        command
    }

    #[track_caller]
    pub fn pactl(&self, args: &str) -> String {
        Ran::from(output_of(&mut self.command(&format!("pactl {args}")))).assert_ok().trim().to_owned()
    }

    pub fn default_sink(&self) -> String {
        self.pactl("get-default-sink")
    }

    /// The default sink, and the modules without their numbers.
    pub fn state(&self) -> (String, Vec<String>) {
        let modules = self.pactl("list short modules");
        let modules = modules.lines().filter_map(|line| Some(line.split_once('\t')?.1.trim().to_owned()));
        (self.default_sink(), modules.collect())
    }

    /// In percent, and whether it is muted.
    pub fn volume(&self, sink: &str) -> (u32, bool) {
        let volume = self.pactl(&format!("get-sink-volume {sink}"));
        let percent = volume.split_whitespace().find_map(|word| word.strip_suffix('%')?.parse().ok());
        (percent.unwrap(), self.pactl(&format!("get-sink-mute {sink}")).ends_with("yes"))
    }

    /// `booth serve`, with a session that has started.
    pub fn serve(&self) -> (Server, Client) {
        let template = self.booth(&[]);
        let envs = template.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let server = Server::start(Home::new(), |command| command.envs(envs).current_dir(self.home.path("")));
        let client = server.speaker();
        (server, client)
    }

    pub fn voice_lasts(&self, seconds: f64) {
        self.home.write_wav("voice.wav", &tone(VOICE, seconds));
    }

    pub fn play_file(&self, file: &Path) -> Process {
        Process::start(self.command("paplay --latency-msec=100").arg(file))
    }

    /// Returns once it is playing.
    #[track_caller]
    pub fn play_tone(&self, hz: f64, flags: &str) -> Process {
        let file = self.home.path(&format!("{hz}.raw"));
        fs::write(&file, tone(hz, 1.0).repeat(300)).unwrap();
        let player = Process::start(
            self.command(&format!("pacat --channels=1 --stream-name=tone-{hz} {flags}")).args(RAW).arg(file),
        );
        eventually(|| self.pactl("list sink-inputs").contains(&format!("tone-{hz}")));
        player
    }

    #[track_caller]
    pub fn listen_to(&self, sink: &str) -> Ear {
        let ear = self.start_ear(sink);
        eventually(|| !ear.pcm().is_empty());
        ear
    }

    pub fn start_ear(&self, sink: &str) -> Ear {
        self.record(&format!("{sink}.monitor"))
    }

    pub fn record(&self, source: &str) -> Ear {
        let file = tempfile::NamedTempFile::new_in(self.home.path("")).unwrap().keep().unwrap();
        let recorder =
            Process::start(self.command(&format!("parec --channels=2 -d {source}")).args(RAW).stdout(file.0));
        Ear { file: file.1, _recorder: recorder }
    }

    pub fn booth(&self, args: &[&str]) -> Command {
        let mut command = self.home.booth(args);
        command.env("XDG_RUNTIME_DIR", self.runtime.path()).env("BOOTH_VOICE_CMD", "cat voice.wav");
        command.env("BOOTH_ENGINE_CMD", self.home.scripted("--captured")).env("BOOTH_MAX_BACKLOG_MS", "600000");
        command
    }

    /// Returns once the session has started.
    #[track_caller]
    pub fn dub(&self, flags: &[&str]) -> Dub {
        self.session("dub", flags)
    }

    /// Likewise for any command that prints a live session's events.
    #[track_caller]
    pub fn session(&self, command: &str, flags: &[&str]) -> Dub {
        let events = tempfile::NamedTempFile::new_in(self.home.path("")).unwrap().keep().unwrap();
        let mut command = self.booth(&[command, "--json", "--log", "warn"]);
        let process = Process::start(command.args(flags).stdin(Stdio::piped()).stdout(events.0));
        let mut dub = Dub { process, events: events.1, dump: PathBuf::new() };
        let started = dub.wait_for(|event| event["type"] == "started");
        dub.dump = self.home.path(&format!("data/dumps/{}.wav", started["session"].as_str().unwrap()));
        dub
    }

    /// Returns once the capture is in place.
    #[track_caller]
    pub fn capturing(&self, flags: &[&str]) -> Dub {
        let dub = self.dub(flags);
        eventually(|| self.default_sink() == "booth_capture");
        dub
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for list in ["info", "list short sinks", "list short sink-inputs", "list short source-outputs"] {
                let mut pactl = self.command(&format!("pactl {list}"));
                let output = in_time(move || pactl.output());
                let said = output.and_then(Result::ok).map(|output| output.stdout).unwrap_or_default();
                eprintln!("pactl {list}:\n{}", String::from_utf8_lossy(&said));
            }
        }
        self.kill_server();
    }
}

/// What a sink has played.
pub struct Ear {
    file: PathBuf,
    _recorder: Process,
}

impl Ear {
    /// The left channel, as the servers differ in how loud they mix two to one.
    pub fn pcm(&self) -> Vec<i16> {
        pcm_from_bytes(&fs::read(&self.file).unwrap()).into_iter().step_by(2).collect()
    }

    #[track_caller]
    pub fn wait_for(&self, hz: f64) {
        eventually(|| holds(&self.pcm(), hz));
    }
}

pub struct Dub {
    pub process: Process,
    events: PathBuf,
    dump: PathBuf,
}

impl Dub {
    pub fn events(&self, kind: &str) -> Vec<Value> {
        self.all_events().into_iter().filter(|event| event["type"] == kind).collect()
    }

    fn all_events(&self) -> Vec<Value> {
        // The last line may be half written.
        let lines = fs::read(&self.events).unwrap();
        lines.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    #[track_caller]
    pub fn wait_for(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(|| self.all_events().iter().any(&wanted));
        self.all_events().into_iter().find(wanted).unwrap()
    }

    /// Gives its message.
    #[track_caller]
    pub fn wait_for_notice(&self, code: &str, active: bool) -> String {
        let notice = self.wait_for(|event| event["code"] == code && event["active"] == active);
        notice["message"].as_str().unwrap().to_owned()
    }

    /// What has reached the engine.
    pub fn heard(&self) -> Vec<i16> {
        pcm_from_bytes(fs::read(&self.dump).unwrap_or_default().get(44..).unwrap_or_default())
    }

    #[track_caller]
    pub fn stop(&mut self, signal: &str) {
        self.process.signal(signal);
        assert!(exit_of(&mut self.process.0).success());
    }
}

impl Drop for Dub {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", latest(&self.all_events()));
        }
    }
}

fn on_pipewire() -> bool {
    std::env::var_os("BOOTH_TEST_PIPEWIRE").is_some()
}

/// Looks less often than its namesake, as each look is dear.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    crate::support::eventually(|| {
        std::thread::sleep(std::time::Duration::from_millis(80));
        holds()
    });
}
