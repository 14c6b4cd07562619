//! Tells the speaker of every sentence that has no translation, and why.

use booth_protocol::child::Line;
use booth_protocol::{Cause, Condition, Notice, Why};

const NO_TRANSLATION: &str =
    "What the translator wrote was no translation. If this goes on, choose another --translator";

const LATE: &str = "it may still be loading its model, and the sentences wait for it";

#[derive(Default)]
pub(super) struct Health {
    /// Why the last request had no answer.
    outage: Option<Cause>,
    /// An answer is overdue, and may yet come.
    is_late: bool,
    /// The sentences that the present outage has cost.
    lost: usize,
    /// The sentences for which the model wrote no translation, and whether the last was one.
    refused: usize,
    refusing: bool,
}

impl Health {
    pub fn is_down(&self) -> bool {
        self.outage.is_some()
    }

    pub fn failed(&mut self, cause: &Cause) -> Option<Line> {
        let before = self.outage.replace(cause.to_owned());
        if before == self.outage { None } else { self.outage_notice() }
    }

    /// The sentences still wait for it, but the speaker must know why nothing comes.
    pub fn late(&mut self) -> Option<Line> {
        if std::mem::replace(&mut self.is_late, true) || self.is_down() { None } else { self.outage_notice() }
    }

    pub fn answered(&mut self) -> Option<Line> {
        let condition = self.outage_condition()?;
        (self.outage, self.is_late, self.lost) = Default::default();
        Some(notice(condition, false))
    }

    /// A sentence goes out untranslated because of the outage.
    pub fn lost_sentence(&mut self) -> Option<Line> {
        self.lost += 1;
        self.outage_notice()
    }

    /// The model has answered for a whole sentence.
    pub fn judged(&mut self, translated: bool) -> Option<Line> {
        let was_refusing = std::mem::replace(&mut self.refusing, !translated);
        self.refused += usize::from(!translated);
        let condition =
            Condition::Untranslated { cause: Why::NoTranslation.worded(NO_TRANSLATION), sentences: self.refused };
        (was_refusing || !translated).then(|| notice(condition, !translated))
    }

    fn outage_notice(&self) -> Option<Line> {
        Some(notice(self.outage_condition()?, true))
    }

    fn outage_condition(&self) -> Option<Condition> {
        let cause = self.outage.clone().or(self.is_late.then(|| Why::ServerSlow.worded(LATE)))?;
        Some(Condition::TranslatorDown { cause, sentences: self.lost })
    }
}

fn notice(condition: Condition, active: bool) -> Line {
    Line::Notice(Notice::from(condition).active(active))
}
