//! Runs one child process from the fetching of its model to its exit, and reports each step as a [`ChildEvent`].

use std::ffi::OsString;
use std::io;
use std::ops::ControlFlow;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use booth_core::{ChildEvent, EngineProfile};
use booth_process::{Group, Tail};
use booth_protocol::wire::Progress;
use booth_protocol::{Cause, Why};
use serde::de::{self, DeserializeOwned};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, Command};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

/// The core gives a child a few messages at a time, so only one that answers without reading can fill this.
const INPUT_QUEUE: usize = 128;
const STDERR_TAIL_BYTES: usize = 1_500;
const JUNK_LINES_LOGGED: u32 = 3;
/// How long the pipes of a dead child may stay open, held by something that has left its group.
const PIPE_PATIENCE: Duration = Duration::from_secs(2);
const CANCELLED: &str = "the download was cancelled. It goes on from where it was when you start again";

/// Is told how far a download has come, and which files are still missing. It breaks to cancel the download.
pub type Report<'a> = &'a mut dyn FnMut(Progress, Vec<String>) -> ControlFlow<()>;

/// Makes a child's model ready. It may block for minutes.
pub type Prepare = Arc<dyn Fn(Report) -> Result<Option<Choice>, Cause> + Send + Sync>;

/// The child that a preparation has settled on.
pub struct Choice {
    /// To be run in place of the launch that was prepared. It is prepared too.
    pub launch: Launch,
    /// What it can do, if it is an engine.
    pub profile: Option<EngineProfile>,
}

/// How to start a child.
#[derive(Clone, Default)]
pub struct Launch {
    /// The program, which is run directly and never by a shell.
    pub program: OsString,
    /// Its arguments.
    pub args: Vec<OsString>,
    /// Variables to add to its environment.
    pub env: Vec<(&'static str, String)>,
    /// Run before each start.
    pub prepare: Option<Prepare>,
    /// Whether it gets only the processor time that nothing else wants.
    pub gives_way: bool,
}

/// The lines of a child's stdout.
pub trait Protocol: DeserializeOwned + Send + 'static {
    /// A longer line is junk.
    const MAX_LINE_BYTES: usize;
}

impl Protocol for booth_protocol::child::Line {
    const MAX_LINE_BYTES: usize = booth_protocol::child::MAX_MESSAGE_BYTES;
}

impl Protocol for booth_protocol::voice::Line {
    const MAX_LINE_BYTES: usize = booth_protocol::voice::MAX_LINE_BYTES;
}

/// The handle of a running child. Dropping it kills the child.
pub struct Child {
    input: Option<mpsc::Sender<Vec<u8>>>,
    alive: Option<oneshot::Sender<()>>,
}

impl Child {
    pub fn spawn<L: Protocol>(
        launch: Launch,
        env: Vec<(&'static str, String)>,
        events: mpsc::Sender<ChildEvent<L>>,
    ) -> Self {
        let (input, queued) = mpsc::channel(INPUT_QUEUE);
        let (alive, mut killed) = oneshot::channel();
        tokio::spawn(async move {
            let prepared = tokio::select! {
                biased;
                prepared = prepare(launch, &events) => prepared,
                _ = &mut killed => Err(Why::DownloadCancelled.worded(CANCELLED)),
            };
            let last = match prepared {
                Ok(launch) => run(&launch, env, queued, killed, &events).await.unwrap_or_else(|error| {
                    let program = launch.program.display();
                    let why = Why::CannotRun { program: program.to_string(), said: error.to_string() };
                    ChildEvent::Unavailable(
                        why.worded(format!("cannot run {program}: {error}. Check its path and permissions")),
                    )
                }),
                Err(reason) => ChildEvent::Unavailable(reason),
            };
            let _ = events.send(last).await;
        });
        Self { input: Some(input), alive: Some(alive) }
    }

    pub fn write(&mut self, bytes: Vec<u8>) {
        if let Some(Err(mpsc::error::TrySendError::Full(_))) = self.input.as_ref().map(|input| input.try_send(bytes)) {
            tracing::warn!("killing a child that answers without reading its input");
            self.kill();
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn kill(&mut self) {
        self.alive = None;
    }
}

/// On a thread of its own, because the runtime would wait for a download before it let the program end. Dropped, it
/// cancels the download, which then reports nothing more.
async fn prepare<L: Protocol>(launch: Launch, events: &mpsc::Sender<ChildEvent<L>>) -> Result<Launch, Cause> {
    let Some(job) = launch.prepare.clone() else { return Ok(launch) };
    let ((finished, outcome), gives_way) = (oneshot::channel(), launch.gives_way);
    let (reports, mut reported) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut report = |progress, missing| match reports.blocking_send(ChildEvent::Fetching { progress, missing }) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        let _ = finished.send(job(&mut report));
    });
    while let Some(event) = reported.recv().await {
        let _ = events.send(event).await;
    }
    let choice = outcome.await.map_err(|_| Why::DownloadCancelled.worded("the download ended unexpectedly"))??;
    let Some(Choice { launch, profile }) = choice else { return Ok(launch) };
    if let Some(profile) = profile {
        let _ = events.send(ChildEvent::Chosen(profile.into())).await;
    }
    Ok(Launch { gives_way, ..launch })
}

async fn run<L: Protocol>(
    launch: &Launch,
    env: Vec<(&'static str, String)>,
    input: mpsc::Receiver<Vec<u8>>,
    killed: oneshot::Receiver<()>,
    events: &mpsc::Sender<ChildEvent<L>>,
) -> io::Result<ChildEvent<L>> {
    let group = Group::new()?;
    let mut command = Command::new(&launch.program);
    command.args(&launch.args).envs(env).envs(launch.env.clone()).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    group.admit(command.as_std_mut());
    let mut process = command.spawn()?;
    group.receive(process.id().unwrap_or_default())?;
    if launch.gives_way {
        group.give_way();
    }
    let (Some(stdin), Some(stdout), Some(stderr)) =
        (process.stdin.take(), process.stdout.take(), process.stderr.take())
    else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let _ = events.send(ChildEvent::Spawned).await;
    let writer = tokio::spawn(write_input(stdin, input));

    let mut tail = Tail::new(STDERR_TAIL_BYTES);
    let status = {
        let reading = async { tokio::join!(read_lines(stdout, events), read_tail(stderr, &mut tail)) };
        let ending = async {
            let status = tokio::select! {
                status = process.wait() => status,
                _ = killed => process.kill().await.and(process.wait().await),
            };
            drop(group);
            status
        };
        tokio::pin!(reading, ending);
        tokio::select! {
            _ = &mut reading => ending.await,
            status = &mut ending => {
                let _ = timeout(PIPE_PATIENCE, reading).await;
                status
            }
        }
    };
    writer.abort();
    Ok(ChildEvent::Exited {
        clean: status.as_ref().is_ok_and(ExitStatus::success),
        status: status.map_or_else(|error| error.to_string(), |status| status.to_string()),
        stderr: tail.into_text(),
    })
}

async fn write_input(mut stdin: ChildStdin, mut input: mpsc::Receiver<Vec<u8>>) {
    // A failed write means that the child is gone, which its exit reports better.
    while let Some(bytes) = input.recv().await
        && stdin.write_all(&bytes).await.is_ok()
    {}
}

async fn read_lines<L: Protocol>(stdout: impl AsyncRead + Unpin, events: &mpsc::Sender<ChildEvent<L>>) {
    let mut reader = BufReader::new(stdout);
    let mut bytes = Vec::new();
    let (mut logged, mut cut) = (0, false);
    loop {
        bytes.clear();
        let piece = (&mut reader).take(L::MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes).await;
        let Ok(length @ 1..) = piece else { return };
        // The rest of a line that is too long is not another line.
        if std::mem::replace(&mut cut, length > L::MAX_LINE_BYTES && !bytes.ends_with(b"\n")) {
            continue;
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = if cut { Err(de::Error::custom("it is too long")) } else { serde_json::from_str(&text) };
        let event = line.map(ChildEvent::Line).unwrap_or_else(|error| {
            if logged < JUNK_LINES_LOGGED {
                logged += 1;
                let start: String = text.trim_end().chars().take(120).collect();
                tracing::warn!("passing over a line from a child ({error}): {start:?}");
            }
            ChildEvent::Junk
        });
        if events.send(event).await.is_err() {
            return;
        }
    }
}

async fn read_tail(mut stderr: ChildStderr, tail: &mut Tail) {
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        tracing::debug!("child: {}", String::from_utf8_lossy(&buffer[..length]).trim_end());
        tail.push(&buffer[..length]);
    }
}

#[cfg(test)]
mod tests {
    use booth_protocol::child::{Line, MAX_MESSAGE_BYTES};

    use super::*;

    #[tokio::test]
    async fn no_part_of_a_line_that_is_too_long_is_obeyed_and_it_counts_once() {
        let ack = r#"{"type":"ack"}"#;
        let room = " ".repeat(MAX_MESSAGE_BYTES - ack.len());
        let output = format!("{room}{ack}\n{ack}{room} \n{room}{room}{room}{ack}\n{ack}");
        let (reports, mut events) = mpsc::channel(16);
        read_lines(output.as_bytes(), &reports).await;
        let ack = || ChildEvent::Line(Line::Ack);
        let read = Vec::from_iter(std::iter::from_fn(|| events.try_recv().ok()));
        assert_eq!(read, [ack(), ChildEvent::Junk, ChildEvent::Junk, ack()]);
    }
}
