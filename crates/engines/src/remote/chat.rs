//! Hy-SimulMT's chat requests and answers. The tokens and instructions are its makers', to the letter.

use std::io::Cursor;

use booth_protocol::{Direction, Language, SAMPLE_RATE};
use serde_json::{Value, json};

use crate::Error;
use crate::engine::Text;

/// Opens an answer. Without it the source text degenerates into repeats.
const SOURCE: &str = "<｜hy_place▁holder▁no▁790｜>";
/// Separates the source from the target.
const TARGET: &str = "<｜hy_place▁holder▁no▁791｜>";
const END_OF_TURN: &str = "<｜hy_EOT｜>";
const END_OF_SEQUENCE: &str = "<｜hy_end▁of▁sentence｜>";
const END_OF_SEQUENCE_IDS: [u64; 2] = [120_001, 120_025];

/// The conversation so far. The server keeps nothing, so each request carries all of it.
pub(super) struct Chat {
    target: &'static str,
    messages: Vec<Value>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Answer {
    pub text: Text,
    pub tokens: usize,
    /// It ran into the token cap or ended the sequence, so its context cannot be trusted further.
    pub derailed: bool,
}

impl Chat {
    pub fn new(direction: Direction) -> Result<Self, Error> {
        let target = match (direction.source.map(Language::code), direction.target.code()) {
            (Some("zh"), "en") => "英文",
            (Some("en"), "zh") => "中文",
            _ => {
                return Err(Error::Remote(
                    booth_protocol::Why::OtherLanguages
                        .worded(format!("Hy-SimulMT cannot do {direction}: choose zh-en or en-zh")),
                ));
            }
        };
        Ok(Self { target, messages: Vec::new() })
    }

    pub fn turns(&self) -> usize {
        self.messages.len() / 2
    }

    pub fn clear(&mut self) {
        self.messages.clear();
    }

    /// Adds `pcm` as the next turn, and gives its request. [`Self::record`] must follow.
    pub fn turn(&mut self, pcm: &[i16]) -> Value {
        let instruction = self.messages.is_empty().then(|| {
            format!(
                "请完成下面的同声传译任务，将陆续收到的语音翻译成{}。请结合上下文边听边译，输出能够确定的译文，不必等待整句结束。",
                self.target
            )
        });
        self.messages.push(user(instruction, pcm));
        request(&self.messages, 64, 1.0, "hy_simulst_no_repeat_ngram_size")
    }

    pub fn record(&mut self, Text { src, tgt }: &Text) {
        let separator = if tgt.is_empty() { "" } else { TARGET };
        self.messages.push(assistant(&format!("{src}{separator}{tgt}")));
    }

    /// The request to translate `pcm` as a whole, outside the conversation.
    pub fn whole(&self, pcm: &[i16]) -> Value {
        let instruction = format!("把这段语音翻译成{}，要全部输出，不要分块。", self.target);
        request(&[user(Some(instruction), pcm)], 256, 1.05, "hy_st_no_repeat_ngram_size")
    }
}

fn request(messages: &[Value], max_tokens: u32, repetition_penalty: f64, no_repeat_option: &str) -> Value {
    json!({
        "stream": false,
        "temperature": 0.0,
        "max_tokens": max_tokens,
        "repetition_penalty": repetition_penalty,
        "skip_special_tokens": false,
        "return_token_ids": true,
        "stop": [END_OF_TURN, END_OF_SEQUENCE],
        "add_generation_prompt": false,
        "continue_final_message": true,
        "add_special_tokens": false,
        "vllm_xargs": {no_repeat_option: 3},
        "messages": ([messages, &[assistant("")]].concat()),
    })
}

fn user(instruction: Option<String>, pcm: &[i16]) -> Value {
    let audio = json!({"data": data_encoding::BASE64.encode(&wav(pcm)), "format": "wav"});
    let text = instruction.map(|text| json!({"type": "text", "text": text}));
    json!({"role": "user", "content": Vec::from_iter(text.into_iter().chain([json!({"type": "input_audio", "input_audio": audio})]))})
}

fn assistant(answer: &str) -> Value {
    json!({"role": "assistant", "content": [{"type": "text", "text": format!("{SOURCE}{answer}")}]})
}

fn wav(pcm: &[i16]) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels: 1, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format };
    let mut bytes = Cursor::new(Vec::new());
    hound::WavWriter::new(&mut bytes, spec)
        .and_then(|mut writer| pcm.iter().try_for_each(|&sample| writer.write_sample(sample)).and(writer.finalize()))
        .expect("writing to memory cannot fail");
    bytes.into_inner()
}

impl Answer {
    /// `None` if `response` is not a chat completion.
    pub fn parse(response: &Value) -> Option<Self> {
        let choice = &response["choices"][0];
        let content = choice["message"].as_object()?.get("content").unwrap_or(&Value::Null);
        let content = if content.is_null() { "" } else { content.as_str()? };
        let (src, tgt) = content.split_once(TARGET).unwrap_or((content, ""));
        let (stop, last_id) = (&choice["stop_reason"], choice["token_ids"].as_array().and_then(|ids| ids.last()));
        let is_end_id = |id: &Value| id.as_u64().is_some_and(|id| END_OF_SEQUENCE_IDS.contains(&id));
        Some(Self {
            text: Text { src: plain(src), tgt: plain(tgt) },
            tokens: response["usage"]["completion_tokens"].as_u64().unwrap_or(0) as usize,
            derailed: choice["finish_reason"] == "length"
                || stop == END_OF_SEQUENCE
                || content.ends_with(END_OF_SEQUENCE)
                || last_id.into_iter().chain([stop]).any(is_end_id),
        })
    }
}

/// Without control tokens, which would steer the model when the text goes back as history. Blank text is none.
fn plain(text: &str) -> String {
    let mut text = text.replace('\u{fffd}', "");
    let find = |text: &str, (open, close): (&str, &str)| {
        let start = text.find(open)?;
        Some(start..text[start..].find(close).map_or(text.len(), |at| start + at + close.len()))
    };
    let marks = [("<｜", "｜>"), ("<eos:", ">"), ("<think", ">"), ("</think", ">")];
    while let Some(token) = marks.into_iter().find_map(|mark| find(&text, mark)) {
        text.replace_range(token, "");
    }
    if text.trim().is_empty() { String::new() } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(content: Value, finish_reason: &str) -> Option<(String, String, bool)> {
        let response = json!({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]});
        Answer::parse(&response).map(|answer| (answer.text.src, answer.text.tgt, answer.derailed))
    }

    #[test]
    fn every_form_of_answer_gives_plain_text() {
        for (content, finish, src, tgt, derailed) in [
            (json!(format!("{SOURCE}Hi.{TARGET}你好。{END_OF_TURN}")), "stop", "Hi.", "你好。", false),
            (json!(null), "stop", "", "", false),
            (json!(format!(" a{TARGET} ")), "stop", " a", "", false),
            (json!("a<think></think>b<｜hy_User｜>c\u{fffd}"), "length", "abc", "", true),
            (json!(format!("a{TARGET}b{END_OF_SEQUENCE}")), "stop", "a", "b", true),
        ] {
            assert_eq!(answer(content, finish), Some((src.into(), tgt.into(), derailed)));
        }
        assert_eq!(answer(json!(7), "stop"), None);
        assert_eq!(Answer::parse(&json!({"choices": []})), None);
    }
}
