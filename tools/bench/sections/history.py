"""The history: how long a search over 1,000 hours takes, from the request to the end of the answer."""

import json
import shlex
import sqlite3
import sys
import tempfile
import time
import urllib.parse
import urllib.request
import wave
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bench.harness import BOOTH, HERE, Bench, Check, Row, output_of

HOURS = 1_000
SENTENCES_AN_HOUR = 600
RUNS = 5
ENGINE = [sys.executable, str(HERE / "chatter.py")]
# What is typed, and how many hits the first page must have.
SEARCHES = {
    "a rare Chinese word": ("熊猫", 1),
    "a rare English word": ("Panda", 1),
    "the commonest character": ("的", 50),
    "the commonest English word": ("the", 50),
    "common words that never meet": ("the 的 上午 afternoon", 0),
}


def interpret(data: Path, sentences: int, *opening: str) -> None:
    with wave.open(str(data / "talk.wav"), "wb") as talk:
        talk.setparams((1, 2, 16_000, 0, "NONE", ""))
        talk.writeframes(b"\x00\x10\x00\xf0" * 6_400 * (sentences + 1))
    engine = shlex.join([*ENGINE, *opening])
    output_of([BOOTH, "interpret", data / "talk.wav", "--data-dir", data, "--engine-cmd", engine])


def fill(data: Path) -> None:
    """booth stores a session with the rare words, then an hour's sentences, of which the other hours are copies."""
    interpret(data, 1, "熊猫", "A panda")
    interpret(data, SENTENCES_AN_HOUR)
    with closing(sqlite3.connect(data / "history.sqlite")) as db, db:
        for table, key in ("sessions", "number"), ("sentences", "session"), ("passages", "session"):
            db.execute(f"CREATE TEMP TABLE hour AS SELECT * FROM {table} WHERE {key} = 2")
            for _ in range(HOURS - 1):
                db.execute(f"UPDATE hour SET {key} = {key} + 1" + (", id = number" if table == "sessions" else ""))
                db.execute(f"INSERT INTO {table} SELECT * FROM hour")
            db.execute("DROP TABLE hour")
        if (count := db.execute("SELECT count(*) FROM sentences").fetchone()[0]) < HOURS * SENTENCES_AN_HOUR:
            raise SystemExit(f"the history has only {count} sentences")


def slowest_ms(url: str, key: str, expected: int) -> float:
    direct, times = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
    for _ in range(RUNS):
        began = time.perf_counter()
        found = len(json.load(direct.open(url))[key])
        times.append((time.perf_counter() - began) * 1000)
        if found != expected:
            raise SystemExit(f"{url} gave {found} {key}, not {expected}")
    return max(times)


def search(bench: Bench) -> Iterator[Row]:
    subject = f"{HOURS:,} hours of history"
    with tempfile.TemporaryDirectory() as data:
        fill(Path(data))
        yield Row(subject, "Size, MB", (Path(data) / "history.sqlite").stat().st_size / 1e6)
        with bench.serve("--data-dir", data, "--engine-cmd", shlex.join(ENGINE), "--no-voice") as server:
            api = f"http://{server.address}/api"
            yield Row(subject, "The list, ms", slowest_ms(f"{api}/sessions", "sessions", 50))
            for name, (words, hits) in SEARCHES.items():
                ms = slowest_ms(f"{api}/search?q={urllib.parse.quote(words)}", "hits", hits)
                yield Row(subject, f"Search for {name}, ms, slowest of {RUNS}", ms, at_most=200)


CHECKS: dict[str, Check] = {"history": search}
