mod tiny;

use tempfile::TempDir;

use self::tiny::{CONTROL, USER_DEFINED};
use super::*;
use crate::translate;

const CHATML: [(&str, i32); 2] = [("<|im_start|>", CONTROL), ("<|im_end|>", USER_DEFINED)];
const HY_END: &str = "<｜hy_place▁holder▁no▁2｜>";
const HY: [(&str, i32); 4] = [
    ("<｜hy_begin▁of▁sentence｜>", CONTROL),
    ("<｜hy_User｜>", USER_DEFINED),
    ("<｜hy_Assistant｜>", CONTROL),
    (HY_END, CONTROL),
];
/// The answer to a prompt that ends as examples do, as ChatML's template does, and after a committed word.
const SCRIPT: [(&str, &str); 7] =
    [(":", "一"), ("一", "好"), ("\n", "二"), ("二", "好"), ("好", "。"), ("循", "环"), ("环", "循")];

fn model(specials: &[(&str, i32)], template: Option<&str>, script: &[(&str, &str)]) -> (Gguf, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("tiny.gguf");
    tiny::write(&path, specials, template, script);
    (Gguf::load(&path, Path::new(env!("BOOTH_LIB_DIR")), NonZeroUsize::MIN).unwrap(), folder)
}

fn hy_model() -> (Gguf, TempDir) {
    let script = [("<｜hy_Assistant｜>", "三"), ("三", HY_END), (HY_END, "坏")];
    model(&HY, Some("<｜hy_Assistant｜><｜hy_begin▁of▁sentence｜>"), &script)
}

fn chat_model() -> (Gguf, TempDir) {
    model(&CHATML, Some("{% for m in messages %}<|im_start|>"), &SCRIPT)
}

fn prompt_text(model: &Gguf, request: &Request) -> String {
    let tokens = model.prompt(request).unwrap();
    String::from_utf8(model.llama.borrow_owner().vocab().detokenize(&tokens, false, true)).unwrap()
}

#[test]
fn a_model_with_no_template_or_an_unknown_one_is_shown_examples() {
    for template in [None, Some("{{ unknown }}")] {
        let (mut model, _folder) = model(&[], template, &SCRIPT);
        let request = Request::of("en-zh", "Hello.");
        let prompt = prompt_text(&model, &request);
        assert!(prompt.starts_with("<s>English: ") && prompt.ends_with("\n\nEnglish: Hello.\nChinese:"), "{prompt}");
        assert_eq!(model.write(&request).unwrap(), "一好。");
    }
}

#[test]
fn a_chat_model_is_asked_through_its_template() {
    let (mut model, _folder) = chat_model();
    let request = Request::of("en-zh", "Hello.");
    let prompt = prompt_text(&model, &request);
    assert!(prompt.ends_with("\n\nHello.<|im_end|>\n<|im_start|>assistant\n"), "{prompt}");
    assert_eq!(model.write(&request).unwrap(), "二好。");
}

#[test]
fn hy_mt2_gets_its_own_frame_and_stops_at_its_own_end() {
    let (mut model, _folder) = hy_model();
    let request = Request::of("en-zh", "Hello.");
    let instruction = "将以下文本翻译为中文，注意只需要输出翻译后的结果，不要额外解释：\n\nHello.";
    assert_eq!(prompt_text(&model, &request), format!("{}{}{instruction}{}", HY[0].0, HY[1].0, HY[2].0));
    assert_eq!(model.write(&request).unwrap(), "三");
}

#[test]
fn the_text_of_a_control_token_in_speech_is_only_text() {
    for ((model, _folder), specials) in [(hy_model(), &HY[..]), (chat_model(), &CHATML[..])] {
        let vocabulary = model.llama.borrow_owner().vocab();
        let spelt: String = specials.iter().map(|(text, _)| *text).chain(["</s>"]).collect();
        let special = vocabulary.tokenize(spelt.as_bytes(), false, true);
        assert_eq!(special.len(), specials.len() + 1);
        let special_tokens = |text: &str| {
            let terms = vec![(text.to_owned(), text.to_owned())];
            let request = Request { committed: text.to_owned(), terms, ..Request::of("en-zh", text) };
            model.prompt(&request).unwrap().into_iter().filter(|token| special.contains(token)).collect::<Vec<_>>()
        };
        assert_eq!(special_tokens(&spelt), special_tokens("Hello."));
    }
}

#[test]
fn a_step_computes_only_what_is_new_and_goes_on_from_the_committed_words() {
    let (mut model, _folder) = model(&[], None, &SCRIPT);
    model.write(&Request::of("en-zh", "Hello")).unwrap();
    let first = std::mem::take(&mut model.computed);
    let request = Request { committed: "二".to_owned(), ..Request::of("en-zh", "Hello you") };
    assert_eq!(model.write(&request).unwrap(), "二好。");
    assert!(first > 300 && model.computed < 20, "{first} tokens, then {}", model.computed);
    assert_eq!(model.write(&request).unwrap(), "二好。");
}

#[test]
fn what_was_read_ahead_is_not_computed_again() {
    for (mut model, _folder) in [hy_model(), chat_model()] {
        let context = vec![("It rained all day,".to_owned(), "下了一天雨，".to_owned())];
        let request = |source| Request { context: context.clone(), ..Request::of("en-zh", source) };
        model.read_ahead(&request("so we stayed"));
        let ahead = std::mem::take(&mut model.computed);
        model.write(&request("so we stayed in")).unwrap();
        assert!(ahead > 100 && model.computed < 25, "{ahead} tokens, then {}", model.computed);
    }
}

#[test]
fn a_loop_or_a_cancellation_ends_the_writing_early() {
    let (mut model, _folder) = model(&[], None, &SCRIPT);
    let request = Request { committed: "循".to_owned(), ..Request::of("en-zh", "It goes round in a circle.") };
    assert_eq!(model.write(&request).unwrap(), "循环".repeat(6));
    assert_eq!(translate(&mut model, &request).unwrap().unwrap(), "循环");
    request.cancel();
    assert_eq!(model.write(&request).unwrap(), "循");
}

#[test]
fn a_sentence_that_does_not_fit_fails_alone() {
    let (mut model, _folder) = model(&[], None, &SCRIPT);
    let long = "x".repeat(CONTEXT_TOKENS);
    assert!(model.write(&Request::of("en-zh", &long)).unwrap_err().cause.text.contains("too long"));
    let request = Request { context: vec![(long, "长".to_owned())], ..Request::of("en-zh", "Hello.") };
    assert_eq!(model.write(&request).unwrap(), "一好。");
}

#[test]
fn a_missing_or_corrupt_file_is_an_error_that_names_it_and_the_fix() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("bad.gguf");
    let error = || Gguf::load(&path, Path::new(env!("BOOTH_LIB_DIR")), NonZeroUsize::MIN).err().unwrap().to_string();
    assert!(error().contains("bad.gguf") && error().contains("Check --translator"), "{}", error());
    tiny::write(&path, &[], None, &SCRIPT);
    let whole = std::fs::read(&path).unwrap();
    for bytes in [&[][..], b"<html>", &whole[..100], &whole[..whole.len() / 2]] {
        std::fs::write(&path, bytes).unwrap();
        assert!(error().contains("damaged"), "{}", error());
    }
}
