"""An hour in real time with whisper and the voice: its last five minutes against minutes five to ten."""

import asyncio
import json
import sys
import time
from dataclasses import dataclass, field
from statistics import fmean

import numpy
import psutil
import soundfile

from bench.replay import FRAME, RATE, Event, Usage
from row import Row
from soak.client import Client, unaccounted_ms
from soak.rig import ROOT, Plan, expect, serve

NAME = "real-hour"
# A shorter run has as many, each shorter than a minute.
MINUTES = 60
WINDOW = 5
CLIP = "fleurs-zh"
# Five minutes of a shorter run hold too few sentences to judge by.
JUDGED_FROM_MINUTES = 12


@dataclass
class Span:
    """What was measured over a minute, or several."""

    lags_ms: list[float] = field(default_factory=list)
    delays_ms: list[float] = field(default_factory=list)
    phrases: int = 0
    memory_mb: float = 0
    cores: float = 0
    other_cores: float = 0

    @classmethod
    def over(cls, spans: list["Span"]) -> "Span":
        return cls(
            [lag for span in spans for lag in span.lags_ms],
            [delay for span in spans for delay in span.delays_ms],
            sum(span.phrases for span in spans),
            max(span.memory_mb for span in spans),
            fmean(span.cores for span in spans),
            fmean(span.other_cores for span in spans),
        )

    def __str__(self) -> str:
        lag, delay = (f"{fmean(times):.0f} ms" if times else "none" for times in (self.lags_ms, self.delays_ms))
        return (
            f"lag {lag}, turn delay {delay}, {self.memory_mb:.0f} MiB, {self.cores:.2f} cores "
            f"(other programs {self.other_cores:.2f}), {len(self.lags_ms)} sentences, {self.phrases} phrases"
        )


def speech(plan: Plan, seconds: int) -> bytes:
    """Every window gets these same sounds, so that only the time that has passed sets two apart."""
    paths = [ROOT / "tests/data" / name for name in ("zh.wav", "zh-terms.wav")]
    if plan.speech:
        clips = map(json.loads, (plan.speech / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
        paths = [plan.speech / clip["path"] for clip in clips if clip["id"] == CLIP]
        expect(paths, f"{plan.speech} has no recording called {CLIP}")
    pause = numpy.zeros(RATE, "int16")
    talk = numpy.concatenate([part for path in paths for part in (soundfile.read(path, dtype="int16")[0], pause)])
    return numpy.concatenate([numpy.resize(talk, (seconds - 1) * RATE), pause]).astype("<i2").tobytes()


def tell(line: str) -> None:
    print(f"{NAME}: {line}", file=sys.stderr, flush=True)


async def run(plan: Plan) -> list[Row]:
    minute_s = plan.minutes * 60 // MINUTES
    audio = speech(plan, WINDOW * minute_s)
    minutes = [Span()]
    origin, frames = 0.0, 0

    def watch(event: Event) -> None:
        if event["type"] in ("segment", "turn"):
            times = minutes[-1].lags_ms if event["type"] == "segment" else minutes[-1].delays_ms
            times.append((time.monotonic() - origin) * 1_000 - event["end_ms"])
        elif event["type"] == "speech":
            minutes[-1].phrases += 1
        elif event["type"] == "notice" and event["active"]:
            tell(f"{event['code']}: {event['message']}")

    async with serve(plan, "--engine", "whisper", "--direction", "zh-en") as server:
        speaker = await Client.connect(server, watch=watch, passing=("turn", "partial", "segment", "speech"))
        await speaker.start(tts=True)
        origin = time.monotonic()
        psutil.cpu_percent()
        for number in range(1, MINUTES + 1):
            usage = Usage(server.process.pid)
            for _ in range(minute_s * RATE // FRAME):
                start = frames * 2 * FRAME % len(audio)
                frames += 1
                await asyncio.sleep(origin + frames * FRAME / RATE - time.monotonic())
                await speaker.socket.send(audio[start : start + 2 * FRAME])
                if frames % 50 == 0:
                    usage.sample()
            minute, used = minutes[-1], usage.event()
            minutes.append(Span())
            minute.memory_mb, minute.cores = used["peak_rss_mb"], used["cpu_s"] / minute_s
            minute.other_cores = max(0, psutil.cpu_percent() / 100 * psutil.cpu_count() - minute.cores)
            await speaker.say("ping")
            pong = await speaker.until("pong")
            so_far = f"{pong['ledger']['dropped_ms']} ms dropped, {pong['counts']['restarts']} restarts"
            tell(f"{number} of {MINUTES}: {minute}, {server.process.num_fds()} open files; so far {so_far}")
            if number % WINDOW == 0:
                tell(f"== {number - WINDOW} to {number}: {Span.over(minutes[number - WINDOW : number])}")
        newcomer = await Client.connect(server)
        served = (await newcomer.until("status"))["state"] == "running"
        stopped = await speaker.stop()

    bound = plan.measured(1.1) if plan.minutes >= JUDGED_FROM_MINUTES else None
    early, late = Span.over(minutes[WINDOW : 2 * WINDOW]), Span.over(minutes[MINUTES - WINDOW : MINUTES])
    early_ms, late_ms = (fmean(span.lags_ms) if span.lags_ms else None for span in (early, late))
    return [
        Row(NAME, "Minutes", plan.minutes),
        Row(NAME, "Lag of a sentence's end, early (ms)", early_ms),
        Row(NAME, "Lag, late over early", late_ms / early_ms if early_ms and late_ms else None, at_most=bound),
        Row(NAME, "Peak memory of all processes, early (MiB)", early.memory_mb),
        Row(NAME, "Memory, late over early", late.memory_mb / early.memory_mb, at_most=bound),
        Row(NAME, "Cores used, early", early.cores),
        Row(NAME, "Cores used, late", late.cores),
        Row(NAME, "Cores that other programs used, early", early.other_cores),
        Row(NAME, "Cores that other programs used, late", late.other_cores),
        Row(NAME, "Phrases spoken", sum(minute.phrases for minute in minutes), at_least=1),
        Row(NAME, "Phrases skipped", stopped["counts"]["skipped_phrases"]),
        Row(NAME, "Restarts", stopped["counts"]["restarts"], at_most=0),
        Row(NAME, "Dropped (ms)", stopped["ledger"]["dropped_ms"], at_most=plan.measured(0)),
        Row(NAME, "Unaccounted for (ms)", unaccounted_ms(stopped["ledger"], plan.minutes * 60_000), at_most=0),
        Row(NAME, "New connections served at the end", served, at_least=1),
    ]
