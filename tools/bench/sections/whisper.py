"""The whisper engine with whisper-small: accuracy, lag and cost."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean

from bench.harness import BOOTH, Bench, Check, Row
from bench.score import Record

SERVE = ("--engine", "whisper", "--direction", "zh-en", "--latency", "balanced", "--no-voice")
LANGUAGES = ("zh", "de", "es", "fr", "ja")


def figure(result: Record, side: str, name: str, scale: float = 1) -> float | None:
    """A side with no text at all has no figures."""
    return result[side][name] * scale if side in result else None


@cache
def live_chinese(bench: Bench) -> Record:
    """The one live run that several checks judge."""
    with bench.serve(*SERVE) as server:
        return bench.replay(server, "fleurs-zh", "zh-en")


def live(bench: Bench) -> Iterator[Row]:
    result = live_chinese(bench)
    subject = "`fleurs-zh`, live"
    yield Row(subject, "Character error, %", figure(result, "src", "error_rate"), at_most=13.5)
    yield Row(subject, "chrF", figure(result, "tgt", "chrf"), at_least=34)
    yield Row(subject, "Transcript lag, s", figure(result, "src", "lag_ms", 1e-3))
    yield Row(subject, "Translation lag, s", figure(result, "tgt", "lag_ms", 1e-3), at_most=1.9)
    yield Row(subject, "Dropped, ms", result["ledger"]["dropped_ms"], at_most=0)
    yield Row(subject, "Memory of server and child, MiB", result["peak_rss_mb"], at_most=600)
    yield Row(subject, "CPU s per audio s", result["cpu_per_audio_s"])
    if bench.baseline:
        with bench.serve(*SERVE, booth=bench.baseline) as server:
            baseline = bench.replay(server, "fleurs-zh", "zh-en", name="baseline")
        yield Row(f"{subject}, the baseline", "Memory of server and child, MiB", baseline["peak_rss_mb"])
        yield Row(
            subject,
            "CPU, % of the baseline's",
            100 * result["cpu_per_audio_s"] / baseline["cpu_per_audio_s"],
            at_most=60,
        )


def five_languages(bench: Bench, latency: str, booth: Path) -> dict[str, Record]:
    return {lang: bench.interpret(f"fleurs-{lang}", f"{lang}-en", latency, booth) for lang in LANGUAGES}


def mean(results: dict[str, Record], name: str, scale: float = 1) -> float | None:
    """A language with no translation at all leaves no mean."""
    sides = [result["tgt"] for result in results.values() if "tgt" in result]
    return fmean(side[name] for side in sides) * scale if len(sides) == len(LANGUAGES) else None


def at_latency(bench: Bench, latency: str, least_chrf: dict[str, float], most_lag_s: float | None) -> Iterator[Row]:
    results = five_languages(bench, latency, BOOTH)
    for lang, result in results.items():
        subject = f"`fleurs-{lang}`, `{latency}`"
        yield Row(subject, "Source error, %", figure(result, "src", "error_rate"))
        yield Row(subject, "chrF", figure(result, "tgt", "chrf"), at_least=least_chrf.get(lang))
        yield Row(subject, "Translation lag, s", figure(result, "tgt", "lag_ms", 1e-3))
    subject, chrf, lag_s = f"Mean of the five, `{latency}`", mean(results, "chrf"), mean(results, "lag_ms", 1e-3)
    yield Row(subject, "chrF", chrf, at_least=43.5)
    yield Row(subject, "Translation lag, s", lag_s, at_most=most_lag_s)
    if bench.baseline:
        baseline = five_languages(bench, latency, bench.baseline)
        yield Row(subject, "chrF, against the baseline's less 0.5", chrf, at_least=(mean(baseline, "chrf") or 0) - 0.5)
        yield Row(subject, "The baseline's lag, s", mean(baseline, "lag_ms", 1e-3))


def languages(bench: Bench) -> Iterator[Row]:
    yield from at_latency(bench, "balanced", {"de": 51}, 1.7)


def sentence(bench: Bench) -> Iterator[Row]:
    yield from at_latency(bench, "sentence", {"zh": 36.5}, None)


def english(bench: Bench) -> Iterator[Row]:
    result = bench.interpret("ljspeech-en", "en-en", "balanced")
    yield Row("`ljspeech-en`, `en-en`", "Word error, %", figure(result, "src", "error_rate"), at_most=9)


def nonspeech(bench: Bench) -> Iterator[Row]:
    clips = [clip for clip in bench.clips if clip.startswith("nonspeech-")]
    for direction, latency in product(("zh-en", "en-en", "auto-en"), ("balanced", "sentence")):
        events = [event for clip in clips for event in bench.events(clip, direction, latency)]
        written = sum(event["type"] in ("turn", "segment", "gap") for event in events)
        yield Row(f"Every `nonspeech-*`, `{direction}`, `{latency}`", "Texts and gaps", written, at_most=0)


def ready(bench: Bench) -> Iterator[Row]:
    # The first start may have to build the graphs.
    with bench.serve(*SERVE):
        pass
    with bench.serve(*SERVE) as server:
        yield Row("`booth serve`", "Ready with the graphs cached, s", server.ready_s, at_most=3)


CHECKS: dict[str, Check] = {check.__name__: check for check in (ready, live, languages, sentence, english, nonspeech)}
