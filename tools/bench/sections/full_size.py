"""English into Chinese at the default models' cost: a tiny recogniser recites the reference, and a dummy translates."""

import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from bench import dummy
from bench.harness import HERE, LOGS, ROOT, TARGET, Bench, Check, Row, output_of
from bench.score import Record, laal, read_jsonl, timed_units
from bench.sections.cascade import CLIP, stand_in

FOLDER = LOGS / "full-size"
LIBRARIES = TARGET / "lib" / "booth"
LONG_TALK_S = 600
POLICIES = ("retranslate", "clauses", "sentences")


@cache
def vocabulary() -> dummy.Vocabulary:
    return dummy.Vocabulary(stand_in())


@cache
def translator(bench: Bench) -> Path:
    """It writes as many tokens as the reference translation has."""
    segments = bench.clips[CLIP]["segments"]
    source = vocabulary().count(segment["transcript"] for segment in segments)
    ratio = vocabulary().count(segment["translations"]["zh"] for segment in segments) / source
    model = FOLDER / f"dummy-{ratio:.3f}.gguf"
    if not model.is_file():
        FOLDER.mkdir(exist_ok=True)
        dummy.write(part := model.with_suffix(".part"), vocabulary(), ratio)
        part.replace(model)
    return model


def sounding(audio: np.ndarray, segment: Record) -> tuple[int, int]:
    """When a sentence's speech begins and ends, in ms: within 25 dB of its loudest 20 ms."""
    sound = audio[16 * segment["start_ms"] : 16 * segment["end_ms"]]
    power = np.square(sound[: len(sound) // 320 * 320]).reshape(-1, 320).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 10**2.5)
    return segment["start_ms"] + 20 * int(loud[0]), segment["start_ms"] + 20 * int(loud[-1] + 1)


def recite(bench: Bench, rounds: int) -> list[Record]:
    """Writes the recogniser and its recording, of the clip so many times over, and gives the sentences."""
    clip, (audio, _) = bench.clips[CLIP], soundfile.read(bench.audio(CLIP))
    script = []
    for offset in (round(1000 * clip["seconds"]) * done for done in range(rounds)):
        for segment in clip["segments"]:
            start, end = sounding(audio, segment)
            times = {"start_ms": offset + start, "end_ms": offset + end}
            script.append(
                {"text": segment["transcript"], "tokens": vocabulary().count([segment["translations"]["zh"]]), **times}
            )
    program = ROOT / "crates" / "recognizer" / "tiny" / "recite.py"
    subprocess.run([sys.executable, "-B", program, FOLDER], input=json.dumps(script), text=True, check=True)
    return script


def talk(bench: Bench, name: str, *flags: str) -> list[Record]:
    engine = ["--engine", "cascade", "--recognizer", "zipformer", "--translator", str(translator(bench))]
    log = FOLDER / f"{name}.jsonl"
    with bench.serve(*engine, "--direction", "en-zh", "--models-dir", str(FOLDER), "--no-voice", *flags) as server:
        replay: list[str | Path] = [
            sys.executable,
            HERE / "replay.py",
            f"ws://{server.address}/ws",
            FOLDER / "talk.wav",
        ]
        log.write_text(output_of([*replay, "--direction", "en-zh", "--pid", str(server.pid)]), encoding="utf-8")
    return read_jsonl(log)


def words_of(text: str) -> list[str]:
    """Not by spaces, as the recogniser leaves out the one before a bracket."""
    return re.findall(r"\w+", text)


def lags_s(events: list[Record], script: list[Record]) -> list[float]:
    """Of each sentence that has a translation. The text means nothing, so the source shows where it belongs."""
    said = [number for number, sentence in enumerate(script) for _ in words_of(sentence["text"])]
    turns: list[list[Record]] = [[] for _ in script]
    open_turns, words = [], 0
    for event in events:
        if event["type"] == "turn":
            open_turns.append(event)
        elif event["type"] == "segment":
            # A segment of two sentences is shared between them, in proportion.
            numbers = said[words : (words := words + len(words_of(event["src"])))] or said[-1:]
            units = timed_units(open_turns, "tgt", "zh")
            for at, (unit, time) in enumerate(units):
                turns[numbers[at * len(numbers) // len(units)]].append({"tgt": unit, "at_ms": time})
            open_turns = []
    answered = [(timed_units(own, "tgt", "zh"), sentence) for own, sentence in zip(turns, script, strict=True) if own]
    return [laal(units, sentence, sentence["tokens"]) / 1000 for units, sentence in answered]


def cost(subject: str, events: list[Record], script: list[Record]) -> Iterator[Row]:
    (stopped,), usage = (event for event in events if event["type"] == "stopped"), events[-1]
    yield Row(subject, "Dropped, ms", stopped["ledger"]["dropped_ms"], at_most=0)
    yield Row(subject, "CPU s per audio s", 1000 * usage["cpu_s"] / script[-1]["end_ms"])


def full_size(bench: Bench) -> Iterator[Row]:
    translator(bench)
    script = recite(bench, -int(-LONG_TALK_S // bench.clips[CLIP]["seconds"]))
    events = talk(bench, "auto")
    lags, segments = lags_s(events, script), [event for event in events if event["type"] == "segment"]
    third, written = len(lags) // 3, sum(len(re.findall(r"\w", segment["tgt"])) for segment in segments)
    heard, said = (words_of(" ".join(it[key] for it in its)) for its, key in ((segments, "src"), (script, "text")))
    policies = dict.fromkeys(event["policy"] for event in events if event.get("policy"))

    subject = f"`{CLIP}` for ten minutes, dummy, took {' and '.join(policies)}"
    yield Row(subject, "Words not heard", len(said) - len(heard), at_most=0)
    yield Row(subject, "Sentences untranslated", sum(segment["untranslated"] for segment in segments), at_most=0)
    yield Row(subject, "Tokens written, % of the reference's", 100 * written / sum(it["tokens"] for it in script))
    yield Row(subject, "Translation lag, s", statistics.fmean(lags), at_most=4)
    growth = statistics.fmean(lags[-third:]) - statistics.fmean(lags[:third])
    yield Row(subject, "Its growth from the first third to the last, s", growth, at_most=0.5)
    yield from cost(subject, events, script)


def policies(bench: Bench) -> Iterator[Row]:
    translator(bench)
    script = recite(bench, 1)
    for policy in POLICIES:
        events, subject = talk(bench, policy, "--policy", policy), f"`{CLIP}`, dummy, `{policy}`"
        yield Row(subject, "Translation lag, s", statistics.fmean(lags_s(events, script)))
        yield from cost(subject, events, script)


def build_for_this_processor(tree: Path) -> Path:
    """The folder of llama.cpp's library for the processor, which does all its arithmetic."""
    folder = FOLDER / "native"
    switches = {"GGML_BACKEND_DL": "ON", "BUILD_SHARED_LIBS": "ON", "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON"}
    switches |= dict.fromkeys(["CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"], "-march=native")
    unwanted = [
        "GGML_NATIVE",
        "GGML_OPENMP",
        *(f"LLAMA_BUILD_{part}" for part in ("APP", "COMMON", "EXAMPLES", "TESTS", "TOOLS")),
    ]
    switches |= dict.fromkeys(unwanted, "OFF") | {"CMAKE_BUILD_TYPE": "Release"}
    output_of(["cmake", "-S", tree, "-B", folder, *(f"-D{name}={value}" for name, value in switches.items())])
    output_of(["cmake", "--build", folder, "--target", "ggml-cpu", "--parallel", str(os.cpu_count())])
    return folder / "bin"


def prompt(bench: Bench) -> Iterator[Row]:
    subject = "Dummy, 32 tokens of prompt"
    if sys.platform == "darwin":
        yield Row(subject, "macOS uses the GPU", None)
        return
    model, timer = translator(bench), FOLDER / "prompt_timer"
    settings = next(TARGET.glob("release/build/llama-cpp-sys-2-*/out/build/CMakeCache.txt")).read_text("utf-8")
    tree = Path(re.findall("CMAKE_HOME_DIRECTORY:INTERNAL=(.*)", settings)[0])
    flags = [f"-I{tree}/include", f"-I{tree}/ggml/include", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}"]
    output_of(["c++", "-std=c++17", HERE / "prompt_timer.cpp", "-o", timer, *flags, "-lllama", "-lggml", "-lggml-base"])
    native = build_for_this_processor(tree)
    for threads in ("1", "2"):
        ours, best = (float(output_of([timer, model, threads, folder])) for folder in (LIBRARIES, native))
        yield Row(f"{subject}, threads: {threads}", "Built for this processor, ms", best)
        yield Row(f"{subject}, threads: {threads}", "booth's, ms", ours, at_most=1.1 * best)


CHECKS: dict[str, Check] = {"full-size": full_size, "policies": policies, "prompt": prompt}
