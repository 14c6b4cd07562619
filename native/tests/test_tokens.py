"""What the model is fed, against the sequences of Tencent's own programs."""

import unittest

from engine import control, pcm, run, silence, speech, tone

USER = "<｜hy_User｜>"
HEAD = "<｜hy_begin▁of▁sentence｜><｜reasoning_mode｜>reasoning_effort:no_think" + USER
ASST = "<｜hy_Assistant｜><think></think><｜hy_place▁holder▁no▁790｜>"
TGT = "<｜hy_place▁holder▁no▁791｜>"
EOT = "<｜hy_EOT｜>"
ZH_EN = (
    "请完成下面的同声传译任务，将陆续收到的语音翻译成英文。请结合上下文边听边译，输出能够确定的译文，不必等待整句结束。"
)
EN_ZH = (
    "请完成下面的同声传译任务，将陆续收到的语音翻译成中文。请结合上下文边听边译，输出能够确定的译文，不必等待整句结束。"
)
WHOLE_ZH_EN = "把这段语音翻译成英文，要全部输出，不要分块。"
WHOLE_EN_ZH = "把这段语音翻译成中文，要全部输出，不要分块。"
ANSWER = f"Hello.{TGT}你好。{EOT}"


def audio(seconds):
    """The tiny projector gives 13 rows for each second begun."""
    return f"<|audio_start|>[{13 * seconds} rows]<|audio_end|>"


def first(instruction, answer=ANSWER):
    return HEAD + instruction + audio(2) + ASST + answer


def later(answer=ANSWER):
    return USER + audio(1) + ASST + answer


class Tokens(unittest.TestCase):
    maxDiff = None

    def test_the_first_a_later_and_the_final_turn(self):
        result = run(tone(1600 + 800 + 100), "--trace")
        self.assertEqual(result.contexts, [first(ZH_EN) + later() + later()])
        self.assertEqual(result.column("ms"), [1600, 800, 100])

    def test_each_marker_is_one_token_and_pos_counts_all_that_was_fed(self):
        result = run(tone(2400), "--trace")
        fed = [line.split(" ") for line in result.stderr.split("clear\n")[-1].splitlines()]
        expected = [USER, "<|audio_start|>", "13", "<|audio_end|>", "<｜hy_Assistant｜>", "<think>", "</think>"]
        expected += ["<｜hy_place▁holder▁no▁790｜>", "Hello", ".", TGT, "你好", "。", EOT]
        self.assertEqual([fields[-1] for fields in fed[-len(expected) :]], expected)
        self.assertEqual(result.column("pos")[-1], sum(int(f[1]) if f[0] == "audio" else 1 for f in fed))

    def test_a_final_turn_that_is_also_the_first_is_padded_to_1600_ms(self):
        self.assertEqual(run(tone(200), "--trace").contexts, [first(ZH_EN)])

    def test_waits_stay_in_the_context_and_the_fallback_has_a_fresh_one(self):
        result = run(speech()[: 32 * 2400], "--trace", model="wait")
        self.assertEqual(result.contexts, [first(ZH_EN, EOT) + later(EOT), HEAD + WHOLE_ZH_EN + audio(3) + ASST + EOT])

    def test_the_fallback_is_fed_the_separator_that_the_model_leaves_out(self):
        result = run(tone(1600) + silence(2400), "--trace", model="no-separator", direction="en-zh")
        source = f"Hello.{EOT}"
        whole = HEAD + WHOLE_EN_ZH + audio(5) + ASST + ANSWER
        self.assertEqual(result.contexts, [first(EN_ZH, source) + 3 * later(source), whole])

    def test_the_environment_gives_the_direction(self):
        for direction, instruction in {"zh-en": ZH_EN, "zh-TW-en": ZH_EN, "en-zh": EN_ZH, "en-zh-TW": EN_ZH}.items():
            self.assertEqual(run(tone(1600), "--trace", direction=direction).contexts, [first(instruction)])

    def test_a_prompt_outranks_the_environment_bare_or_whole(self):
        for prompt in (EN_ZH, f"{EN_ZH}<__media__>", f"{HEAD}{EN_ZH}<__media__>{ASST}"):
            result = run(tone(2400), "--trace", "-p", prompt, direction="zh-en")
            self.assertEqual(result.contexts, [first(EN_ZH) + later()])

    def test_the_fallback_follows_the_language_that_the_prompt_names(self):
        result = run(tone(1600), "--trace", "-p", "译成中文", model="no-separator", direction="zh-en")
        self.assertIn(WHOLE_EN_ZH, result.contexts[1])

    def test_a_direction_or_a_reset_starts_a_context_and_a_flush_does_not(self):
        stdin = pcm(tone(1600)) + control("flush") + pcm(tone(800))
        stdin += control("direction", direction="en-zh", latency="low") + pcm(tone(1600))
        stdin += control("reset") + pcm(tone(1600))
        result = run(stdin, "--framed", "--trace")
        self.assertEqual(result.contexts, [first(ZH_EN) + later(), first(EN_ZH), first(EN_ZH)])
        self.assertEqual(result.types, ["ready", *["turn", "ack"] * 3, "turn", "done"])

    def test_a_prompt_holds_for_its_own_direction_only(self):
        stdin = b"".join(control("direction", direction=to) + pcm(tone(1600)) for to in ("zh-en", "en-zh"))
        result = run(stdin, "--framed", "--trace", "-p", "译成中文")
        self.assertEqual(result.contexts, [first(ZH_EN), first("译成中文")])

    def test_a_small_context_rolls_over_and_loses_no_turn(self):
        result = run(tone(40_000), "--trace", "-c", "256")
        self.assertEqual(result.lines[0], {"type": "ready", "n_ctx": 256})
        self.assertGreater(len(result.contexts), 5)
        for context in result.contexts:
            self.assertEqual(context.replace(later(), ""), first(ZH_EN))
        self.assertEqual(sum(result.column("ms")), 40_000)
        self.assertLessEqual(max(result.column("pos")), 0.9 * 256)
        self.assertEqual(result.text("src"), " ".join(["Hello."] * len(result.column("i"))))
