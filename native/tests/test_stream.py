"""The lines that the binary writes for audio, controls and odd answers."""

import json
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from engine import TIMEOUT_S, TINY, command, control, environment, frame, pcm, run, silence, speech, tone


class Raw(unittest.TestCase):
    def test_speech_is_answered_turn_by_turn_with_nothing_on_stderr(self):
        result = run(speech(), "-c", "4096", "-n", "160", "--temp", "0.8", "-ngl", "0")
        count = len(result.lines) - 2
        self.assertEqual((result.status, result.stderr), (0, ""))
        self.assertEqual(result.lines[0], {"type": "ready", "n_ctx": 4096})
        self.assertEqual(result.lines[-1], {"type": "done", "turns": count})
        self.assertEqual(list(result.lines[1]), ["type", "i", "ms", "src", "tgt", "n_gen", "gen_ms", "pos"])
        self.assertEqual(result.column("i"), list(range(count)))
        self.assertEqual(result.column("ms")[:-1], [1600] + [800] * (count - 2))
        self.assertEqual(sum(result.column("ms")), len(speech()) // 32)
        self.assertEqual(result.column("tgt")[:4], ["你好。"] * 4)
        self.assertEqual(result.column("n_gen")[:4], [6] * 4)

    def test_a_turn_is_answered_while_stdin_is_still_open(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command(), env=environment(), **pipes) as child:
            watchdog = threading.Timer(TIMEOUT_S, child.kill)
            watchdog.start()
            self.addCleanup(watchdog.cancel)
            self.assertEqual(json.loads(child.stdout.readline())["type"], "ready")
            for ms in (1600, 800):
                child.stdin.write(tone(ms))
                child.stdin.flush()
                self.assertEqual(json.loads(child.stdout.readline())["ms"], ms)

    def test_an_empty_stdin_gives_ready_and_done(self):
        for flags in ([], ["--framed"]):
            result = run(b"", *flags)
            self.assertEqual(result.lines, [{"type": "ready", "n_ctx": 16384}, {"type": "done", "turns": 0}])
            self.assertEqual(result.status, 0)

    def test_an_odd_byte_or_a_lone_sample_does_no_harm(self):
        for stdin, ms in ((b"\1", []), (b"\1\2", []), (tone(1600) + b"\1", [1600]), (tone(1600) + b"\1\2\3", [1600])):
            result = run(stdin, model="wait")
            self.assertEqual((result.status, result.column("ms"), result.types[-1]), (0, ms, "done"))

    def test_silence_is_acknowledged_with_no_text(self):
        result = run(silence(4000))
        self.assertEqual((result.column("ms"), result.text("tgt")), ([1600, 800, 800, 800], ""))

    def test_a_path_may_have_chinese_characters_and_a_space(self):
        with tempfile.TemporaryDirectory(prefix="同声 传译") as folder:
            model = shutil.copy(TINY / "model.gguf", Path(folder, "模 型.gguf"))
            projector = shutil.copy(TINY / "mmproj.gguf", Path(folder, "投 影.gguf"))
            self.assertEqual(run(tone(1600), "-m", model, "--mmproj", projector).text("tgt"), "你好。")


class OddAnswers(unittest.TestCase):
    def test_waits_are_empty_turns(self):
        result = run(tone(3200), model="wait")
        self.assertEqual((result.column("n_gen"), result.text("src"), result.text("tgt")), ([1, 1, 1], "", ""))

    def test_a_missing_separator_is_made_good_after_three_silent_blocks(self):
        result = run(tone(1600) + silence(4000), model="no-separator")
        self.assertEqual(result.column("tgt"), ["", "", "", "你好。", "", ""])
        self.assertEqual(result.column("src"), ["Hello.", " Hello.", " Hello.", " Hello.", "", ""])

    def test_an_endless_answer_is_capped_and_said_once(self):
        result = run(tone(3200), "-n", "16", model="endless")
        self.assertEqual(result.column("tgt"), ["你好。", "你好。"])
        self.assertEqual(result.column("n_gen"), [16 + 88] * 2)

    def test_an_endless_answer_fits_the_smallest_context(self):
        result = run(tone(3200), "-n", "2048", "-c", "1", model="endless")
        self.assertEqual((result.status, result.text("tgt")), (0, "你好。你好。"))

    def test_the_end_of_the_sequence_starts_a_new_context(self):
        result = run(tone(3200), model="eos")
        self.assertEqual((result.column("ms"), result.column("pos")), ([1600, 1600], [0, 0]))
        self.assertEqual(result.text("src"), "Hello. Hello.")

    def test_a_split_character_comes_out_in_the_turn_that_completes_it(self):
        self.assertEqual(run(tone(3200), model="split-character").column("tgt"), ["好。", "你好。", "你好。"])


class Framed(unittest.TestCase):
    def test_frames_may_split_a_sample(self):
        # A byte out of step, this is loud.
        quiet = b"\0\0\1\0" * 12800
        result = run(pcm(quiet[:1]) + pcm(b"") + pcm(quiet[1:]), "--framed")
        self.assertEqual((result.column("ms"), result.text("tgt")), ([1600], ""))

    def test_a_control_is_answered_after_all_audio_and_text_before_it(self):
        for order in (control("flush"), control("reset"), control("direction", direction="en-zh")):
            result = run(pcm(tone(800)) + order + order, "--framed", model="no-separator")
            self.assertEqual(result.types, ["ready", "turn", "ack", "ack", "done"])
            self.assertEqual((result.column("ms"), result.text("src"), result.text("tgt")), ([800], "Hello.", "你好。"))

    def test_an_unknown_control_is_acknowledged_and_changes_nothing(self):
        result = run(pcm(tone(800)) + control("glossary", terms=[["a", "b"]]) + pcm(tone(800)), "--framed")
        self.assertEqual((result.types, result.column("ms")), (["ready", "ack", "turn", "done"], [1600]))

    def test_the_largest_frame_is_taken(self):
        self.assertEqual(sum(run(pcm(bytes(1 << 20)), "--framed").column("ms")), 32768)

    def test_a_bad_frame_is_fatal_but_loses_no_audio_before_it(self):
        for junk, cause in (
            (b"RIFF....WAVE", "unknown kind 82"),
            (b"\0\1\0\x10\0", "1048577 bytes is over 1 MiB"),
            (b"\1\xff\xff\xff\xff", "over 1 MiB"),
            (b"\0\1", "ended inside a frame"),
            (pcm(b"1234")[:-1], "ended inside a frame"),
            (frame(1, b"{\xff"), "not a JSON object"),
            (frame(1, b'{"type":7}'), "not a JSON object"),
            (frame(1, b"[" * 500_000 + b"]" * 500_000), "not a JSON object"),
            (control("direction", direction="de-en"), "only zh-en and en-zh"),
            (control("direction"), "only zh-en and en-zh"),
        ):
            with self.subTest(junk[:20]):
                result = run(pcm(tone(800)) + junk, "--framed")
                self.assertEqual((result.status, result.types), (1, ["ready", "turn", "error"]))
                self.assertIn(cause, result.lines[-1]["message"])
