//! The real binary, over real sockets and pipes.
#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "the helpers are test code too")]

mod audience;
mod auto;
mod batch;
#[cfg(target_os = "linux")]
mod call;
mod cli;
mod doctor;
#[cfg(target_os = "linux")]
mod dub;
#[cfg(target_os = "linux")]
mod dub_faults;
#[cfg(target_os = "linux")]
mod dub_rig;
#[cfg(target_os = "linux")]
mod endings;
mod faults;
mod history;
mod hy_simulmt;
mod limits;
mod outputs;
#[cfg(target_os = "linux")]
mod privacy;
mod remote;
mod restarts;
mod session;
mod shipping;
mod stand_ins;
mod subtitles;
mod support;
mod tones;
mod uploads;
mod video;
mod voice;
mod waiting;
mod whisper;
