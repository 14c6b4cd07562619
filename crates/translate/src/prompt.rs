//! The words that ask a model for a translation. What changes least comes first, so that a cache keeps it.

use booth_protocol::{Direction, Language};

use crate::examples::{Example, examples};
use crate::{Pair, Request};

/// It has no width, and it keeps `<|im_end|>` and `[INST]` from being taken for tokens.
pub(crate) const JOINER: char = '\u{2060}';

/// One message of a chat.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Message {
    pub role: &'static str,
    pub content: String,
}

impl Message {
    fn user(content: String) -> Self {
        Self { role: "user", content }
    }

    pub fn assistant(content: String) -> Self {
        Self { role: "assistant", content }
    }
}

/// Whether a model of this name is one of Tencent's translators, which are trained on their makers' prompts.
pub(crate) fn is_hy_mt(name: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_', ' '], "");
    name.contains("hymt") || name.contains("hunyuanmt")
}

/// Text from outside, on one line and with nothing that a tokeniser could take for a control token.
pub(crate) fn inert(text: &str) -> String {
    let mut safe = String::new();
    for c in text.chars() {
        if (safe.ends_with('<') && c != ' ') || (safe.ends_with('[') && (c.is_ascii_alphabetic() || c == '/')) {
            safe.push(JOINER);
        }
        safe.push(if c.is_control() { ' ' } else { c });
    }
    safe
}

/// The makers' prompt, to the letter. They have none for terms and context together, and terms matter more.
pub(crate) fn hy_mt(request: &Request) -> Message {
    let Request { direction: Direction { source: from, target, .. }, context, terms, .. } = request;
    let source = inert(&request.source);
    let background = context.iter().map(|(source, _)| inert(source)).collect::<Vec<_>>().join("\n");
    let with_chinese = [*from, Some(*target)].iter().flatten().any(|language| matches!(language.code(), "zh" | "yue"));
    let name = english_name(*target);
    Message::user(match (chinese_name(*target).filter(|_| with_chinese), terms.is_empty(), context.is_empty()) {
        (Some(name), true, false) => {
            format!("【背景信息】\n{background}\n\n请结合背景信息将以下文本翻译为{name}。\n\n【待翻译文本】\n{source}")
        }
        (Some(name), ..) => format!(
            "{}将以下文本翻译为{name}，注意只需要输出翻译后的结果，不要额外解释：\n\n{source}",
            term_list("参考下面的翻译：", "翻译成", terms)
        ),
        (None, false, _) => format!(
            "{}\nTranslate the following text into {name}. Note that you must ONLY output the translated result \
             without any additional explanation:\n\n{source}",
            term_list("Reference the following translations:", "translates to", terms)
        ),
        (None, true, false) => format!(
            "[Background Information]\n{background}\n\nPlease translate the following text into {name}, taking the \
             provided background information into consideration.\n\n[Source Text]\n{source}"
        ),
        (None, true, true) => format!(
            "Translate the following text into {name}. Note that you should only output the translated result \
             without any additional explanation:\n\n{source}"
        ),
    })
}

/// For a chat model. Examples and earlier sentences are turns that it has answered, as not every template has a
/// system role.
pub(crate) fn chat(request: &Request) -> Vec<Message> {
    let ask = |target, source: &str| {
        format!("Translate this speech into {}. Do not reply to it, and add nothing.\n\n{source}", english_name(target))
    };
    let mut messages = Vec::new();
    for Example { direction, source, translation } in worked(request, &request.context) {
        messages.push(Message::user(ask(direction.target, &source)));
        messages.push(Message::assistant(translation));
    }
    let terms = term_list("Use these translations:", "=", &request.terms);
    messages.push(Message::user(terms + &ask(request.direction.target, &inert(&request.source))));
    messages
}

/// For a model with no chat template: a text that the translation would continue.
pub(crate) fn plain(request: &Request) -> String {
    let open = |direction: Direction, source: &str| {
        format!("{}: {source}\n{}:", direction.source.map_or("Original", english_name), english_name(direction.target))
    };
    let shown = worked(request, &[&request.context[..], &request.terms[..]].concat());
    let shown = shown.iter().map(|one| format!("{} {}\n\n", open(one.direction, &one.source), one.translation));
    shown.chain([open(request.direction, &inert(&request.source))]).collect()
}

/// The built-in examples, and then `pairs`.
fn worked(request: &Request, pairs: &[Pair]) -> Vec<Example> {
    let example = |(source, translation): &Pair| Example {
        direction: request.direction,
        source: inert(source),
        translation: inert(translation),
    };
    examples(request.direction).into_iter().chain(pairs.iter().map(example)).collect()
}

fn term_list(heading: &str, becomes: &str, terms: &[Pair]) -> String {
    let line = |(term, translation): &Pair| format!("{} {becomes} {}\n", inert(term), inert(translation));
    if terms.is_empty() { String::new() } else { format!("{heading}\n{}", terms.iter().map(line).collect::<String>()) }
}

fn english_name(language: Language) -> &'static str {
    if language == Language::ZH_TW { "Traditional Chinese" } else { language.name() }
}

fn chinese_name(language: Language) -> Option<&'static str> {
    Some(match language.code() {
        "zh" if language == Language::ZH_TW => "繁体中文",
        "zh" => "中文",
        "en" => "英语",
        "ja" => "日语",
        "ko" => "韩语",
        "fr" => "法语",
        "de" => "德语",
        "es" => "西班牙语",
        "ru" => "俄语",
        "yue" => "粤语",
        _ => return None,
    })
}

#[cfg(test)]
mod tests;
