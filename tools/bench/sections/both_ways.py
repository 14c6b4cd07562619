"""A conversation in two languages, through Whisper and the stand-in translator, beside each direction alone."""

import statistics
from collections.abc import Iterator

from bench.harness import Bench, Check, Row
from bench.lost import losses, overlap
from bench.score import Record, laal, timed_units
from bench.sections.cascade import stand_in

CLIP = "talk-mixed"
WAYS = {"zh": "zh-en", "en": "en-zh"}


def sentences_of(clip: Record, events: list[Record]) -> Iterator[tuple[Record, list[Record], list[Record]]]:
    """Each reference sentence, with the segments that lie mostly in it, and their turns."""
    found: list[tuple[list[Record], list[Record]]] = [([], []) for _ in clip["segments"]]
    turns: list[Record] = []
    for event in events:
        if event["type"] == "turn":
            turns.append(event)
        elif event["type"] == "segment":
            shares = [overlap(sentence, event) for sentence in clip["segments"]]
            own_segments, own_turns = found[shares.index(max(shares))]
            own_segments.append(event)
            own_turns += turns
            turns = []
    return ((sentence, *own) for sentence, own in zip(clip["segments"], found, strict=True))


def lags_s(clip: Record, events: list[Record], language: str) -> list[float]:
    """Of the translations of the sentences in this language."""
    target = WAYS[language][-2:]
    timed = ((sentence, timed_units(turns, "tgt", target)) for sentence, _, turns in sentences_of(clip, events))
    return [laal(units, sentence, 0) / 1000 for sentence, units in timed if units and sentence["lang"] == language]


def both_ways(bench: Bench) -> Iterator[Row]:
    clip, subject = bench.clips[CLIP], f"`{CLIP}`, live, `zh+en`"
    engine = ["--engine", "cascade", "--recognizer", "whisper", "--translator", str(stand_in())]
    with bench.serve(*engine, "--no-voice") as server:
        runs = {direction: bench.live_events(server, CLIP, direction) for direction in ("zh+en", *WAYS.values())}
    events = runs["zh+en"]
    missing, sentences = losses(clip, events, translated=False), list(sentences_of(clip, events))
    segments = [(sentence, segment) for sentence, own, _ in sentences for segment in own]
    yield Row(subject, "Sentences", len(sentences))
    yield Row(subject, "Lost, or marked as a gap", len(missing["lost"] + missing["marked"]), at_most=0)
    yield Row(
        subject,
        "In the wrong direction",
        sum(it["direction"] != WAYS[said["lang"]] for said, it in segments),
        at_most=0,
    )
    yield Row(subject, "Untranslated", sum(segment["untranslated"] for _, segment in segments))
    one_way = statistics.fmean(lag for language, way in WAYS.items() for lag in lags_s(clip, runs[way], language))
    yield Row(f"`{CLIP}`, live, each way alone", "Translation lag, s", one_way)
    two_way = statistics.fmean(lag for language in WAYS for lag in lags_s(clip, events, language))
    yield Row(subject, "Translation lag, s", two_way, at_most=one_way + 0.5)
    (stopped,) = (event for event in events if event["type"] == "stopped")
    yield Row(subject, "Dropped, ms", stopped["ledger"]["dropped_ms"], at_most=0)


CHECKS: dict[str, Check] = {"both-ways": both_ways}
