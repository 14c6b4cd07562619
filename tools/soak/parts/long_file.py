"""A three-hour recording against one of 18 minutes, through `booth interpret` and the scripted engine."""

import asyncio
import os
import tempfile
import time
import wave
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from row import Row
from soak.rig import BLOCK_MS, SCRIPTED, Plan, block, environment, expect, names_in

NAME = "long-file"
RUNS = 3


class Cost(NamedTuple):
    seconds: float
    cpu_s: float
    memory_mb: float


def children_cpu_s() -> float:
    times = os.times()
    return times.children_user + times.children_system


async def interpret(plan: Plan, minutes: int) -> Cost:
    """The memory is the peak of booth's own process."""
    names = list(range(1, minutes * 60_000 // BLOCK_MS + 1))
    with tempfile.TemporaryDirectory(prefix="booth-soak-") as folder:
        home = Path(folder)
        with wave.open(str(home / "talk.wav"), "wb") as wav:
            wav.setparams((1, 2, 16_000, 0, "NONE", ""))
            for name in names:
                wav.writeframesraw(block(name))
        command = [str(plan.booth), "interpret", "talk.wav", "-o", "talk.srt", "--log", "warn", *SCRIPTED]
        began, cpu_s, peak = time.monotonic(), children_cpu_s(), 0
        process = await asyncio.create_subprocess_exec(
            *command, cwd=home, env=environment(home), stdout=asyncio.subprocess.DEVNULL
        )
        try:
            while process.returncode is None:
                with suppress(psutil.Error):
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss)
                await asyncio.sleep(0.01)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        cost = Cost(time.monotonic() - began, children_cpu_s() - cpu_s, peak / 2**20)
        expect(process.returncode == 0, f"booth interpret ended with {process.returncode}")
        expect(names_in((home / "talk.srt").read_text(encoding="utf-8")) == names, "the subtitles lack words")
    return cost


def summary(costs: list[Cost]) -> Cost:
    """The least time, as other programs can only add to it, and the most memory."""
    seconds, cpu_s, memory_mb = zip(*costs, strict=True)
    return Cost(min(seconds), min(cpu_s), max(memory_mb))


async def run(plan: Plan) -> list[Row]:
    minutes, runs = (1, 1) if plan.short else (18, RUNS)
    costs = [await interpret(plan, length) for length in [minutes, 10 * minutes] * runs]
    short, long = summary(costs[::2]), summary(costs[1::2])
    tenfold = f"for {10 * minutes} min, over that"
    return [
        Row(NAME, f"Seconds for {minutes} min", short.seconds),
        Row(NAME, f"Time {tenfold}", long.seconds / short.seconds, at_most=plan.measured(11)),
        Row(NAME, f"CPU seconds for {minutes} min", short.cpu_s),
        Row(NAME, f"CPU {tenfold}", long.cpu_s / short.cpu_s, at_most=plan.measured(11)),
        Row(NAME, f"Peak memory for {minutes} min (MiB)", short.memory_mb),
        Row(NAME, f"Memory {tenfold}", long.memory_mb / short.memory_mb, at_most=plan.measured(1.1)),
    ]
