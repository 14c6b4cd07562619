"""What the checks share. A check returns what it has seen, or fails an assertion."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from bench.harness import ROOT, TARGET
from bench.score import Record

DATA = ROOT / "tests/data"
WORK = TARGET / "platforms"
PATIENCE_S = 120
WEATHER = "因为天气很冷，我们在图书馆学习，然后坐火车回家。"
RATE = 16_000


def run(*command: str | Path, **options: Any) -> bytes:
    ran = subprocess.run(command, capture_output=True, **{"cwd": ROOT, "input": b"", **options})
    said = (ran.stdout[-3000:] + ran.stderr[-3000:]).decode(errors="replace")
    assert ran.returncode == 0, f"{' '.join(map(str, command))} failed ({ran.returncode}):\n{said}"
    return ran.stdout


def cross_cargo(target: str, *arguments: str, **options: Any) -> bytes:
    script = 'set -e; . scripts/common.sh; . scripts/cross.sh; use_compilers_for "$0"; cargo "$@" "${cross_flags[@]}"'
    return run("bash", "-c", script, target, *arguments, "--release", **options)


def until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def lines_of(output: bytes) -> list[Record]:
    return [json.loads(line) for line in output.splitlines()]


def joined(events: list[Record], kind: str, field: str) -> str:
    return "".join(event[field] for event in events if event["type"] == kind).strip()


def pcm_of(recording: Path) -> bytes:
    return bytes(soundfile.read(recording, dtype="int16")[0].astype("<i2").tobytes())


@cache
def hello_world() -> Path:
    """The tones that the tiny recogniser hears as those words."""
    tones = [0.3 * np.sin(2 * np.pi * hz * np.arange(RATE // 2) / RATE) for hz in (2600, 3100, 3700)]
    soundfile.write(WORK / "hello.wav", np.concatenate([np.zeros(RATE), *tones, np.zeros(2 * RATE)]), RATE)
    return WORK / "hello.wav"


@cache
def tiny_translator() -> Path:
    run(TARGET / "debug/examples/tiny-gguf", WORK / "tiny.gguf")
    return WORK / "tiny.gguf"


def tiny_cascade(models: str | Path, translator: str | Path) -> list[str | Path]:
    parts: list[str | Path] = ["--recognizer", "zipformer", "--models-dir", models, "--translator", translator]
    return [*parts, "--direction", "en-zh", "--latency", "sentence"]
