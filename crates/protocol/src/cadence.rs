//! How often the cascade's translator is asked.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// From the most work and the least lag, to the least work and the most lag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Cadence {
    /// The open sentence is translated again as it grows.
    Retranslate,
    /// Each clause is translated once, when its words are settled.
    Clauses,
    /// Each sentence is translated once, when it is over.
    Sentences,
}
