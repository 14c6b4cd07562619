//! Tells the speaker of every sentence that has no translation, and why.

use booth_protocol::child::Line;

#[derive(Default)]
pub(super) struct Health {
    /// Why the last request had no answer.
    outage: Option<String>,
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

    pub fn failed(&mut self, cause: &str) -> Option<Line> {
        let before = self.outage.replace(cause.to_owned());
        if before == self.outage { None } else { self.outage_notice() }
    }

    pub fn answered(&mut self) -> Option<Line> {
        self.outage.take()?;
        let lost = std::mem::take(&mut self.lost);
        Some(notice("translator_down", format!("The translator answers again. {}", count(lost)), false))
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
        let what = match translated {
            true => "The translator is translating again.",
            false => "What the translator wrote was no translation. If this goes on, choose another --translator.",
        };
        let message = format!("{what} {}", count(self.refused));
        (was_refusing || !translated).then(|| notice("untranslated", message, !translated))
    }

    fn outage_notice(&self) -> Option<Line> {
        let (cause, lost) = (self.outage.as_ref()?, count(self.lost));
        let message = format!("The translator does not answer: {cause}. The source captions go on. {lost}");
        Some(notice("translator_down", message, true))
    }
}

fn count(sentences: usize) -> String {
    format!("Sentences left untranslated: {sentences}.")
}

fn notice(code: &str, message: String, active: bool) -> Line {
    Line::Notice { code: code.to_owned(), message, active }
}
