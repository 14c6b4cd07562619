"""The whisper engine with whisper-small: accuracy, lag and cost."""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from statistics import fmean

from harness import TARGET, Bench, Check, Row, models_dir, output_of
from score import Record

SERVE = ("--engine", "whisper", "--direction", "zh-en", "--latency", "balanced", "--no-voice")


def figure(result: Record, side: str, name: str, scale: float = 1) -> float | None:
    """A side with no text at all has no figures."""
    return result[side][name] * scale if side in result else None


def prototype_cpu(bench: Bench, clip: str) -> float | None:
    """The Python prototype's CPU seconds per second of audio, as it reports them, start-up left out."""
    if not (bench.prototype / "stream.py").is_file():
        return None
    output_of([sys.executable, "-m", "pip", "install", "--requirement", bench.prototype / "requirements.txt"])
    files = [bench.prototype / "stream.py", models_dir() / "whisper-small", TARGET / "lib/booth/silero_vad.onnx"]
    command = [sys.executable, "-B", *map(str, [*files, bench.audio(clip)]), "--lang", bench.clips[clip]["lang"]]
    report = re.search(r" cpu ([\d.]+)", subprocess.run(command, capture_output=True, text=True).stderr)
    return float(report[1]) if report else None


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
    yield Row(subject, "Memory of server and child, MiB", result["peak_rss_mb"], at_most=953)
    prototype = prototype_cpu(bench, "fleurs-zh")
    yield Row("`fleurs-zh`, prototype", "CPU s per audio s", prototype)
    yield Row(subject, "CPU s per audio s", result["cpu_per_audio_s"], at_most=prototype and prototype * 2 / 3)


def languages(bench: Bench) -> Iterator[Row]:
    results = {lang: bench.interpret(f"fleurs-{lang}", f"{lang}-en", "balanced") for lang in ("de", "es", "fr", "ja")}
    for lang, result in results.items():
        subject = f"`fleurs-{lang}`, `balanced`"
        yield Row(subject, "Source error, %", figure(result, "src", "error_rate"))
        yield Row(subject, "chrF", figure(result, "tgt", "chrf"), at_least=51 if lang == "de" else None)
        yield Row(subject, "Translation lag, s", figure(result, "tgt", "lag_ms", 1e-3))

    def mean(name: str, scale: float = 1) -> float | None:
        five = [live_chinese(bench), *results.values()]
        return fmean(result["tgt"][name] for result in five) * scale if all("tgt" in r for r in five) else None

    yield Row("Mean of the five languages", "chrF", mean("chrf"), at_least=43.5)
    yield Row("Mean of the five languages", "Translation lag, s", mean("lag_ms", 1e-3), at_most=1.7)


def sentence(bench: Bench) -> Iterator[Row]:
    result = bench.interpret("fleurs-zh", "zh-en", "sentence")
    yield Row("`fleurs-zh`, `sentence`", "chrF", figure(result, "tgt", "chrf"), at_least=36.5)


def english(bench: Bench) -> Iterator[Row]:
    result = bench.interpret("ljspeech-en", "en-en", "balanced")
    yield Row("`ljspeech-en`, `en-en`", "Word error, %", figure(result, "src", "error_rate"), at_most=9)


def nonspeech(bench: Bench) -> Iterator[Row]:
    clips = [clip for clip in bench.clips if clip.startswith("nonspeech-")]
    for direction in ("zh-en", "en-en", "auto-en"):
        written = sum(bench.interpret(clip, direction, "balanced")["characters"] for clip in clips)
        yield Row(f"Every `nonspeech-*`, `{direction}`", "Characters written", written, at_most=0)


def ready(bench: Bench) -> Iterator[Row]:
    # The first start may have to build the graphs.
    with bench.serve(*SERVE):
        pass
    with bench.serve(*SERVE) as server:
        yield Row("`booth serve`", "Ready with the graphs cached, s", server.ready_s, at_most=3)


CHECKS: dict[str, Check] = {check.__name__: check for check in (ready, live, languages, sentence, english, nonspeech)}
