"""The streaming recogniser's plumbing, on stand-in models that hear tones: how soon it shows text, and its CPU."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from unittest.mock import patch

import numpy as np
import soundfile

from bench.harness import HERE, LOGS, ROOT, TARGET, Bench, Check, Row, Server, output_of
from bench.score import Record, read_jsonl

RATE = 16_000
# 我们的公式很好, at four syllables a second.
TONES_HZ = [400, 600, 850, 1100, 1400, 1750, 2150]
SENTENCE = "我们的公式很好"
SENTENCES = 4
# The model's own, which booth cannot shorten.
DELAY_S = 0.6
SUBJECT = "tones, tiny Zipformer"


class NotFound(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(404)
        self.end_headers()


@contextmanager
def no_downloads() -> Iterator[None]:
    """booth would otherwise fetch the real SenseVoice, to rescore the tones."""
    with HTTPServer(("127.0.0.1", 0), NotFound) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        hosts = dict.fromkeys(
            ["HF_ENDPOINT", "BOOTH_HF_MIRROR", "BOOTH_MODELSCOPE"], f"http://127.0.0.1:{hub.server_port}"
        )
        with patch.dict(os.environ, hosts):
            yield
        hub.shutdown()


def play(server: Server, name: str, audio: np.ndarray) -> list[Record]:
    wav = LOGS / f"zipformer.{name}.wav"
    hiss = np.random.default_rng(0).normal(0, 0.001, len(audio))
    soundfile.write(wav, audio + hiss, RATE, "PCM_16")
    flags = ["--direction", "zh-zh", "--pid", str(server.pid)]
    events = output_of([sys.executable, HERE / "replay.py", f"ws://{server.address}/ws", wav, *flags])
    wav.with_suffix(".jsonl").write_text(events, encoding="utf-8")
    return read_jsonl(wav.with_suffix(".jsonl"))


def zipformer(bench: Bench) -> Iterator[Row]:
    models = TARGET / "tiny-recognizers"
    output_of([ROOT / "scripts" / "tiny-recognizers", models])
    syllables = [0.25 * np.sin(2 * np.pi * hz * np.arange(RATE // 4) / RATE) for hz in TONES_HZ]
    # With a breath after each clause: sound that never lets up is taken for the room's noise.
    clause = [*syllables, np.zeros(RATE // 10)]
    talk = np.concatenate([*clause * 3, np.zeros(RATE)] * SENTENCES)
    flags = ["--engine", "cascade", "--recognizer", "zipformer", "--translator", "none", "--direction", "zh-zh"]
    # This variant does idle work for each chunk, so that the model is the main cost, as a real one is.
    with no_downloads(), bench.serve(*flags, "--models-dir", str(models / "heavy")) as server:
        speech, silence = play(server, "speech", talk), play(server, "silence", np.zeros_like(talk))

    right = sum(event["type"] == "segment" and event["src"] == SENTENCE * 3 + "。" for event in speech)
    yield Row(SUBJECT, "sentences right", right, at_least=SENTENCES)
    partials = (event["at_ms"] / 1000 for event in speech if event["type"] == "partial" and event["src"])
    yield Row(SUBJECT, "first partial, s", next(partials, None), at_most=1 + DELAY_S)
    busy, idle = (events[-1]["cpu_s"] / (len(talk) / RATE) for events in (speech, silence))
    yield Row(SUBJECT, "CPU in speech, % of a core", 100 * busy)
    yield Row(SUBJECT, "CPU in silence, as a share of that", idle / busy if busy else None, at_most=0.8)


CHECKS: dict[str, Check] = {"zipformer": zipformer}
