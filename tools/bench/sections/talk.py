"""Conversation on the whisper engine: nothing that was said may be missing, or come twice."""

from collections.abc import Iterator
from itertools import pairwise

from bench.harness import LOGS, Bench, Check, Row
from bench.joins import RECIPES, join
from bench.lost import losses, units
from bench.score import Record

LATENCIES = ("balanced", "sentence")
# A run of this many words or characters that ends one segment and begins the next was written twice.
REPEAT = 5
SEED = 2


def repeats(events: list[Record]) -> int:
    def overlap(first: list[str], second: list[str]) -> bool:
        return any(first[-length:] == second[:length] for length in range(REPEAT, min(len(first), len(second)) + 1))

    segments = [event for event in events if event["type"] == "segment"]
    texts = ([units(segment[side]) for segment in segments] for side in ("src", "tgt"))
    return sum(overlap(first, second) for side in texts for first, second in pairwise(side))


def account(subject: str, runs: list[tuple[Record, list[Record]]], misheard: int | None) -> Iterator[Row]:
    """`misheard` is how many sentences may be marked, or seem untranslated, for that reason alone."""
    results = [losses(clip, events, translated=clip["lang"] != "en") for clip, events in runs]
    yield Row(subject, "Sentences", sum(result["sentences"] for result in results))
    for kind, most in (("lost", 0), ("short", 0), ("marked", misheard), ("untranslated", misheard)):
        yield Row(subject, kind.capitalize(), sum(len(result[kind]) for result in results), at_most=most)
    yield Row(subject, "Twice", sum(repeats(events) for _, events in runs), at_most=0)
    yield Row(subject, "Longest segment, s", max(result["longest_segment_ms"] for result in results) / 1000)


def interpreted(bench: Bench, clips: list[Record], latency: str) -> list[tuple[Record, list[Record]]]:
    return [(clip, bench.events(clip["id"], f"{clip['lang']}-en", latency)) for clip in clips]


def talk(bench: Bench) -> Iterator[Row]:
    clips = [clip for name, clip in bench.clips.items() if name.startswith("talk-")]
    for latency in LATENCIES:
        yield from account(f"Every `talk-*`, `{latency}`", interpreted(bench, clips, latency), misheard=2)


def joins(bench: Bench) -> Iterator[Row]:
    clips = [join(name, bench.clips, bench.speech, LOGS, SEED) for name in RECIPES]
    bench.clips |= {clip["id"]: clip for clip in clips}
    for latency in LATENCIES:
        yield from account(f"Other joins, `{latency}`", interpreted(bench, clips, latency), misheard=None)


def talk_live(bench: Bench) -> Iterator[Row]:
    with bench.serve("--engine", "whisper", "--no-voice") as server:
        runs = [
            (bench.clips[name], bench.live_events(server, name, "zh-en")) for name in ("talk-mixed", "talk-podcast-zh")
        ]
    subject = "`talk-mixed` and `talk-podcast-zh`, live"
    yield from account(subject, runs, misheard=2)
    stops = [event for _, events in runs for event in events if event["type"] == "stopped"]
    yield Row(subject, "Dropped, ms", sum(stop["ledger"]["dropped_ms"] for stop in stops), at_most=0)


CHECKS: dict[str, Check] = {"talk": talk, "joins": joins, "talk-live": talk_live}
