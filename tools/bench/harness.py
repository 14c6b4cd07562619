"""Runs the release binary as a user would, and scores what it says."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bench.score import Record, read_jsonl
from row import Row as Row

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TARGET = ROOT / "target"
BOOTH = TARGET / "release" / "booth"
LOGS = TARGET / "bench"
READY_TIMEOUT_S = 120


@dataclass
class Server:
    address: str
    pid: int
    ready_s: float


class Bench:
    def __init__(self, speech: Path, baseline: Path | None) -> None:
        self.speech, self.baseline = speech, baseline
        self.clips = {clip["id"]: clip for clip in read_jsonl(speech / "manifest.jsonl")}
        LOGS.mkdir(exist_ok=True)
        subprocess.run([BOOTH, "models", "fetch", "whisper-small"], stdout=sys.stderr, check=True)

    def audio(self, clip: str) -> Path:
        return self.speech / self.clips[clip]["path"]

    def log(self, clip: str, name: str, command: list[str | Path]) -> Path:
        """Runs a command that prints events, and keeps them."""
        log = LOGS / f"{clip}.{name}.jsonl"
        log.write_text(output_of(command), encoding="utf-8")
        return log

    def score(self, clip: str, name: str, command: list[str | Path], target: str = "en", *flags: str) -> Record:
        """Runs a command that prints events, and scores them."""
        log = self.log(clip, name, command)
        # In a process of its own, as the aligner chatters on stderr.
        scorer: list[str | Path] = [sys.executable, HERE / "score.py", "--target", target, *flags]
        return json.loads(output_of([*scorer, self.speech / "manifest.jsonl", clip, log]))

    def interpreting(self, clip: str, direction: str, latency: str, booth: Path = BOOTH) -> list[str | Path]:
        flags = ["--json", "--engine", "whisper", "--direction", direction, "--latency", latency]
        return [booth, "interpret", self.audio(clip), *flags]

    def replaying(self, server: Server, clip: str, direction: str) -> list[str | Path]:
        flags = ["--direction", direction, "--pid", str(server.pid)]
        return [sys.executable, HERE / "replay.py", f"ws://{server.address}/ws", self.audio(clip), *flags]

    def interpret(self, clip: str, direction: str, latency: str, booth: Path = BOOTH) -> Record:
        """As fast as the engine goes. The scorer works out the lag that it would have had live."""
        name = f"{direction}.{latency}" + ("" if booth == BOOTH else ".baseline")
        return self.score(clip, name, self.interpreting(clip, direction, latency, booth), "en", "--as-if-live")

    def events(self, clip: str, direction: str, latency: str, name: str = "events", *flags: str) -> list[Record]:
        command = [*self.interpreting(clip, direction, latency), *flags]
        return read_jsonl(self.log(clip, f"{direction}.{latency}.{name}", command))

    def replay(self, server: Server, clip: str, direction: str, target: str = "en", name: str = "live") -> Record:
        """In real time, over the socket."""
        return self.score(clip, f"{direction}.{name}", self.replaying(server, clip, direction), target)

    def live_events(self, server: Server, clip: str, direction: str) -> list[Record]:
        return read_jsonl(self.log(clip, f"{direction}.live", self.replaying(server, clip, direction)))

    @staticmethod
    @contextmanager
    def serve(*flags: str, under: Sequence[str] = (), booth: Path = BOOTH) -> Iterator[Server]:
        """Starts `booth serve`. `under` is a command that becomes it, such as taskset."""
        with tempfile.TemporaryDirectory() as data, (LOGS / "serve.log").open("w") as log:
            began = time.monotonic()
            command = [*under, str(booth), "serve", "--port", "0", "--no-dump", "--data-dir", data, *flags]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
                try:
                    lines = (re.search(r"http://(127\.0\.0\.1:\d+)", line) for line in process.stdout or [])
                    if not (address := next(filter(None, lines), None)):
                        raise SystemExit(f"booth serve did not start: see {log.name}")
                    wait_until_ready(address[1])
                    yield Server(address[1], process.pid, time.monotonic() - began)
                finally:
                    process.terminate()


Check = Callable[[Bench], Iterator[Row]]


def output_of(command: list[str | Path], stdin: BinaryIO | None = None) -> str:
    result = subprocess.run(command, stdin=stdin, capture_output=True, encoding="utf-8")
    # A session that reached its end with a sentence untranslated gives status 1, and its score shows the loss.
    has_ended = '"type":"stopped"' in result.stdout.rstrip().rpartition("\n")[2]
    if result.returncode and not has_ended:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def wait_until_ready(address: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + READY_TIMEOUT_S
    while (status := json.load(direct.open(f"http://{address}/api/status")))["state"] != "ready":
        if status["state"] == "failed" or time.monotonic() > deadline:
            raise SystemExit(f"booth serve is not ready: {status}")
        time.sleep(0.02)


def models_dir() -> Path:
    home = Path.home()
    cache = home / "Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME", home / ".cache")
    return Path(os.environ.get("BOOTH_MODELS_DIR", Path(cache) / "booth/models"))
