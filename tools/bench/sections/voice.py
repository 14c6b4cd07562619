"""The voices: how soon they speak, and how well the whisper engine understands them."""

import base64
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import psutil
import soundfile

from bench.harness import BOOTH, HERE, LOGS, Bench, Check, Row, output_of
from bench.score import Record, error_rate, read_jsonl


def round_trip(wavs: list[bytes], texts: list[str], lang: str) -> float | None:
    """Plays the phrases back to back to the whisper engine, and gives its error against their text."""
    if not wavs:
        return None
    sounds, rates = zip(*(soundfile.read(io.BytesIO(wav), dtype="int16") for wav in wavs), strict=True)
    return heard_back(np.concatenate(sounds), rates[0], texts, lang)


def heard_back(sound: np.ndarray, rate: int, texts: list[str], lang: str) -> float:
    track = LOGS / f"voice.{lang}.wav"
    soundfile.write(track, sound, rate)
    output = output_of([BOOTH, "interpret", track, "--json", "--engine", "whisper", "--direction", f"{lang}-{lang}"])
    track.with_suffix(".jsonl").write_text(output, encoding="utf-8")
    heard = [event["src"] for event in of_type(read_jsonl(track.with_suffix(".jsonl")), "segment")]
    return error_rate(" ".join(texts), " ".join(heard), lang)


def of_type(events: list[Record], kind: str) -> list[Record]:
    return [event for event in events if event["type"] == kind]


def spoken_live(bench: Bench, name: str, under: Sequence[str] = ()) -> tuple[list[Record], list[bytes]]:
    """The events of the Chinese recording with the voice on, and each phrase's sound."""
    output_of([BOOTH, "models", "fetch", "piper-ljspeech"])
    log = LOGS / f"fleurs-zh.zh-en.{name}.jsonl"
    with (
        bench.serve("--engine", "whisper", "--direction", "zh-en", under=under) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        replay: list[str | Path] = [sys.executable, HERE / "replay.py", f"ws://{server.address}/ws"]
        flags = ["--direction", "zh-en", "--pid", str(server.pid), "--speech", folder]
        log.write_text(output_of([*replay, bench.audio("fleurs-zh"), *flags]), encoding="utf-8")
        wavs = [path.read_bytes() for path in sorted(Path(folder).iterdir())]
    return read_jsonl(log), wavs


def english(bench: Bench) -> Iterator[Row]:
    events, wavs = spoken_live(bench, "voice")
    turn_at = {turn["i"]: turn["at_ms"] for turn in of_type(events, "turn")}
    phrases = of_type(events, "speech")
    waits = [phrase["at_ms"] - turn_at[max(phrase["turns"])] for phrase in phrases]
    (stopped,), (usage,) = of_type(events, "stopped"), of_type(events, "usage")

    subject = "`fleurs-zh`, live, voice on"
    yield Row(subject, "Last turn to audio, median ms", statistics.median(waits) if waits else None, at_most=400)
    yield Row(subject, "Last turn to audio, longest ms", max(waits, default=None))
    yield Row(subject, "Dropped, ms", stopped["ledger"]["dropped_ms"], at_most=0)
    yield Row(subject, "Phrases skipped", stopped["counts"]["skipped_phrases"], at_most=0)
    yield Row(subject, "Word error of the voice, %", round_trip(wavs, [p["text"] for p in phrases], "en"), at_most=15)
    yield Row(subject, "Memory of server, engine and voice, MiB", usage["peak_rss_mb"])


def chinese(bench: Bench) -> Iterator[Row]:
    """The Chinese voice that booth would take for a file says the reference translation, a sentence at a time."""
    texts = [segment["translations"]["zh"] for segment in bench.clips["fleurs-en"]["segments"]]
    command = [str(BOOTH), "voice", "--direction", "en-zh"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdin and child.stdout
        if (ready := json.loads(child.stdout.readline() or "{}")).get("type") != "ready":
            raise SystemExit(f"the Chinese voice did not start: {ready}")
        began, answers = time.monotonic(), []
        for number, text in enumerate(texts):
            print(json.dumps({"id": number, "text": text, "speed": 1}), file=child.stdin, flush=True)
            answers.append(json.loads(child.stdout.readline()))
        spent_ms, memory = 1000 * (time.monotonic() - began), psutil.Process(child.pid).memory_info().rss
    said = of_type(answers, "speech")

    subject = f"`fleurs-en` in Chinese, `{ready['name']}`"
    wavs = [base64.b64decode(answer["wav"]) for answer in said]
    yield Row(subject, "Character error of the voice, %", round_trip(wavs, texts, "zh"))
    yield Row(subject, "Seconds per second of speech", spent_ms / sum(a["ms"] for a in said) if said else None)
    yield Row(subject, "Memory of the voice, MiB", memory >> 20)


CHECKS: dict[str, Check] = {"voice": english, "chinese-voice": chinese}
