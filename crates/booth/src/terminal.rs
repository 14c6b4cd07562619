//! Results on stdout; progress and the log on stderr. Nothing is written across a progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use booth_core::wire::Segment;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use tracing::level_filters::LevelFilter;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn start_log(level: LevelFilter) {
    let log = tracing_subscriber::fmt().with_max_level(level).with_target(false).log_internal_errors(false);
    log.with_writer(|| Stderr).init();
}

/// A line of results. Unlike `println!`, it does not panic when the reader has gone.
pub fn print(line: &str) -> io::Result<()> {
    let write = || writeln!(io::stdout(), "{line}");
    // A full pipe blocks, and must not keep the log waiting for the bars.
    if io::stdout().is_terminal() { BARS.suspend(write) } else { write() }
}

/// A line for the person at the terminal.
pub fn note(line: &str) {
    let _ = Stderr.write_all(format!("{line}\n").as_bytes());
}

/// Recognised text as one line that cannot steer the terminal.
pub fn plain(text: &str) -> String {
    text.trim().replace(char::is_control, " ")
}

/// A sentence and its translation, or the one of them that there is.
pub fn caption(segment: &Segment) -> String {
    let (src, tgt) = (plain(&segment.src), plain(&segment.tgt));
    let both = !src.is_empty() && !tgt.is_empty() && src != tgt;
    if both { format!("{src}\n{tgt}\n") } else { src.max(tgt) }
}

struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

/// Progress as a bar, or where stderr is not a terminal, as a log line for each tenth.
pub struct Meter {
    bar: ProgressBar,
    tenths_logged: u64,
}

impl Meter {
    pub fn of_bytes(label: String, total: u64) -> Self {
        Self::new(label, Some(total), "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")
    }

    pub fn of_seconds(label: String, total: Option<u64>) -> Self {
        Self::new(label, total, if total.is_some() { "{msg} {wide_bar} {pos} of {len} s" } else { "{msg} {pos} s" })
    }

    fn new(label: String, total: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = BARS.add(total.map_or_else(ProgressBar::no_length, ProgressBar::new)).with_style(style);
        Self { bar: bar.with_message(label).with_finish(ProgressFinish::AndClear), tenths_logged: 0 }
    }

    pub fn set(&mut self, done: u64) {
        self.bar.set_position(done);
        let tenths = self.bar.length().and_then(|total| (done.min(total) * 10).checked_div(total)).unwrap_or(0);
        if self.bar.is_hidden() && tenths > self.tenths_logged {
            self.tenths_logged = tenths;
            tracing::info!("{}: {tenths}0%", self.bar.message());
        }
    }
}
