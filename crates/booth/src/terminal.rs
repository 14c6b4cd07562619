//! Results on stdout; progress and the log on stderr. Nothing is written across a progress bar.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};

use booth_history::export::gap_mark;
use booth_models::Model;
use booth_protocol::wire::{Event, Gap, Segment};
use booth_protocol::{Direction, Language};
use indicatif::{DecimalBytes, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use tracing::level_filters::LevelFilter;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
/// Held while the bars are drawn, or a line is written in their place.
static SCREEN: Mutex<()> = Mutex::new(());
/// Asked at the start, as a terminal that has been closed no longer says that it is one.
static PRINTS_TO_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
static READER_MAY_GO: AtomicBool = AtomicBool::new(false);

pub fn start_log(level: LevelFilter) {
    LazyLock::force(&PRINTS_TO_TERMINAL);
    let log = tracing_subscriber::fmt().with_max_level(level).with_target(false).log_internal_errors(false);
    log.with_writer(|| Stderr).init();
}

/// A line of results. Unlike `println!`, it does not panic when the reader has gone.
pub fn print(line: &str) -> io::Result<()> {
    let write = || writeln!(io::stdout(), "{line}");
    if *PRINTS_TO_TERMINAL {
        // A closed terminal fails before its hangup has come, which is what ends the session in good order.
        let _ = in_place_of_bars(write);
        return Ok(());
    }
    // A full pipe blocks, and must not keep the log waiting for the bars.
    match write() {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe && READER_MAY_GO.load(Ordering::Relaxed) => Ok(()),
        outcome => outcome,
    }
}

/// The signal that ends booth ends a `| tee` too, and that must not cut the last sentence short.
pub fn let_reader_go() {
    READER_MAY_GO.store(true, Ordering::Relaxed);
}

/// They come back at their next step. `MultiProgress::suspend` would panic if the terminal has been closed.
fn in_place_of_bars<T>(write: impl FnOnce() -> T) -> T {
    let _screen = SCREEN.lock();
    let _ = BARS.clear();
    write()
}

/// A line for the person at the terminal.
pub fn note(line: &str) {
    let _ = Stderr.write_all(format!("{line}\n").as_bytes());
}

/// Recognised text as one line that cannot steer the terminal.
pub fn plain(text: &str) -> String {
    text.trim().replace(char::is_control, " ")
}

/// What a person is shown of `event`: a sentence with its translation, or the mark of a gap.
pub fn caption(event: &Event, direction: Direction) -> Option<String> {
    match event {
        Event::Segment(segment) => match &sides(segment)[..] {
            [alone] => Some(alone.clone()),
            lines => Some(lines.join("\n") + "\n"),
        },
        Event::Gap(gap) => Some(format!("{} {}\n", clock(gap.start_ms), gap_line(gap, direction.target))),
        _ => None,
    }
}

/// The source and the translation, each once, and a mark if the translation is not whole.
pub fn sides(segment: &Segment) -> Vec<String> {
    let mut sides = vec![plain(&segment.src), plain(&segment.tgt)];
    sides.dedup();
    sides.retain(|side| !side.is_empty());
    if let (Some(first), Some(side)) = (sides.first_mut(), segment.side) {
        *first = format!("{side}: {first}");
    }
    let mark = match segment.direction.target {
        Language::ZH => "[译文缺失]",
        Language::ZH_TW => "[譯文缺失]",
        _ => "[translation missing]",
    };
    sides.extend(segment.untranslated.then(|| mark.to_owned()));
    sides
}

pub fn gap_line(gap: &Gap, reader: Language) -> String {
    format!("{} {:.1} s", gap_mark(gap.reason, reader), gap.end_ms.saturating_sub(gap.start_ms) as f64 / 1000.0)
}

pub fn clock(ms: u64) -> String {
    format!("{}:{:02}:{:02}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60)
}

struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        in_place_of_bars(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

pub fn download_meter(model: &Model, total: u64, folder: &Path) -> Box<dyn FnMut(u64)> {
    tracing::info!("downloading {} ({}) to {}", model.id, DecimalBytes(total), folder.display());
    let mut meter = Meter::of_bytes(model.id.clone(), total);
    Box::new(move |done| meter.set(done))
}

/// Progress as a bar, or where stderr is not a terminal, as a log line for each tenth.
pub struct Meter {
    bar: ProgressBar,
    tenths_logged: u64,
}

impl Meter {
    fn of_bytes(label: String, total: u64) -> Self {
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
        let screen = SCREEN.lock();
        self.bar.set_position(done);
        drop(screen);
        let tenths = self.bar.length().and_then(|total| (done.min(total) * 10).checked_div(total)).unwrap_or(0);
        if self.bar.is_hidden() && tenths > self.tenths_logged {
            self.tenths_logged = tenths;
            tracing::info!("{}: {tenths}0%", self.bar.message());
        }
    }
}
