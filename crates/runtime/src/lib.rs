//! The clock, processes and files round [`booth_core::Interpreter`], which makes every decision.
//!
//! A [`Driver`] is that loop. A [`Studio`] runs one for recordings, [`dub`] for the computer's sound, and a [`Call`] two.

mod call;
mod child;
mod driver;
mod dub;
mod dump;
pub mod glossary_file;
mod log;
mod solo;
mod studio;

use std::io;
use std::time::Duration;

pub use call::Call;
pub use child::{Choice, Launch, Prepare, Report};
pub use driver::{Driver, Setup};
pub use dub::dub;
pub use log::Log;
pub use solo::ChildFailure;
pub use studio::{Studio, Take};

/// How long the last sentence may take once the program is told to end.
pub const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(8);

/// Runs `job` on this thread alone: the work is in the children, which should have the cores.
pub fn block_on<T, E: From<io::Error>>(job: impl Future<Output = Result<T, E>>) -> Result<T, E> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(job)
}
