"""Dubbing: from a sentence's start in another program to its first dubbed sound at the speakers.

The speakers are a null sink of a private PulseAudio, and they are recorded, so the delay has every buffer in it.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from bench.harness import BOOTH, LOGS, READY_TIMEOUT_S, Bench, Check, Row, models_dir, output_of
from bench.score import Record, resegment, timed_units
from bench.sections import cascade
from bench.sections.voice import heard_back, of_type

CLIP = "fleurs-zh"
SPEAKERS = "module-null-sink sink_name=speakers norewinds=1"
RAW = ["--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=20"]
FRAME_BYTES = 640
# Far above a null sink's digital silence, and far below the voice.
SOUNDING = 100
# A phrase is reported when the output takes it, and heard at least this much later.
OUTPUT_MS = 40


def now_ms() -> float:
    return 1000 * time.monotonic()


@contextmanager
def running(command: list[str], env: dict[str, str]) -> Iterator[IO[bytes]]:
    with (
        (LOGS / f"dub.{Path(command[0]).name}.log").open("w") as log,
        subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        assert process.stdout
        try:
            # A copy, so that its reader gets what is written while the process ends.
            yield os.fdopen(os.dup(process.stdout.fileno()), "rb")
        finally:
            process.terminate()


def wait_for_default(sink: str, env: dict[str, str]) -> None:
    deadline = time.monotonic() + READY_TIMEOUT_S
    while subprocess.run(["pactl", "get-default-sink"], env=env, capture_output=True, text=True).stdout.strip() != sink:
        if time.monotonic() > deadline:
            raise SystemExit(f"{sink} did not become the default output: see {LOGS}/dub.*.log")
        time.sleep(0.2)


def timed_events(lines: IO[bytes]) -> list[Record]:
    return [json.loads(line) | {"at_ms": now_ms()} for line in lines]


def timed_frames(pcm: IO[bytes]) -> list[tuple[float, bytes]]:
    return [(now_ms(), frame) for frame in iter(lambda: pcm.read(FRAME_BYTES), b"")]


def sounding_times(frames: list[tuple[float, bytes]]) -> list[float]:
    return [at for at, frame in frames if np.frombuffer(frame, "<i2").max() > SOUNDING]


def play_dubbed(audio: Path, flags: list[str]) -> tuple[list[Record], list[tuple[float, bytes]]]:
    """The events, and each frame that the speakers played, with their times in ms since the player started."""
    with tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(2) as readers:
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PULSE", "XDG", "DBUS"))}
        env |= {"HOME": home, "XDG_RUNTIME_DIR": home, "BOOTH_MODELS_DIR": str(models_dir())}
        server = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "-L", "module-native-protocol-unix"]
        dub = [str(BOOTH), "dub", "--json", "--no-dump", *flags]
        with running([*server, "-L", SPEAKERS], env):
            wait_for_default("speakers", env)
            with running(["parec", "-d", "speakers.monitor", *RAW], env) as pcm, running(dub, env) as lines:
                events, frames = readers.submit(timed_events, lines), readers.submit(timed_frames, pcm)
                wait_for_default("booth_capture", env)
                # The voice may still be loading, and the last sentence needs time to be said.
                time.sleep(3)
                began = now_ms()
                subprocess.run(["paplay", "--latency-msec=50", audio], env=env, check=True)
                time.sleep(10)
    timed = [event | {"at_ms": round(event["at_ms"] - began)} for event in events.result()]
    return timed, [(at - began, frame) for at, frame in frames.result()]


def first_sounds(events: list[Record], sounds: list[float], segments: list[Record]) -> list[float | None]:
    """For each sentence, the wait for the phrase that holds the first word of its translation."""
    phrases = [{"tgt": f"{event['text']} ", "at_ms": event["at_ms"]} for event in events if event["type"] == "playing"]
    references = [segment["translations"]["en"] for segment in segments]
    delays: list[float | None] = []
    for words, segment in zip(
        resegment(timed_units(phrases, "tgt", "en"), segments, references, "en"), segments, strict=True
    ):
        heard = (at for at in sounds if at >= words[0][1] + OUTPUT_MS) if words else iter(())
        delays.append(next((at - segment["start_ms"] for at in heard), None))
    return delays


def dubbing(bench: Bench) -> Iterator[Row]:
    subject = f"`{CLIP}`, dubbed"
    if not all(map(shutil.which, ["pulseaudio", "pactl"])):
        yield Row(subject, "Needs Linux, with `pulseaudio` and `pactl`", None)
        return
    output_of([BOOTH, "models", "fetch", "piper-ljspeech"])
    events, frames = play_dubbed(bench.audio(CLIP), ["--engine", "whisper", "--direction", "zh-en"])
    sounds = sounding_times(frames)
    (LOGS / f"{CLIP}.zh-en.dub.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))
    stopped = next((event for event in events if event["type"] == "stopped"), None)
    if not stopped or not sounds:
        raise SystemExit(f"booth dub did not speak, or did not finish: see {LOGS}/dub.booth.log")
    delays = first_sounds(events, sounds, bench.clips[CLIP]["segments"])
    heard = [delay for delay in delays if delay is not None]
    third = max(1, len(heard) // 3)
    growth = statistics.median(heard[-third:]) - statistics.median(heard[:third])

    yield Row(subject, "Sentence's start to its first dubbed sound, median ms", round(statistics.median(heard)))
    yield Row(subject, "The same, longest ms", round(max(heard)))
    yield Row(subject, "Growth from the first third to the last, ms", round(growth), at_most=1000)
    yield Row(subject, "Sentences with no sound", len(delays) - len(heard), at_most=0)
    yield Row(subject, "Dropped or lost, ms", stopped["ledger"]["dropped_ms"], at_most=0)
    yield Row(subject, "Phrases skipped", stopped["counts"]["skipped_phrases"], at_most=0)


def into_chinese(bench: Bench) -> Iterator[Row]:
    """With no voice named, so that booth takes the best that keeps up."""
    if not all(map(shutil.which, ["pulseaudio", "pactl"])):
        yield Row(f"`{cascade.CLIP}`, dubbed", "Needs Linux, with `pulseaudio` and `pactl`", None)
        return
    flags = cascade.flags(str(cascade.stand_in()))
    output_of([BOOTH, "models", "fetch", *flags])
    events, frames = play_dubbed(bench.audio(cascade.CLIP), flags)
    (LOGS / f"{cascade.CLIP}.en-zh.dub.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))
    phrases, (stopped,) = of_type(events, "playing"), of_type(events, "stopped")
    sounds = sounding_times(frames)
    heard = [it for it in phrases if any(0 < at - it["at_ms"] < it["ms"] + OUTPUT_MS for at in sounds)]
    asked = len(phrases) + stopped["counts"]["skipped_phrases"]
    ready = [status["voice"] for status in of_type(events, "status") if (status["voice"] or {}).get("state") == "ready"]
    played = np.frombuffer(b"".join(frame for _, frame in frames), "<i2")

    subject = f"`{cascade.CLIP}`, dubbed by `{'`, then `'.join(dict.fromkeys(voice['name'] for voice in ready))}`"
    yield Row(subject, "Phrases heard, %", 100 * len(heard) / asked if asked else None, at_least=95)
    yield Row(
        subject, "Character error at the speakers, %", heard_back(played, 16_000, [it["text"] for it in phrases], "zh")
    )
    yield Row(subject, "Dropped or lost, ms", stopped["ledger"]["dropped_ms"], at_most=0)


CHECKS: dict[str, Check] = {"dub": dubbing, "dub-into-chinese": into_chinese}
