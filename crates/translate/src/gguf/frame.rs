//! The tokens round a prompt, which differ by model. Only these are ever read as control tokens.

use std::fmt;
use std::path::Path;

use llama_cpp_2::model::{LlamaChatMessage, LlamaChatTemplate, LlamaModel};
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::vocab::LlamaVocab;

use crate::Request;
use crate::prompt::{self, Message, inert};

const HY_OPENING: &str = "<｜hy_begin▁of▁sentence｜><｜hy_User｜>";
const HY_ASSISTANT: &str = "<｜hy_Assistant｜>";
const HY_END: &str = "<｜hy_place▁holder▁no▁2｜>";
/// Stands for each message while a template is filled in.
const SLOT: &str = "\u{e000}";
/// What a thinking model's own template writes to turn that off.
const NO_THOUGHTS: &str = "<think>\n\n</think>\n\n";

pub(super) enum Frame {
    /// That of Hy-MT2-1.8B, whose template llama.cpp takes for another.
    Hy {
        end: Option<LlamaToken>,
    },
    Template {
        template: LlamaChatTemplate,
        hy_mt: bool,
    },
    Plain,
}

impl Frame {
    pub fn of(model: &LlamaModel, path: &Path) -> Self {
        let token = |text: &str| match model.vocab().tokenize(text.as_bytes(), false, true)[..] {
            [token] => Some(token),
            _ => None,
        };
        if token(HY_ASSISTANT).is_some() {
            return Self::Hy { end: token(HY_END) };
        }
        let names = [model.meta_val_str("general.name").ok(), path.file_name().map(|name| name.display().to_string())];
        let hy_mt = names.iter().flatten().any(|name| prompt::is_hy_mt(name));
        match model.chat_template(None) {
            Ok(template) if fill(model, &template, &["user"]).is_ok() => Self::Template { template, hy_mt },
            _ => Self::Plain,
        }
    }

    /// The prompt for `request`, up to the end of its committed words.
    pub fn tokens(&self, model: &LlamaModel, request: &Request) -> Result<Vec<LlamaToken>, String> {
        let vocabulary = model.vocab();
        let committed = inert(&request.committed);
        let (marks, messages) = match self {
            Self::Hy { .. } => (vec![HY_OPENING.to_owned(), HY_ASSISTANT.to_owned()], vec![prompt::hy_mt(request)]),
            Self::Template { template, hy_mt } => {
                let messages = if *hy_mt { vec![prompt::hy_mt(request)] } else { prompt::chat(request) };
                (fill(model, template, &messages.iter().map(|message| message.role).collect::<Vec<_>>())?, messages)
            }
            Self::Plain => {
                let text = format!("{} {committed}", prompt::plain(request));
                return Ok(begun(&vocabulary, vocabulary.tokenize(text.trim_end().as_bytes(), false, false)));
            }
        };
        let texts = messages.into_iter().map(|Message { content, .. }| content).chain([committed]);
        let mut tokens = Vec::new();
        for (mark, text) in marks.iter().zip(texts) {
            tokens.extend(vocabulary.tokenize(mark.as_bytes(), false, true));
            tokens.extend(vocabulary.tokenize(text.as_bytes(), false, false));
        }
        Ok(begun(&vocabulary, tokens))
    }

    /// Whether the model has finished when it writes `token`.
    pub fn ends(&self, vocabulary: &LlamaVocab, token: LlamaToken) -> bool {
        vocabulary.is_eog(token) || matches!(self, Self::Hy { end: Some(end) } if *end == token)
    }
}

/// What the template puts before each message of these roles, and before the answer.
fn fill(model: &LlamaModel, template: &LlamaChatTemplate, roles: &[&str]) -> Result<Vec<String>, String> {
    let chat: Vec<_> = roles.iter().flat_map(|&role| LlamaChatMessage::new(role.to_owned(), SLOT.to_owned())).collect();
    let mut filled = model.apply_chat_template(template, &chat, true).map_err(|error| error.to_string())?;
    if template.to_str().is_ok_and(|text| text.contains("enable_thinking") && text.contains("<think>")) {
        filled += NO_THOUGHTS;
    }
    let marks: Vec<String> = filled.split(SLOT).map(str::to_owned).collect();
    if marks.len() == roles.len() + 1 { Ok(marks) } else { Err("its chat template leaves messages out".to_owned()) }
}

/// With the token that begins a text, once, if the model wants it.
fn begun(vocabulary: &LlamaVocab, mut tokens: Vec<LlamaToken>) -> Vec<LlamaToken> {
    if vocabulary.should_add_bos() && tokens.first() != Some(&vocabulary.bos()) {
        tokens.insert(0, vocabulary.bos());
    }
    tokens
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hy { .. } | Self::Template { hy_mt: true, .. } => "as Hy-MT2's makers do",
            Self::Template { .. } => "through its chat template",
            Self::Plain => "by examples, as it has no chat template that llama.cpp knows",
        })
    }
}
