//! Runs a recording through a session, as fast as the engine goes.

use booth_core::wire::{Event, Request, Start, State, Status};
use booth_core::{ClientId, Delivery, Ledger, pcm_to_bytes};
use tokio::sync::mpsc;

use crate::driver::{Driver, Setup};

const READER: ClientId = ClientId(0);

/// The engine or the voice failed, so the recording was not interpreted to its end.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ChildFailure(String);

/// Interprets `audio` until it ends or `stop` resolves. Each event goes to `report`, with its WAV if it is speech, and
/// after each step the ledger goes to `progress`.
pub async fn interpret<E: From<ChildFailure>>(
    setup: Setup,
    mut audio: mpsc::Receiver<Vec<i16>>,
    stop: impl Future<Output = ()>,
    mut report: impl FnMut(&Event, Option<&[u8]>) -> Result<(), E>,
    mut progress: impl FnMut(Ledger),
) -> Result<(), E> {
    let start = Start { tts: Some(setup.config.voice), ..Start::default() };
    let mut driver = Driver::new(setup);
    driver.core.handle_request(driver.now(), READER, Request::Start(start));
    let outcome = async {
        tokio::pin!(stop);
        let mut stopping = false;
        loop {
            while let Some(delivery) = driver.poll_delivery() {
                let (event, wav) = match delivery {
                    Delivery::Send(_, event) | Delivery::Broadcast(event) => (event, None),
                    Delivery::Speak(_, event, wav) => (event, Some(wav)),
                    Delivery::Close(_) => continue,
                };
                report(&event, wav.as_deref())?;
                match event {
                    Event::Stopped { .. } => return Ok(check(&driver.core.status())?),
                    Event::Status(status) => check(&status)?,
                    Event::Error(refusal) => check(&driver.core.status()).and(Err(ChildFailure(refusal.message)))?,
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

fn check(status: &Status) -> Result<(), ChildFailure> {
    let voice = status.voice.iter().map(|voice| ("voice", voice.state, &voice.message));
    match voice.chain([("engine", status.state, &status.message)]).find(|&(_, state, _)| state == State::Failed) {
        Some((child, _, cause)) => Err(ChildFailure(format!("the {child} failed: {}", cause.as_deref().unwrap_or("")))),
        None => Ok(()),
    }
}
