//! What the person at the terminal should know of a live session. Never what was said.

use booth_protocol::wire::{Event, State};

/// Remembers what it has said, so that it says only what has changed.
#[derive(Default)]
pub struct Log {
    engine: Option<State>,
    voice: Option<State>,
}

impl Log {
    /// Logs `event`, if it is news.
    pub fn write(&mut self, event: &Event) {
        match event {
            Event::Status(status) => {
                log_state(&mut self.engine, "engine", &status.engine, status.state, status.message.as_deref());
                if let Some(voice) = &status.voice {
                    log_state(&mut self.voice, "voice", &voice.name, voice.state, voice.message.as_deref());
                }
            }
            Event::Started { session, direction, .. } => tracing::info!("session {session}: {direction}"),
            Event::Notice(notice) if notice.active => tracing::warn!("{}: {}", notice.name(), notice.message),
            Event::Stopped { ledger, .. } => tracing::info!("session over: {}", booth_protocol::json(ledger)),
            _ => {}
        }
    }
}

fn log_state(logged: &mut Option<State>, role: &str, name: &str, state: State, cause: Option<&str>) {
    match cause {
        _ if logged.replace(state) == Some(state) => {}
        Some(cause) => tracing::warn!("{role} {name}: {state}: {cause}"),
        None => tracing::info!("{role} {name}: {state}"),
    }
}
