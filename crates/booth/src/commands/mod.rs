//! One file for each command.

mod dubbed_track;
mod interpret;
mod models;
mod output;
mod serve;

pub use interpret::interpret;
pub use models::models;
pub use serve::serve;

/// Runs `job` on this thread alone: the work is in the children, which should have the cores.
fn block_on<T>(job: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(job)
}
