#!/usr/bin/env python3
"""Score an event log against a recording's references and print one JSON object.

    score.py SPEECH_DIR/manifest.jsonl fleurs-zh log.jsonl --target en

The log comes from replay.py or from `booth interpret --json`. Latency uses a turn's `at_ms`
(wall clock) where it has one, else its `end_ms` (audio consumed, so compute time is left out).
`--as-if-live` puts it back: a step begins once its audio is in and the last is over, and takes its `gen_ms`.
Lag is StreamLAAL: the output is cut into the reference sentences by minimum edit distance, and
length-adaptive average lagging is averaged over them. A word out before a sentence's first block
has ended goes to the sentence before. Chinese and Japanese count characters.
"""

import argparse
import json
import re
import statistics
from pathlib import Path
from typing import Any

import jiwer
import mweralign
import opencc
import sacrebleu

BLOCK_MS = 800
UNSPACED = {"zh", "ja"}
SIMPLIFIED = opencc.OpenCC("t2s")

Record = dict[str, Any]
Timed = list[tuple[str, int]]


def read_jsonl(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def unit_pattern(lang: str) -> str:
    return r"\S" if lang in UNSPACED else r"\S+"


def error_rate(reference: str, output: str, lang: str) -> float:
    def bare(text: str) -> str:
        text = SIMPLIFIED.convert(text) if lang == "zh" else text
        return " ".join(re.findall(unit_pattern(lang), re.sub(r"[^\w']|_", " ", text.lower())))

    return round(100 * jiwer.wer(bare(reference), bare(output)), 1)


def as_if_live(events: list[Record]) -> list[Record]:
    """Gives `at_ms` to the turns of a run that went as fast as it could."""
    clock, timed = 0.0, []
    for event in events:
        if event["type"] == "turn":
            clock = max(clock, event["end_ms"]) + event["gen_ms"]
        timed.append(event | {"at_ms": round(clock)})
    return timed


def timed_units(turns: list[Record], field: str, lang: str) -> Timed:
    """Each word or character of the output, with the time at which it was complete."""
    text = "".join(turn.get(field, "") for turn in turns)
    times = [turn["at_ms" if "at_ms" in turn else "end_ms"] for turn in turns for _ in turn.get(field, "")]
    return [(m.group(), times[m.end() - 1]) for m in re.finditer(unit_pattern(lang), text)]


def resegment(units: Timed, segments: list[Record], references: list[str], lang: str) -> list[Timed]:
    lines = "\n".join(" ".join(re.findall(unit_pattern(lang), ref)) for ref in references)
    aligned = mweralign.align_texts(lines, " ".join(unit for unit, _ in units)).split("\n")
    rest = iter(units)
    aligned += [""] * (len(references) - len(aligned))
    pieces = [[next(rest) for _ in line.split()] for line in aligned[: len(references)]]
    # Edit distance can hand a sentence words that came out before it could have been heard.
    for i in range(len(pieces) - 1, 0, -1):
        early = sum(time < segments[i]["start_ms"] + BLOCK_MS for _, time in pieces[i])
        pieces[i - 1] += pieces[i][:early]
        del pieces[i][:early]
    return pieces


def laal(units: Timed, segment: Record, reference_length: int) -> float:
    duration = segment["end_ms"] - segment["start_ms"]
    delays = [time - segment["start_ms"] for _, time in units]
    cutoff = next((i + 1 for i, delay in enumerate(delays) if delay >= duration), len(delays))
    pace = duration / max(len(delays), reference_length)
    return statistics.fmean(delays[i] - i * pace for i in range(cutoff))


def lag(pieces: list[Timed], segments: list[Record], references: list[str], lang: str) -> Record:
    lags = [
        laal(piece, segment, len(re.findall(unit_pattern(lang), reference)))
        for piece, segment, reference in zip(pieces, segments, references, strict=True)
        if piece
    ]
    return {"lag_ms": round(statistics.fmean(lags)), "unanswered": len(pieces) - len(lags)}


def score(clip: Record, events: list[Record], target: str) -> Record:
    turns = [event for event in events if event["type"] == "turn"]
    segments, lang = clip["segments"], clip["lang"]
    result: Record = {
        "id": clip["id"],
        "characters": sum(len((t.get("src", "") + t.get("tgt", "")).strip()) for t in turns),
    }

    if segments and (units := timed_units(turns, "src", lang)):
        references = [segment["transcript"] for segment in segments]
        finals = [event["src"] for event in events if event["type"] == "segment"]
        output = " ".join(finals or [unit for unit, _ in units])
        result["src"] = {
            "error_rate": error_rate(" ".join(references), output, lang),
            **lag(resegment(units, segments, references, lang), segments, references, lang),
        }

    references = [segment.get("translations", {}).get(target) for segment in segments]
    if references and all(references) and (units := timed_units(turns, "tgt", target)):
        pieces = resegment(units, segments, references, target)
        joiner = "" if target in UNSPACED else " "
        outputs = [joiner.join(unit for unit, _ in piece) for piece in pieces]
        tokenizer = "zh" if target in UNSPACED else "13a"
        result["tgt"] = {
            "bleu": round(sacrebleu.corpus_bleu(outputs, [references], tokenize=tokenizer).score, 1),
            "chrf": round(sacrebleu.corpus_chrf(outputs, [references]).score, 1),
            **lag(pieces, segments, references, target),
        }

    for event in events:
        if event["type"] == "usage":
            result["cpu_per_audio_s"] = round(event["cpu_s"] / clip["seconds"], 3)
            result["peak_rss_mb"] = event["peak_rss_mb"]
        elif event["type"] == "stopped":
            result["ledger"] = event.get("ledger")
    return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("id")
    parser.add_argument("log", type=Path)
    parser.add_argument("--target", default="en")
    parser.add_argument("--as-if-live", action="store_true")
    args = parser.parse_args()
    events = as_if_live(read_jsonl(args.log)) if args.as_if_live else read_jsonl(args.log)
    clips = {clip["id"]: clip for clip in read_jsonl(args.manifest)}
    print(json.dumps(score(clips[args.id], events, args.target), ensure_ascii=False))
