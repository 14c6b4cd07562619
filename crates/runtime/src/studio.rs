//! Runs recordings through sessions, one after another and as fast as the engine goes.

use booth_protocol::wire::{Event, Request, Start};
use booth_protocol::{Ledger, Record};
use tokio::sync::{mpsc, watch};

use crate::driver::Setup;
use crate::solo::{ChildFailure, Solo};

/// Keeps its engine and its voice loaded from one recording to the next.
pub struct Studio {
    setup: Setup,
    /// `None` until it is needed, and after a failure.
    solo: Option<Solo>,
    is_held: watch::Receiver<bool>,
}

/// One recording.
pub struct Take {
    /// Its settings, where they are not the studio's.
    pub start: Start,
    /// For the history.
    pub title: Option<String>,
    /// It ends when this closes.
    pub audio: mpsc::Receiver<Vec<i16>>,
}

impl Studio {
    /// Starts nothing yet.
    pub fn new(setup: Setup) -> Self {
        Self { setup, solo: None, is_held: watch::channel(false).1 }
    }

    /// One that gives its engine no audio while `is_held`.
    pub fn held_by(self, is_held: watch::Receiver<bool>) -> Self {
        Self { is_held, ..self }
    }

    /// Interprets a take until it ends or `stop` resolves. Each event goes to `report`, with its WAV if it is speech,
    /// and after each step the ledger goes to `progress`.
    pub async fn interpret<E: From<ChildFailure>>(
        &mut self,
        Take { start, mut title, mut audio }: Take,
        stop: impl Future<Output = ()>,
        mut report: impl FnMut(&Event, Option<&[u8]>) -> Result<(), E>,
        mut progress: impl FnMut(Ledger),
    ) -> Result<(), E> {
        let start = Start { tts: start.tts.or(Some(self.setup.config.voice)), ..start };
        let solo = match &mut self.solo {
            Some(solo) => {
                solo.request(Request::Start(start));
                solo
            }
            none => {
                let mut setup = self.setup.clone();
                setup.config.defaults.direction = start.direction.unwrap_or(setup.config.defaults.direction);
                none.insert(Solo::start(setup, start))
            }
        };
        let outcome = async {
            tokio::pin!(stop);
            let (mut stopping, mut session) = (false, None);
            loop {
                let goes_on = solo.deliver(&mut |event, wav| {
                    if let Event::Started { session: id, .. } = event {
                        session = Some(id.clone());
                    }
                    report(event, wav)
                })?;
                if !goes_on {
                    return Ok(());
                }
                // Until its session starts, the ledger is that of the take before.
                if let Some(session) = &session {
                    if let Some(title) = title.take() {
                        solo.driver.record(Record::Titled { session: session.clone(), title });
                    }
                    progress(solo.driver.core.ledger());
                }
                let hungry = solo.driver.core.wants_audio() && !*self.is_held.borrow_and_update();
                let pcm = tokio::select! {
                    () = solo.driver.wait() => continue,
                    Ok(()) = self.is_held.changed() => continue,
                    pcm = audio.recv(), if hungry => pcm,
                    () = &mut stop, if !stopping => None,
                };
                match pcm {
                    Some(pcm) => solo.audio(&pcm),
                    None => {
                        stopping = true;
                        solo.request(Request::Stop);
                    }
                }
            }
        }
        .await;
        if outcome.is_err() {
            self.close().await;
        }
        outcome
    }

    /// Ends the children, and finishes the history. A later take starts them again.
    pub async fn close(&mut self) {
        if let Some(solo) = self.solo.take() {
            solo.driver.close().await;
        }
    }
}
