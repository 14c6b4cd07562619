//! What can go wrong, in words that say how to mend it. Each message is complete: none has a source to print.

/// Why there is no speech.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages document the fields")]
pub enum Error {
    /// There is no such voice.
    #[error("there is no voice called {name:?}; the voices are {known}")]
    Unknown { name: String, known: String },
}
