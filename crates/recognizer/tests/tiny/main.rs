//! The real sherpa-onnx recognisers, on tiny generated models.
#![expect(clippy::unwrap_used, reason = "the helpers fail the test that calls them")]

mod folders;
mod rescoring;
mod streaming;
mod talk;
