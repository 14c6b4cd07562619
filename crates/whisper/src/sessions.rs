//! The two graphs as ONNX Runtime holds them.
//!
//! A session keeps the threads that it was made with. So other threads take new sessions, which are made aside.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

use ort::session::Session;

use crate::config::Config;
use crate::weights::Weights;
use crate::{Error, cache, graphs, session_builder};

#[derive(Clone, Copy)]
enum Part {
    Encoder,
    Decoder,
}

/// All that a session is made from.
pub(crate) struct Source {
    pub dir: PathBuf,
    pub lib_dir: PathBuf,
    pub config: Arc<Config>,
}

pub(crate) struct Sessions {
    pub encoder: Session,
    pub decoder: Session,
    /// Tokens' embeddings are read from here as they are needed: their table is large, and little of it is used.
    pub weights: Weights,
    source: Arc<Source>,
    /// Those that are being made.
    coming: Option<Receiver<(Part, Result<Session, Error>)>>,
}

impl Source {
    fn weights(&self) -> Result<Weights, Error> {
        Weights::open(&self.dir.join("model.safetensors"))
    }

    fn load(&self, part: Part, threads: NonZeroUsize) -> Result<Session, Error> {
        let Self { dir, lib_dir, config } = self;
        let weights = self.weights()?;
        let source = [weights.fingerprint()?, format!("{config:?}").into_bytes()].concat();
        let mut builder = session_builder(lib_dir, threads)?;
        let folder = |version| dir.join(format!("graphs-v{version}"));
        let (name, build): (_, fn(&Weights, &Config) -> _) = match part {
            Part::Encoder => ("encoder.graph", graphs::encoder),
            Part::Decoder => ("decoder.graph", graphs::decoder),
        };
        let graph = cache::read_or_build(&folder(graphs::VERSION).join(name), &source, || {
            // Those of an earlier booth are as large, and of no more use.
            (1..graphs::VERSION).for_each(|version| drop(std::fs::remove_dir_all(folder(version))));
            build(&weights, config)
        })?;
        Ok(builder.commit_from_memory(&graph)?)
    }
}

impl Sessions {
    pub fn load(source: Source, threads: NonZeroUsize) -> Result<Self, Error> {
        // The larger goes first: loading takes a few times a graph's size for a moment.
        let decoder = source.load(Part::Decoder, threads)?;
        Ok(Self {
            encoder: source.load(Part::Encoder, threads)?,
            decoder,
            weights: source.weights()?,
            source: source.into(),
            coming: None,
        })
    }

    pub fn set_threads(&mut self, threads: NonZeroUsize) {
        // With no room in the channel, the second is begun only once the first has been taken, which saves memory.
        let (source, (made, coming)) = (self.source.clone(), sync_channel(0));
        std::thread::spawn(move || {
            [Part::Encoder, Part::Decoder].into_iter().all(|part| made.send((part, source.load(part, threads))).is_ok())
        });
        self.coming = Some(coming);
    }

    /// Takes a new session if one is ready. If it could not be made, the old one serves.
    pub fn renew(&mut self) {
        match self.coming.as_ref().map(Receiver::try_recv) {
            Some(Ok((Part::Encoder, Ok(session)))) => self.encoder = session,
            Some(Ok((Part::Decoder, Ok(session)))) => self.decoder = session,
            Some(Ok((_, Err(error)))) => tracing::warn!("cannot change Whisper's threads: {error}"),
            Some(Err(TryRecvError::Disconnected)) => self.coming = None,
            Some(Err(TryRecvError::Empty)) | None => return,
        }
        // Loading takes several times a graph's size.
        booth_system::release_memory();
    }
}
