//! The thread that reads the loopback. It hears every output, and outlasts a change of the default one.
//!
//! Whatever booth starts is in its process tree and so is not heard: a browser, for one.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use booth_protocol::Why;
use wasapi::{AudioCaptureClient, AudioClient, Direction, Handle, SampleType, StreamMode, WasapiError, WaveFormat};

use super::gaps::Gaps;
use super::mixer::open_com;
use crate::capture::{Error, Feed, Format};

/// A loopback has no format of its own, and fails when asked for one. This is the one that is known to work.
const FORMAT: Format = Format { rate: 48_000, channels: 2 };
const CHANNELS: usize = FORMAT.channels as usize;
/// 200 ms, in tenths of a microsecond: how long this thread may be held up. Packets still come as they are ready.
const BUFFER: i64 = 2_000_000;
/// Several packets' time, and the longest that a stop waits.
const WAIT_MS: u32 = 50;

pub struct Loopback {
    controls: Arc<Controls>,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

struct Controls {
    stop: AtomicBool,
    /// The bits of an `f32`.
    gain: AtomicU32,
}

impl Loopback {
    pub fn start(feed: Feed) -> Result<Self, Error> {
        let controls = Arc::new(Controls { stop: false.into(), gain: 1f32.to_bits().into() });
        let (started, has_started) = sync_channel(1);
        let theirs = controls.clone();
        let thread = thread::Builder::new().name("loopback".into()).spawn(move || run(&feed, &theirs, &started));
        let thread = thread.map_err(|error| Error::of_system(format!("cannot start the capture's thread: {error}")))?;
        let mut loopback = Self { controls, thread: Some(thread) };
        match has_started.recv() {
            Ok(()) => Ok(loopback),
            Err(_) => Err(loopback.why_it_ended()),
        }
    }

    pub fn set_gain(&self, gain: f32) {
        self.controls.gain.store(gain.to_bits(), Ordering::Relaxed);
    }

    pub fn check(&mut self) -> Result<(), Error> {
        if self.thread.as_ref().is_none_or(JoinHandle::is_finished) { Err(self.why_it_ended()) } else { Ok(()) }
    }

    fn why_it_ended(&mut self) -> Error {
        match self.thread.take().map(JoinHandle::join) {
            Some(Ok(Err(error))) => error,
            // `wasapi` panics if the sound service goes in the middle of a read.
            _ => broke_off("its thread ended"),
        }
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.controls.stop.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn run(feed: &Feed, controls: &Controls, started: &SyncSender<()>) -> Result<(), Error> {
    open_com();
    // Microsoft promises this from build 20348, but it is reported to work earlier: so it is tried, whatever the build.
    let stream = Stream::open().map_err(|error| {
        Error::new(Why::OldSystem, format!(
            "Windows will not capture the other programs' sound: {error}. That needs Windows 11, or Windows 10 from \
             version 2004. Otherwise use a browser tab, or --capture-cmd"
        ))
    })?;
    let _ = started.send(());
    let outcome = stream.copy_into(feed, controls);
    let _ = stream.client.stop_stream();
    outcome.map_err(broke_off)
}

fn broke_off(why: impl std::fmt::Display) -> Error {
    Error::of_system(format!("the capture broke off: {why}. Check that the Windows Audio service runs"))
}

/// The event is last, so that it is closed after those that signal it.
struct Stream {
    packets: AudioCaptureClient,
    client: AudioClient,
    event: Handle,
}

impl Stream {
    fn open() -> Result<Self, WasapiError> {
        // `false` captures all but our tree, whatever the crate's comment says.
        let mut client = AudioClient::new_application_loopback_client(std::process::id(), false)?;
        let format = WaveFormat::new(32, 32, &SampleType::Float, FORMAT.rate as usize, CHANNELS, None);
        let mode = StreamMode::EventsShared { autoconvert: true, buffer_duration_hns: BUFFER };
        client.initialize_client(&format, &Direction::Capture, &mode)?;
        let stream = Self { event: client.set_get_eventhandle()?, packets: client.get_audiocaptureclient()?, client };
        stream.client.start_stream()?;
        Ok(stream)
    }

    fn copy_into(&self, feed: &Feed, controls: &Controls) -> Result<(), WasapiError> {
        let (mut inlet, mut gaps, mut bytes) = (feed.inlet(FORMAT), Gaps::new(FORMAT.rate), VecDeque::new());
        while !controls.stop.load(Ordering::Relaxed) {
            // Silence may come as no packets at all, so a timeout is no failure. A dead stream fails just below.
            if self.event.wait_for_event(WAIT_MS).is_err() {
                gaps.fell_quiet();
            }
            while self.packets.get_next_packet_size()?.is_some_and(|frames| frames > 0) {
                bytes.clear();
                let packet = self.packets.read_from_device_to_deque(&mut bytes)?;
                let (samples, _) = bytes.make_contiguous().as_chunks();
                let is_discontinuous = packet.flags.data_discontinuity && !packet.flags.timestamp_error;
                inlet.lose(CHANNELS * gaps.lost_before(packet.timestamp, samples.len() / CHANNELS, is_discontinuous));
                let gain = f32::from_bits(controls.gain.load(Ordering::Relaxed));
                // A silent packet's bytes are whatever was there before.
                inlet.push(samples.iter().map(|&sample| match packet.flags.silent {
                    true => 0.0,
                    false => (gain * f32::from_le_bytes(sample)).clamp(-1.0, 1.0),
                }));
            }
        }
        Ok(())
    }
}
