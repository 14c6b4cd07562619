//! Tells when a model has written out a part of its prompt, as it stands or translated.

use std::collections::HashSet;

use crate::examples::examples;
use crate::script::weight;
use crate::{Request, words};

/// The headings of the prompts in either language, and as a model may translate them.
const HEADINGS: [&str; 9] = [
    "背景信息",
    "背景資訊",
    "待翻译文本",
    "待翻譯文本",
    "源文本",
    "background information",
    "source text",
    "text to be translated",
    "text to translate",
];
/// Words of the instructions.
const ORDERS: [&str; 8] = [
    "以下文本翻译",
    "以下文本翻譯",
    "参考下面的翻译",
    "不要额外解释",
    "translate the following text",
    "translate this speech",
    "following translations",
    "use these translations",
];
/// A shorter sentence, such as "Thank you very much", may well be said again in other words.
const LEAST_WEIGHT: usize = 20;
/// The share of an earlier translation that makes an echo, unless the speaker has repeated this share of its source.
const ECHOED: f64 = 0.8;
const REPEATED: f64 = 0.5;

/// `written` is all that the model wrote, and `text` is the translation in it.
pub(crate) fn is_echo(written: &str, text: &str, request: &Request) -> bool {
    has_heading(written, &request.source) || has_order(text, &request.source) || has_context(text, request)
}

/// A speaker may use these words too, but not as a heading.
fn has_heading(written: &str, source: &str) -> bool {
    let first_line = written.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let (label, has_more) = match first_line.split_once([':', '：']) {
        Some((label, _)) => (label, !source.contains([':', '：'])),
        None => (first_line.as_str(), written.trim().contains('\n')),
    };
    let in_brackets =
        |heading| [format!("【{heading}"), format!("[{heading}")].iter().any(|it| first_line.contains(it));
    HEADINGS.iter().any(|heading| in_brackets(heading) || (has_more && label.trim_matches(['*', '#', ' ']) == *heading))
}

fn has_order(text: &str, source: &str) -> bool {
    let (text, source) = (text.to_lowercase(), source.to_lowercase());
    let talks_of_it = ["translat", "explan", "explain", "译", "譯"].iter().any(|word| source.contains(word));
    !talks_of_it && ORDERS.iter().any(|order| text.contains(order))
}

fn has_context(text: &str, request: &Request) -> bool {
    // What the audience already has cannot be taken back, and the model was held to it.
    let new = text.strip_prefix(&request.committed).unwrap_or(text);
    let shown = examples(request.direction).into_iter().map(|example| (example.source, example.translation));
    request.context.iter().cloned().chain(shown).any(|(source, translation)| {
        let is_in_answer = |earlier: &str| weight(earlier) >= LEAST_WEIGHT && share(earlier, new, 2) >= ECHOED;
        share(&source, &request.source, 1) < REPEATED && (is_in_answer(&translation) || is_in_answer(&source))
    })
}

/// How many of the runs of `length` words in `part` are in `whole`, from 0 to 1.
fn share(part: &str, whole: &str, length: usize) -> f64 {
    let (part, whole) = (words::plain(part), words::plain(whole));
    let (runs, known): (_, HashSet<_>) = (part.windows(length), whole.windows(length).collect());
    runs.clone().filter(|run| known.contains(run)).count() as f64 / runs.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use crate::Request;
    use crate::guard::judge;

    fn is_refused(direction: &str, source: &str, written: &str) -> bool {
        let pair = ("The bridge was closed all winter.", "大桥整个冬天都关闭了。");
        let (earlier, translation) = if direction == "en-zh" { pair } else { (pair.1, pair.0) };
        let context = vec![(earlier.to_owned(), translation.to_owned())];
        judge(written, &Request { context, ..Request::of(direction, source) }).is_none()
    }

    #[test]
    fn a_heading_an_order_or_the_context_is_never_the_caption() {
        for written in [
            "【背景信息】\n大桥整个冬天都关闭了。\n\n我们只好坐船过去。",
            "【待翻译文本】我们只好坐船过去。",
            "背景信息：大桥关了。",
            "背景信息\n我们只好坐船过去。",
            "请结合背景信息将以下文本翻译为中文。",
            "大桥整个冬天都关闭了。",
            "大桥整个冬天都关闭，我们只好坐船过去。",
            "新大桥将于五月通车，尽管工程晚了两年才开工。",
        ] {
            assert!(is_refused("en-zh", "So we had to go across by boat.", written), "{written}");
        }
        for written in
            ["[Background Information]", "**Source text:** So we took a boat.", "The bridge was closed all winter."]
        {
            assert!(is_refused("zh-en", "我们只好坐船过去。", written), "{written}");
        }
    }

    #[test]
    fn a_speaker_may_repeat_themselves_or_talk_of_such_things() {
        for (source, written) in [
            ("So we had to go across by boat.", "我们只好坐船过去。"),
            ("Yes, the bridge was closed all winter.", "是的，大桥整个冬天都关闭了。"),
            ("The bridge is open now.", "大桥现在开通了。"),
            ("Here is some background information.", "这里有一些背景信息。"),
            ("Background information", "背景信息"),
            ("Please translate the following text.", "请把以下文本翻译出来。"),
        ] {
            assert!(!is_refused("en-zh", source, written), "{written}");
        }
    }
}
