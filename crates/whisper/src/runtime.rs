//! The process's one ONNX Runtime.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ort::environment::Environment;
use ort::ep::CPU;
use ort::logging::LogLevel;
use ort::session::Session;
use ort::session::builder::SessionBuilder;

use crate::Error;

/// Starts a session that computes on `threads` threads, loading ONNX Runtime from `lib_dir` the first time.
pub fn session_builder(lib_dir: &Path, threads: NonZeroUsize) -> Result<SessionBuilder, Error> {
    Ok(Session::builder(&environment(lib_dir)?)?
        .with_intra_threads(threads.get())?
        // A waiting thread that spins takes the core from the voice and the server.
        .with_intra_op_spinning(false)?
        // Shapes differ from run to run, so a plan made for one is never used again.
        .with_memory_pattern(false)?
        // An arena keeps its largest run's memory for good, and shares it with nothing.
        .with_execution_providers([CPU::default().with_arena_allocator(false).build()])?
        .with_flush_to_zero()?
        .with_log_level(LogLevel::Error)?)
}

fn environment(lib_dir: &Path) -> Result<Environment, Error> {
    static SHARED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(environment) = shared.as_ref() {
        return Ok(environment.clone());
    }
    let path = lib_dir.join(format!("{DLL_PREFIX}onnxruntime{DLL_SUFFIX}"));
    let builder = ort::init_from(&path).map_err(|cause| Error::Library { path, cause: cause.to_string() })?;
    Ok(shared.insert(builder.with_telemetry(false).build()?).clone())
}
