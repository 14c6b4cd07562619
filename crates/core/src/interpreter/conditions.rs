//! The backlog gate, and the reasons that a session can have for going quiet, each in words that say what to do.

use std::time::Duration;

use booth_protocol::Samples;
use booth_protocol::wire::Source;

use super::Interpreter;
use crate::Pace;
use crate::session::Session;
use crate::supervisor::Phase;

/// After a restart or a resume, the audio that piled up meanwhile is worth waiting for.
const CATCH_UP_BACKLOG: Samples = Samples::from_ms(15_000);
/// A resuming client needs a moment to send what it has held back.
const CATCH_UP_AT_LEAST: Duration = Duration::from_secs(2);
/// `falling_behind` ends this long after the last drop, so that it does not flicker.
const BEHIND_LASTS: Duration = Duration::from_secs(5);
/// A refused permission on macOS looks exactly like silence.
const NOTHING_PLAYS: &str = if cfg!(target_os = "macos") {
    "Nothing has been heard from the computer yet. If something is playing, allow your terminal in System Settings > \
     Privacy & Security > Screen & System Audio Recording, then start booth again."
} else {
    "Nothing has been heard from the computer yet. Play something, and check that it is not muted and that it plays \
     on the default output."
};

impl Interpreter {
    pub(super) fn allow_catching_up(&mut self) {
        if let Some(session) = &mut self.session {
            session.catching_up = Some(self.now + CATCH_UP_AT_LEAST);
        }
    }

    pub(super) fn enforce_backlog(&mut self) {
        let (Pace::Live { max_backlog }, Some(session)) = (self.config.pace, &mut self.session) else { return };
        if session.unhurried {
            return;
        }
        let ready = self.engine.phase() == Phase::Ready && self.engine.is_working();
        session.catching_up.take_if(|earliest| self.now >= *earliest && ready && !self.feed.has_waiting_audio());
        let lenient = session.catching_up.is_some() || !ready;
        if self.feed.drop_over(if lenient { max_backlog.max(CATCH_UP_BACKLOG) } else { max_backlog }) {
            session.behind_until = self.now + BEHIND_LASTS;
        }
        // A reset or a change holds the audio up too, through no fault of the engine's speed.
        if !ready && self.feed.has_waiting_audio() {
            session.catching_up.get_or_insert(self.now);
        }
    }

    pub(super) fn update_notices(&mut self) {
        let Some(session) = &self.session else { return };
        let own = self.conditions(session).into_iter().filter_map(|(code, message)| Some((code.to_owned(), message?)));
        let raised = session.engine_notices.0.iter().chain(&self.sound.notices.0);
        let holding: Vec<_> = raised.map(|(code, message)| (code.clone(), message.clone())).chain(own).collect();
        let away = session.client().is_none() && !self.captures_system();
        self.explain_to_audience(holding.iter().map(|(code, _)| code.as_str()).chain(away.then_some("speaker_away")));
        let events = self.session.as_mut().map(|session| session.notices.update(holding.into_iter()));
        self.tell_speaker(events.into_iter().flatten());
    }

    /// Every code, with its message if it holds.
    fn conditions(&self, session: &Session) -> Vec<(&'static str, Option<String>)> {
        let (engine, direction) = (&self.config.engine, session.settings.direction);
        let down = match (self.engine.phase(), self.engine.fault()) {
            _ if self.engine.is_working() => None,
            (_, Some(reason)) if self.engine.is_up() => Some(format!(
                "The engine is waiting, and keeps trying ({reason}). Up to 15 s of speech is kept for it."
            )),
            (Phase::Failed, _) => Some(self.failure_message()),
            (_, fault) => Some(format!(
                "The engine is restarting{}. Keep talking: up to 15 s of speech is kept for it.",
                fault.map_or(String::new(), |fault| format!(" ({})", brief(fault)))
            )),
        };
        let mute = session.mute.is_mute().then(|| {
            "Sound goes in but no words come out, so the engine has been reset. If this is speech, check that the \
             direction names its language."
                .to_owned()
        });
        let behind = (self.now < session.behind_until).then(|| {
            let lighter = engine.lighter.as_ref().map_or(String::new(), |flag| format!(", or start booth with {flag}"));
            format!("The engine cannot keep up, so some speech is being skipped. Close other busy programs{lighter}.")
        });
        let untranslated = (!direction.is_captions() && !engine.translates(direction)).then(|| {
            format!(
                "The {} engine has no translator into {}, so you get the spoken words only. Run `booth models fetch \
                 hymt2` or give --translator, and start booth with --engine cascade.",
                engine.name,
                direction.target.name()
            )
        });
        let glossary_unused = (!session.glossary.terms().is_empty() && !engine.uses_glossary).then(|| {
            format!(
                "The {} engine cannot use a glossary, so yours has no effect. The whisper and cascade engines can.",
                engine.name
            )
        });
        let dump = session.dump_fault.as_ref().map(|reason| {
            format!("The dump of this session has ended: {reason}. Interpreting goes on; --no-dump turns dumps off.")
        });
        let voice_down = self.voice_trouble().filter(|_| self.voice_is_wanted() && engine.translates(direction));
        let voice_behind = (self.now < self.voice.skipped_until && voice_down.is_none())
            .then(|| "The voice cannot keep up, so it has skipped a phrase. The captions have all of it.".to_owned());
        let history = self.history_fault.as_ref().map(|reason| {
            format!("This session is not being saved: {reason}. Interpreting goes on; --no-history turns saving off.")
        });
        let voiced = session.tts.is_on() && self.spoken_language(direction).is_some();
        let unheard = (self.config.mutes_original && self.captures_system() && !voiced).then(|| {
            "The original is muted and no voice takes its place. To hear it, start booth with --original keep."
                .to_owned()
        });
        let mut conditions = vec![
            ("engine_down", down),
            ("engine_mute", mute),
            ("falling_behind", behind),
            ("no_translator", untranslated),
            ("glossary_unused", glossary_unused),
            ("voice_down", voice_down.map(|trouble| format!("The captions go on, but the voice {trouble}"))),
            ("voice_behind", voice_behind),
            ("original_muted", unheard),
            ("dump_failed", dump),
            ("history_failed", history),
        ];
        if session.is_listening() && !session.unhurried && self.config.pace != Pace::Unhurried {
            conditions.extend(self.input_conditions(session));
        }
        conditions
    }

    fn input_conditions(&self, session: &Session) -> [(&'static str, Option<String>); 3] {
        let input = &session.input;
        let name = || match (&session.device, session.source) {
            (_, Source::Tab) => "The shared tab".to_owned(),
            (Some(label), _) => format!("“{label}”"),
            (None, _) => "The microphone".to_owned(),
        };
        let silent = match session.source {
            _ if !input.is_silent() => None,
            Source::Mic => Some(format!(
                "{} gives only silence. Check that it is not muted, that it is the right one, and that the system \
                 lets the browser use it.",
                name()
            )),
            // A video that has been heard and is now silent has only been paused.
            _ if input.has_sounded() || self.sound.notices.0.contains_key("capture_failed") => None,
            Source::Tab => Some("Nothing has been heard from the shared tab yet. Play something in it.".to_owned()),
            Source::System => Some(NOTHING_PLAYS.to_owned()),
        };
        // The capture of the computer's sound reports its own failures.
        let stalled = (session.source != Source::System && self.now >= input.stalls_at()).then(|| {
            format!("{} has sent no audio for 3 s. Check that it is still there, or stop and start again.", name())
        });
        let overrun = (self.now < self.sound.lossy_until).then(|| {
            "Some of the computer's sound was lost before booth could read it. Close other busy programs.".to_owned()
        });
        [("input_silent", silent), ("capture_stalled", stalled), ("capture_overrun", overrun)]
    }

    fn voice_trouble(&self) -> Option<String> {
        let child = &self.voice.child;
        Some(match (child.phase(), child.fault()) {
            _ if !self.config.voice => "is off: start booth without --no-voice to hear it.".to_owned(),
            (Phase::Ready, _) => format!("could not speak: {}", self.voice.complaint.as_ref()?),
            (Phase::Failed, Some(fault)) => format!("has failed. Mend the cause, then turn it on again: {fault}"),
            _ if child.download.is_some() => "is still downloading.".to_owned(),
            (_, Some(fault)) => format!("is restarting ({}).", brief(fault)),
            // Loading takes a moment, and is worth a word only once it has cost a phrase.
            (_, None) => (self.now < self.voice.skipped_until).then(|| "is still loading.".to_owned())?,
        })
    }

    pub(super) fn failure_message(&self) -> String {
        format!("The engine has failed. Mend the cause, then start again: {}", self.engine.fault().unwrap_or("unknown"))
    }
}

/// A fault without the log that follows its first line.
fn brief(fault: &str) -> &str {
    fault.lines().next().unwrap_or_default().trim_end_matches('.')
}
