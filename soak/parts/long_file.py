"""A three-hour recording against one of 18 minutes, through `booth interpret` and the scripted engine."""

import asyncio
import tempfile
import time
import wave
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from rig import BLOCK_MS, SCRIPTED, Plan, block, environment, expect, names_in
from row import Row

NAME = "long-file"
RUNS = 3


async def interpret(plan: Plan, minutes: int) -> tuple[float, float]:
    """The seconds that it takes, and the peak memory of booth's own process in MiB."""
    names = list(range(1, minutes * 60_000 // BLOCK_MS + 1))
    with tempfile.TemporaryDirectory(prefix="booth-soak-") as folder:
        home = Path(folder)
        with wave.open(str(home / "talk.wav"), "wb") as wav:
            wav.setparams((1, 2, 16_000, 0, "NONE", ""))
            for name in names:
                wav.writeframesraw(block(name))
        command = [str(plan.booth), "interpret", "talk.wav", "-o", "talk.srt", "--log", "warn", *SCRIPTED]
        began, peak = time.monotonic(), 0
        process = await asyncio.create_subprocess_exec(
            *command, cwd=home, env=environment(home), stdout=asyncio.subprocess.DEVNULL
        )
        try:
            while process.returncode is None:
                with suppress(psutil.Error):
                    peak = max(peak, psutil.Process(process.pid).memory_info().rss)
                await asyncio.sleep(0.005)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        seconds = time.monotonic() - began
        expect(process.returncode == 0, f"booth interpret ended with {process.returncode}")
        expect(names_in((home / "talk.srt").read_text(encoding="utf-8")) == names, "the subtitles lack words")
    return seconds, peak / 2**20


async def run(plan: Plan) -> list[Row]:
    minutes = 1 if plan.short else 18
    runs = [
        (*await interpret(plan, minutes), *await interpret(plan, 10 * minutes))
        for _ in range(1 if plan.short else RUNS)
    ]
    short_s, short_mb, long_s, long_mb = map(median, zip(*runs, strict=True))
    return [
        Row(NAME, f"Seconds for {minutes} min", short_s),
        Row(NAME, f"Time for {10 * minutes} min, over that", long_s / short_s, at_most=plan.measured(11)),
        Row(NAME, f"Peak memory for {minutes} min (MiB)", short_mb),
        Row(NAME, f"Memory for {10 * minutes} min, over that", long_mb / short_mb, at_most=plan.measured(1.1)),
    ]
