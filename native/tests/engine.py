"""Runs the real binary on the tiny models, over pipes."""

import json
import math
import os
import re
import struct
import subprocess
import wave
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "target/native/bundled/llama-mtmd-cli"
TINY = ROOT / "target/native/tiny"
TIMEOUT_S = 120


def tone(ms):
    return struct.pack("<16h", *(round(8000 * math.sin(math.tau * at / 16)) for at in range(16))) * ms


def silence(ms):
    return bytes(32 * ms)


def speech():
    with wave.open(str(ROOT / "tests/data/zh.wav")) as clip:
        return clip.readframes(clip.getnframes())


def frame(kind, payload):
    return struct.pack("<BI", kind, len(payload)) + payload


def pcm(audio):
    return frame(0, audio)


def control(kind, **fields):
    return frame(1, json.dumps({"type": kind, **fields}).encode())


@dataclass
class Run:
    status: int
    lines: list
    stderr: str

    @property
    def types(self):
        return [line["type"] for line in self.lines]

    def column(self, field):
        return [line[field] for line in self.lines if line["type"] == "turn"]

    def text(self, field):
        return "".join(self.column(field))

    @property
    def contexts(self):
        """With --trace, the text of what each context was fed, without the two rehearsed at the start."""
        fed = b""
        for line in self.stderr.splitlines():
            kind, *fields = line.split(" ")
            if kind == "token":
                byte = re.fullmatch("<0x(..)>", fields[1])
                fed += bytes.fromhex(byte[1]) if byte else fields[1].encode()
            else:
                fed += f"[{fields[0]} rows]".encode() if kind == "audio" else b"\n"
        return fed.decode().splitlines()[2:]


def command(*flags, model="model"):
    return [BINARY, "--stream", "-m", TINY / f"{model}.gguf", "--mmproj", TINY / "mmproj.gguf", "-t", "1", *flags]


def environment(direction=None):
    others = {name: value for name, value in os.environ.items() if name != "BOOTH_DIRECTION"}
    return others | ({"BOOTH_DIRECTION": direction} if direction else {})


def run_exactly(arguments, stdin=b"", direction=None):
    result = subprocess.run(arguments, input=stdin, capture_output=True, env=environment(direction), timeout=TIMEOUT_S)
    lines = [json.loads(line.decode()) for line in result.stdout.splitlines()]
    return Run(result.returncode, lines, result.stderr.decode(errors="replace"))


def run(stdin, *flags, model="model", direction=None):
    return run_exactly(command(*flags, model=model), stdin, direction)
