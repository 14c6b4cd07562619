//! Runs a recording through a session, as fast as the engine goes.

use booth_core::wire::{Event, Request, Start, State};
use booth_core::{ClientId, Delivery, Ledger, pcm_to_bytes};
use tokio::sync::mpsc;

use crate::driver::{Driver, Setup};

const READER: ClientId = ClientId(0);

/// The engine failed or refused the direction, so the recording was not interpreted to its end.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EngineFailure(String);

/// Interprets `audio` until it ends or `stop` resolves. Each event goes to `report`, and after each step the ledger goes
/// to `progress`.
pub async fn interpret<E: From<EngineFailure>>(
    setup: Setup,
    mut audio: mpsc::Receiver<Vec<i16>>,
    stop: impl Future<Output = ()>,
    mut report: impl FnMut(&Event) -> Result<(), E>,
    mut progress: impl FnMut(Ledger),
) -> Result<(), E> {
    let mut driver = Driver::new(setup);
    driver.core.handle_request(driver.now(), READER, Request::Start(Start::default()));
    let outcome = async {
        tokio::pin!(stop);
        let mut stopping = false;
        loop {
            while let Some(delivery) = driver.poll_delivery() {
                let (Delivery::Send(_, event) | Delivery::Broadcast(event)) = delivery else { continue };
                report(&event)?;
                match event {
                    Event::Stopped { .. } if driver.core.status().state != State::Failed => return Ok(()),
                    Event::Error(refusal) => return Err(EngineFailure(refusal.message).into()),
                    Event::Status(status) if status.state == State::Failed => {
                        let cause = status.message.unwrap_or_default();
                        return Err(EngineFailure(format!("the engine failed: {cause}")).into());
                    }
                    _ => {}
                }
            }
            progress(driver.core.ledger());
            let pcm = tokio::select! {
                () = driver.wait() => continue,
                pcm = audio.recv(), if driver.core.wants_audio() => pcm,
                () = &mut stop, if !stopping => None,
            };
            match pcm {
                Some(pcm) => driver.core.handle_audio(driver.now(), READER, &pcm_to_bytes(&pcm)),
                None => {
                    stopping = true;
                    driver.core.handle_request(driver.now(), READER, Request::Stop);
                }
            }
        }
    }
    .await;
    driver.close().await;
    outcome
}
