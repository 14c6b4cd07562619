"""WhisperLiveKit on the same weights and the same recording. It gives the translation alone, and booth both texts."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness import HERE, LOGS, READY_TIMEOUT_S, ROOT, TARGET, Bench, Check, Row, Server, models_dir, output_of
from bench.sections.whisper import figure, live_chinese

VENV = TARGET / "peer-venv"
CLIP = "fleurs-zh"


def converted_weights() -> Path:
    """booth's own whisper-small, as int8 for CTranslate2."""
    folder = VENV / "whisper-small-int8"
    # The converter copies this file last.
    if not (folder / "tokenizer.json").is_file():
        paths: list[str | Path] = ["--model", models_dir() / "whisper-small", "--output_dir", folder]
        flags = ["--quantization", "int8", "--copy_files", "tokenizer.json", "--force"]
        output_of([VENV / "bin/ct2-transformers-converter", *paths, *flags])
    return folder


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serve_peer() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command: list[str | Path] = [VENV / "bin/wlk", "--host", "127.0.0.1", "--port", str(port), "--pcm-input"]
    command += ["--backend", "faster-whisper", "--backend-policy", "localagreement", "--min-chunk-size", "1"]
    command += ["--model_dir", converted_weights(), "--lan", "zh", "--direct-english-translation"]
    # Without a recording to warm up on, it downloads one.
    command += ["--warmup-file", ROOT / "tests/data/zh.wav"]
    offline, began = os.environ | {"HF_HUB_OFFLINE": "1"}, time.monotonic()
    with (
        (LOGS / "peer.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=offline) as process,
    ):
        try:
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() - began > 2 * READY_TIMEOUT_S:
                    raise SystemExit(f"WhisperLiveKit did not start: see {log.name}")
                time.sleep(0.2)
            yield Server(f"127.0.0.1:{port}", process.pid, time.monotonic() - began)
        finally:
            # Asked politely, it first works through its backlog.
            process.kill()


def peer(bench: Bench) -> Iterator[Row]:
    ours = live_chinese(bench)
    with serve_peer() as server:
        replay: list[str | Path] = [sys.executable, HERE / "replay.py", f"ws://{server.address}/asr", bench.audio(CLIP)]
        theirs = bench.score(CLIP, "peer", [*replay, "--peer", "tgt", "--pid", str(server.pid)])
    subject = f"`{CLIP}`, WhisperLiveKit"
    yield Row(subject, "chrF", figure(theirs, "tgt", "chrf"))
    yield Row(subject, "Translation lag, s", figure(theirs, "tgt", "lag_ms", 1e-3))
    yield Row(subject, "Finished within a minute of the end (1 is yes)", int("ledger" in theirs))
    for measure, key, parts in (("CPU s per audio s", "cpu_per_audio_s", 5), ("Memory, MiB", "peak_rss_mb", 3)):
        yield Row(subject, measure, theirs[key])
        yield Row(f"`{CLIP}`, live", f"{measure}, against 1/{parts} of that", ours[key], at_most=theirs[key] / parts)


CHECKS: dict[str, Check] = {"peer": peer}
