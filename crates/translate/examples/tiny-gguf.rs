//! Writes a tiny translator that answers 你好。 to everything: `tiny-gguf FILE`. It is for `scripts/check-platforms`.
#![expect(clippy::unwrap_used, reason = "it is test code")]

#[expect(dead_code, reason = "the unit tests use the rest")]
#[path = "../src/gguf/tests/tiny.rs"]
mod tiny;

fn main() {
    let file = std::env::args_os().nth(1).unwrap();
    tiny::write(file.as_ref(), &[], None, &[(":", "你"), ("你", "好"), ("好", "。")]);
}
