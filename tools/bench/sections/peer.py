"""Other programs on the same weights and recordings: WhisperLiveKit live, and faster-whisper on files."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness import HERE, LOGS, READY_TIMEOUT_S, ROOT, TARGET, Bench, Check, Row, Server, models_dir, output_of
from bench.score import error_rate, read_jsonl
from bench.sections.whisper import figure, live_chinese

VENV = TARGET / "peer-venv"
FILE_VENV = TARGET / "file-peer-venv"
CLIP = "fleurs-zh"
FILES = ("fleurs-zh", "ljspeech-en")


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
    """It gives the translation alone, and booth both texts."""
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


def file_peer(bench: Bench) -> Iterator[Row]:
    """Each is timed from its start to its end, with its loading."""
    converted, threads = FILE_VENV / "whisper-small-int8", str(min(os.cpu_count() or 1, 4))
    script: list[str | Path] = [
        FILE_VENV / "bin/python",
        HERE / "file_peer.py",
        models_dir() / "whisper-small",
        converted,
    ]
    if not (converted / "tokenizer.json").is_file():
        output_of(script)
    for name in FILES:
        language, subject = bench.clips[name]["lang"], f"`{name}`, the transcript alone"
        reference = " ".join(segment["transcript"] for segment in bench.clips[name]["segments"])
        began = time.monotonic()
        theirs = output_of([*script, bench.audio(name), language, threads])
        between = time.monotonic()
        log = bench.log(
            name, "file", [*bench.interpreting(name, f"{language}-{language}", "sentence"), "--threads", threads]
        )
        ours_s, theirs_s = time.monotonic() - between, between - began
        ours = " ".join(event["src"] for event in read_jsonl(log) if event["type"] == "segment")
        their_error = error_rate(reference, theirs, language)
        yield Row(f"`{name}`, faster-whisper", "Time, s", theirs_s)
        yield Row(f"`{name}`, faster-whisper", "Error, %", their_error)
        yield Row(subject, "Time, s", ours_s, at_most=theirs_s)
        yield Row(subject, "Error, %", error_rate(reference, ours, language), at_most=their_error + 1)


CHECKS: dict[str, Check] = {"peer": peer, "file-peer": file_peer}
