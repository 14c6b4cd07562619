"""What cannot run says why, and what to do, before `ready`."""

import os
import tempfile
import unittest
from pathlib import Path

from engine import BINARY, TINY, run, run_exactly

FETCH = "booth models fetch hy-simulmt"


class Faults(unittest.TestCase):
    def assert_refused(self, result, *words, status=1):
        self.assertEqual((result.status, result.types), (status, ["error"]))
        for word in words:
            self.assertIn(word, result.lines[0]["message"])

    def write(self, name, data):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name, name)
        path.write_bytes(data)
        return path

    def test_without_stream_it_says_what_it_is_for(self):
        for flags in ([], ["-m", "x.gguf", "--audio", "x.wav"]):
            self.assert_refused(run_exactly([BINARY, *flags]), "Hy-SimulMT", "--stream", status=2)

    def test_bad_usage_names_the_flag(self):
        for flags in (["--top-k"], ["-c"], ["-c", "8k"], ["-n", "0"], ["--temp", "nan"], ["-ngl", "1.5"]):
            self.assert_refused(run(b"", *flags), flags[0], status=2)
        self.assert_refused(run(b"", "-p", "<__media__><__media__>"), "twice", status=2)
        self.assert_refused(run_exactly([BINARY, "--stream"]), "-m", status=2)

    def test_another_direction_is_refused(self):
        for direction in ("de-en", "en-en", "auto-en"):
            self.assert_refused(run(b"", direction=direction), direction, "zh-en and en-zh")

    def test_a_truncated_file_is_refused_wherever_it_ends(self):
        for flag, name in (("-m", "model.gguf"), ("--mmproj", "mmproj.gguf")):
            whole = (TINY / name).read_bytes()
            for length in (0, 3, 500, len(whole) // 2, len(whole) - 1):
                self.assert_refused(run(b"", flag, self.write(name, whole[:length])), name, "truncated", FETCH)

    def test_a_path_that_is_no_file_is_refused(self):
        self.assert_refused(run(b"", model="absent"), "absent.gguf", "No such file", FETCH)
        self.assert_refused(run(b"", "-m", os.fsdecode(b"\xff.gguf")), "No such file")
        self.assert_refused(run(b"", "-m", TINY), "not a file")

    def test_the_target_only_model_is_refused_by_either_name(self):
        renamed = self.write("Hy-SimulMT-30B-A3B-Interleave-Q4_K_M.gguf", (TINY / "target-only.gguf").read_bytes())
        unnamed = self.write("Hy-SimulMT-30B-A3B-Q4_K_M.gguf", (TINY / "model.gguf").read_bytes())
        for path in (TINY / "target-only.gguf", renamed, unnamed):
            result = run(b"", "-m", path, "-v")
            self.assert_refused(result, "target-only", FETCH)
            self.assertNotIn("llama_model_loader", result.stderr)

    def test_a_build_that_cannot_load_the_real_weights_names_the_fix(self):
        self.assert_refused(run_exactly([BINARY, "--stream", "-m", TINY / "packed.gguf"]), "native/build --tree")
        self.assert_refused(run(b"", "--mmproj", TINY / "packed.gguf"), "native/build --tree")

    def test_weights_with_no_projector_ask_for_one(self):
        self.assert_refused(run_exactly([BINARY, "--stream", "-m", TINY / "model.gguf"]), "--mmproj")

    def test_another_model_is_refused(self):
        other = (TINY / "model.gguf").read_bytes().replace("▁791".encode(), "▁999".encode())
        self.assert_refused(run(b"", "-m", self.write("other.gguf", other)), "is not Hy-SimulMT", "791")
        self.assert_refused(run(b"", model="mmproj"), "cannot load")

    def test_an_assertion_in_llama_cpp_becomes_an_error_line(self):
        twice = (TINY / "model.gguf").read_bytes().replace(b"<0x01>", b"<0x02>")
        self.assert_refused(run(b"", "-m", self.write("damaged.gguf", twice)), "llama.cpp gave up", "-v")

    def test_a_prompt_too_long_for_the_context_is_refused(self):
        for length in (160, 2000):
            self.assert_refused(run(b"", "-c", "256", "-p", "x" * length), "Raise -c")
