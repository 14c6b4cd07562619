"""Subtitles and videos: whether cues come with the speech, and whether memory grows with a video's length."""

import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from bench.harness import BOOTH, LOGS, ROOT, Bench, Check, Row, output_of
from bench.score import Record

CLIPS = {"fleurs-zh": "zh-en", "ljspeech-en": "en-en"}
NEAR_MS = 300
FRAME_MS = 10
# A sound of this many frames, at this share of the level that the loudest twentieth of its sentence reaches.
ONSET_FRAMES, ONSET_LEVEL = 8, 0.15


def onset_ms(samples: np.ndarray, sentence: Record) -> int:
    """Where the speech begins. The manifest's times are those of whole recordings, which begin with silence."""
    own = samples[16 * sentence["start_ms"] : 16 * sentence["end_ms"]].astype(np.float64)
    levels = own[: len(own) // 160 * 160].reshape(-1, 160).std(axis=1)
    is_loud = levels > ONSET_LEVEL * np.percentile(levels, 95)
    runs = np.convolve(is_loud, np.ones(ONSET_FRAMES), "valid") == ONSET_FRAMES
    return int(sentence["start_ms"] + FRAME_MS * runs.argmax())


def openings(pieces: list[Record]) -> list[Record]:
    """Those that begin a sentence. LJ Speech cuts its long sentences into several."""
    ends = ["", *(piece["transcript"].rstrip('"”') for piece in pieces)]
    return [piece for piece, before in zip(pieces, ends, strict=False) if not before or before[-1] in ".?!。？！"]


def cue_starts_ms(srt: str) -> list[int]:
    clocks = re.findall(r"^(\d+):(\d+):(\d+),(\d+) -->", srt, re.MULTILINE)
    return [
        ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(ms)
        for hours, minutes, seconds, ms in clocks
    ]


def cues(bench: Bench) -> Iterator[Row]:
    near = []
    for clip, direction in CLIPS.items():
        srt = LOGS / f"{clip}.srt"
        srt.unlink(missing_ok=True)
        output_of([*bench.interpreting(clip, direction, "sentence"), "-o", srt])
        decode = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(bench.audio(clip)), "-f", "s16le", "-"]
        samples = np.frombuffer(subprocess.check_output(decode), "<i2")
        starts = cue_starts_ms(srt.read_text(encoding="utf-8"))
        onsets = [onset_ms(samples, sentence) for sentence in openings(bench.clips[clip]["segments"])]
        errors = [min(abs(start - onset) for start in starts) for onset in onsets]
        yield Row(f"`{clip}`", "From the speech to its first cue at the median, ms", float(np.median(errors)))
        near += [error <= NEAR_MS for error in errors]
    yield Row("Both", f"First cues within {NEAR_MS} ms, %", 100 * sum(near) / len(near), at_least=95)


def peaks_mib(folder: Path, minutes: int) -> dict[str, float]:
    """Of booth and of ffmpeg. The engine and the voice are stand-ins, as their fixed memory would hide the rest."""
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
    subprocess.run(
        [*ffmpeg, "-stream_loop", str(minutes - 1), "-i", "minute.mp4", "-c", "copy", "in.mp4"], cwd=folder, check=True
    )
    engine = shlex.join([sys.executable, str(ROOT / "tools/scripted_engine.py"), "--prose", "--captured"])
    flags = ["-o", "out.mkv", "-o", "out.srt", "--engine-cmd", engine, "--voice-cmd", "cat voice.wav", "--log", "error"]
    peaks = {"booth": 0.0, "ffmpeg": 0.0}
    with psutil.Popen([BOOTH, "interpret", "in.mp4", *flags], cwd=folder, stdout=subprocess.DEVNULL) as booth:
        while booth.poll() is None:
            with suppress(psutil.NoSuchProcess):
                for process in [booth, *booth.children()]:
                    if (name := process.name()) in peaks:
                        peaks[name] = max(peaks[name], process.memory_info().rss / 2**20)
            time.sleep(0.2)
    if booth.returncode:
        raise SystemExit(f"booth interpret failed on a video of {minutes} minutes")
    return peaks


def long_video(bench: Bench) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(dir=LOGS) as name:
        folder, ffmpeg = Path(name), ["ffmpeg", "-nostdin", "-v", "error"]
        picture = [
            "-f",
            "lavfi",
            "-i",
            "testsrc=s=160x90:r=25",
            "-c:v",
            "mpeg4",
            "-ar",
            "48000",
            "-ac",
            "2",
            "-t",
            "60",
        ]
        subprocess.run([*ffmpeg, "-i", bench.audio("fleurs-zh"), *picture, folder / "minute.mp4"], check=True)
        subprocess.run([*ffmpeg, "-f", "lavfi", "-i", "sine=d=0.5", folder / "voice.wav"], check=True)
        short, long = peaks_mib(folder, 18), peaks_mib(folder, 180)
    for name, most in ("booth", 1.1 * short["booth"]), ("ffmpeg", None):
        yield Row("A dubbed video of 18 minutes", f"Memory of {name}, MiB", short[name])
        yield Row("A dubbed video of three hours", f"Memory of {name}, MiB", long[name], at_most=most)


CHECKS: dict[str, Check] = {"cues": cues, "long-video": long_video}
