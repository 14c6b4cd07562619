"""An audience: how soon a caption goes from the engine to 200 listeners, and what they cost the speaker."""

import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import soundfile

from bench.harness import BOOTH, HERE, LOGS, Bench, Check, Row, Server, output_of
from bench.score import read_jsonl

CLIP = "fleurs-zh"
SECONDS = 45
LISTENERS = 200
# Two runs of the same talk differ by about this much.
NOISE_MS = 30
TALK, STAMPS = LOGS / "audience.wav", LOGS / "audience.stamps"


@contextmanager
def serve(bench: Bench) -> Iterator[Server]:
    engine = [sys.executable, str(HERE / "stamp.py"), str(STAMPS), str(BOOTH), "engine", "whisper"]
    with bench.serve("--no-voice", "--engine-cmd", shlex.join(engine)) as server:
        yield server


def speak(server: Server) -> list[float]:
    """For each turn, the time from the end of its audio to its caption at the speaker, in ms."""
    log = LOGS / "audience.jsonl"
    log.write_text(output_of([sys.executable, HERE / "replay.py", f"ws://{server.address}/ws", TALK]), encoding="utf-8")
    return [event["at_ms"] - event["end_ms"] for event in read_jsonl(log) if event["type"] == "turn"]


def audience(bench: Bench) -> Iterator[Row]:
    soundfile.write(TALK, *soundfile.read(bench.audio(CLIP), frames=SECONDS * 16_000, dtype="int16"))
    with serve(bench) as server:
        alone = statistics.mean(speak(server))
    with serve(bench) as server:
        command = [sys.executable, str(HERE / "audience.py"), f"ws://{server.address}/ws/listen", str(LISTENERS)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as listeners:
            lines = iter(listeners.stdout or [])
            next(lines)
            followed = speak(server)
            arrivals = [line.split() for line in lines]
    stamps = [line.split() for line in STAMPS.read_text().splitlines()]
    # The turns of the silence after a stop all end where the talk does, so they cannot be told apart.
    delays = [
        1000 * (float(at) - next(float(said) for reached, said in stamps if int(reached) >= int(end_ms)))
        for end_ms, at in arrivals
        if int(end_ms) < SECONDS * 1000
    ]

    subject = f"{CLIP}, {SECONDS} s, {LISTENERS} listeners"
    yield Row(subject, "Captions that did not arrive", len(followed) * LISTENERS - len(arrivals), at_most=0)
    yield Row(subject, "From the engine to a listener, median, ms", statistics.median(delays))
    yield Row(subject, "The same, 99th percentile", statistics.quantiles(delays, n=100)[-1], at_most=50)
    yield Row(subject, "From audio to the speaker's caption, with no listener, ms", alone)
    yield Row(subject, "The same, with them", statistics.mean(followed), at_most=round(alone) + NOISE_MS)


CHECKS: dict[str, Check] = {"audience": audience}
