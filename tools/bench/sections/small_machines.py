"""The whisper engine where there is little to spare: one core, nothing to do, or an older processor."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator

import numpy as np
import soundfile

from bench.harness import BOOTH, HERE, LOGS, ROOT, Bench, Check, Row, output_of
from bench.replay import RATE, Usage
from bench.score import error_rate, read_jsonl
from bench.sections.voice import of_type, spoken_live
from bench.sections.whisper import SERVE

IDLE_S = 15
# What tests/data/zh-weather.wav says, and words that its translation must have.
CHINESE = "因为天气很冷我们在图书馆学习然后坐火车回家"
ENGLISH = ("weather", "library", "study", "train", "home")


def one_core(bench: Bench) -> Iterator[Row]:
    subject = "`fleurs-zh`, live, one core, voice on"
    if sys.platform != "linux" or not shutil.which("taskset"):
        yield Row(subject, "Dropped, ms (needs Linux's taskset)", None)
        return
    events, _ = spoken_live(bench, "one-core", under=["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))])
    (stopped,), (usage,) = of_type(events, "stopped"), of_type(events, "usage")
    yield Row(subject, "Dropped, ms", stopped["ledger"]["dropped_ms"], at_most=0)
    yield Row(subject, "Phrases skipped", len(of_type(events, "skipped")), at_most=0)
    yield Row(subject, "CPU s per audio s", usage["cpu_s"] / bench.clips["fleurs-zh"]["seconds"], at_most=1)


def idle(bench: Bench) -> Iterator[Row]:
    room = LOGS / "silence.wav"
    # A microphone in a quiet room gives hiss, never zeros.
    soundfile.write(room, np.random.default_rng(0).normal(0, 0.001, IDLE_S * RATE), RATE, "PCM_16")
    with bench.serve(*SERVE) as server:
        usage = Usage(server.pid)
        time.sleep(IDLE_S)
        yield Row("An idle server", "CPU, % of a core", 100 * usage.event()["cpu_s"] / IDLE_S, at_most=2)
        log = output_of([sys.executable, HERE / "replay.py", f"ws://{server.address}/ws", room, f"--pid={server.pid}"])
    yield Row("Silence, live", "CPU, % of a core", 100 * json.loads(log.splitlines()[-1])["cpu_s"] / IDLE_S, at_most=2)


def avx2(_: Bench) -> Iterator[Row]:
    """int8 sums can overflow without VNNI. The engine is run by itself, as qemu does not follow it into a child."""
    audio, _rate = soundfile.read(ROOT / "tests/data/zh-weather.wav", dtype="int16")
    pcm, log = LOGS / "avx2.pcm", LOGS / "avx2.jsonl"
    pcm.write_bytes(audio.astype("<i2").tobytes())
    engine = [str(BOOTH), "engine", "whisper", "--direction", "zh-en", "--latency", "sentence"]
    with pcm.open("rb") as stdin:
        log.write_text(output_of(["qemu-x86_64", "-cpu", "Haswell", *engine], stdin), encoding="utf-8")
    src, tgt = ("".join(line.get(side, "") for line in read_jsonl(log)) for side in ("src", "tgt"))
    subject = "`tests/data/zh-weather.wav`, emulated Haswell"
    yield Row(subject, "Character error, %", error_rate(CHINESE, src, "zh"), at_most=0)
    yield Row(subject, "Key words translated", sum(word in tgt for word in ENGLISH), at_least=len(ENGLISH))


CHECKS: dict[str, Check] = {"one-core": one_core, "idle": idle, "avx2": avx2}
