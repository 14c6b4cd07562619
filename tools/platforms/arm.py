"""64-bit Arm Linux, under qemu. Each child is run by itself, as qemu does not follow a program into one."""

import base64
import os
from functools import cache
from pathlib import Path

from bench.harness import BOOTH, TARGET
from bench.score import error_rate
from platforms.support import (
    DATA,
    WEATHER,
    WORK,
    cross_cargo,
    hello_world,
    joined,
    lines_of,
    pcm_of,
    run,
    tiny_cascade,
    tiny_translator,
)

TRIPLE = "aarch64-unknown-linux-gnu"
# With the dot products that Apple silicon has.
PROCESSOR = "neoverse-n1"
DESCRIPTION = """\
Features\t: fp asimd atomics fphp asimdhp asimdrdm asimddp
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x3
CPU part\t: 0xd0c
CPU revision\t: 1
"""


@cache
def program() -> Path:
    cross_cargo(TRIPLE, "build", "--package", "booth")
    return WORK / "build" / TRIPLE / "release/booth"


@cache
def system_root() -> Path:
    """qemu shows this machine's processors as they are, and ONNX Runtime cannot read an x86's description."""
    cpuinfo = WORK / "arm/proc/cpuinfo"
    cpuinfo.parent.mkdir(parents=True, exist_ok=True)
    cpuinfo.write_text("".join(f"processor\t: {number}\n{DESCRIPTION}\n" for number in range(os.cpu_count() or 1)))
    return cpuinfo.parents[1]


def booth(*arguments: str | Path, stdin: bytes) -> bytes:
    return run(
        "qemu-aarch64",
        "-cpu",
        PROCESSOR,
        "-L",
        system_root(),
        program(),
        "--config",
        os.devnull,
        *arguments,
        input=stdin,
    )


def builds() -> str:
    return booth("--version", stdin=b"").decode().strip()


def whisper() -> str:
    flags = ["--direction", "zh-en", "--latency", "sentence"]
    turns = lines_of(booth("engine", "whisper", *flags, stdin=pcm_of(DATA / "zh-weather.wav")))
    heard, translated = joined(turns, "turn", "src"), joined(turns, "turn", "tgt")
    assert error_rate(WEATHER, heard, "zh") == 0 and "library" in translated, (heard, translated)
    return f"{heard} {translated}"


def voice() -> str:
    """This system's own Whisper hears it back."""
    text = "Good morning, and welcome to the library."
    job = f'{{"id": 1, "text": "{text}", "speed": 1}}\n'.encode()
    output = booth("voice", "--voice", "ljspeech", "--direction", "zh-en", stdin=job)
    (WORK / "said.wav").write_bytes(base64.b64decode(joined(lines_of(output), "speech", "wav")))
    flags = ["--json", "--engine", "whisper", "--direction", "en-en"]
    heard = joined(lines_of(run(BOOTH, "interpret", WORK / "said.wav", *flags)), "segment", "src")
    assert error_rate(text, heard, "en") == 0, heard
    return heard


def cascade() -> str:
    flags = tiny_cascade(TARGET / "tiny-recognizers", tiny_translator())
    turns = lines_of(booth("engine", "cascade", *flags, stdin=pcm_of(hello_world())))
    heard, translated = joined(turns, "turn", "src"), joined(turns, "turn", "tgt")
    assert heard.startswith("Hello world") and translated == "你好。", (heard, translated)
    return f"{heard} {translated}"


CHECKS = {"builds": builds, "whisper": whisper, "voice": voice, "cascade": cascade}
