"""Makes conversation out of read sentences: speakers follow each other with short gaps, at other levels."""

import random
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from bench.score import Record

SAMPLES_PER_MS = 16
FRAME = 320
SENTENCES = 10
GAPS_MS = (0, 50, 100, 200, 350)
LEVELS_DB = (0, 0, -6, -12, -18)

# Each takes its sentences from these recordings in turn. The first gives its language.
RECIPES = {
    "joins-zh": ("fleurs-zh", "aishell-zh"),
    "joins-zh-en": ("fleurs-zh", "ljspeech-en", "aishell-zh", "fleurs-en"),
    "joins-en": ("fleurs-en", "ljspeech-en"),
    "joins-de-es-fr": ("fleurs-de", "fleurs-es", "fleurs-de", "fleurs-fr"),
}


def trimmed(audio: NDArray[np.float64]) -> NDArray[np.float64]:
    """From the first sound to the last, within 26 dB of the loudest."""
    levels = np.sqrt(np.mean(audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME) ** 2, axis=1))
    loud = np.flatnonzero(levels > levels.max() / 20)
    return audio[max(0, loud[0] - 2) * FRAME : (loud[-1] + 3) * FRAME]


def join(name: str, clips: dict[str, Record], speech: Path, folder: Path, seed: int) -> Record:
    """Writes the recording that RECIPES calls `name` into `folder`, and gives its line for a manifest."""
    chance = random.Random(f"{name} {seed}")
    sources = [clips[source] for source in RECIPES[name]]
    unused = {clip["id"]: chance.sample(clip["segments"], len(clip["segments"])) for clip in sources}
    parts: list[NDArray[np.float64]] = []
    segments: list[Record] = []
    while len(segments) < SENTENCES:
        clip = sources[len(segments) % len(sources)]
        segment = unused[clip["id"]].pop()
        start, stop = (segment[edge] * SAMPLES_PER_MS for edge in ("start_ms", "end_ms"))
        audio = trimmed(soundfile.read(speech / clip["path"], start=start, stop=stop)[0])
        start_ms = sum(map(len, parts)) // SAMPLES_PER_MS
        times = {"start_ms": start_ms, "end_ms": start_ms + len(audio) // SAMPLES_PER_MS, "lang": clip["lang"]}
        segments.append(segment | times)
        gain = 0.7 / np.abs(audio).max() * 10 ** (chance.choice(LEVELS_DB) / 20)
        parts += [audio * gain, np.zeros(chance.choice(GAPS_MS) * SAMPLES_PER_MS)]
    path = folder / f"{name}-{seed}.flac"
    soundfile.write(path, np.concatenate(parts), SAMPLES_PER_MS * 1000, subtype="PCM_16")
    seconds = sum(map(len, parts)) / SAMPLES_PER_MS / 1000
    return {"id": path.stem, "path": str(path), "lang": sources[0]["lang"], "seconds": seconds, "segments": segments}
