"""Writes a streaming model that knows the words of a script, and a recording in which it hears them: recite.py DIR

The script comes on stdin, as a JSON list of sentences, each with `text`, `start_ms` and `end_ms`. Each word is a chord
of two tones, and a sentence's words share its time evenly. The model goes in DIR, and the recording in DIR/talk.wav.
"""

import json
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import soundfile
from generate import SURE, Ear, mel, write_model

RATE = 16_000
# Evenly spaced in mels, and far enough apart not to share a band.
TONES_HZ = [700 * np.expm1(mels / 1127) for mels in np.linspace(mel(300), mel(7000), 22)]
# Sound that never lets up would be taken for the room's noise.
BREATH_MS = 50
# Idle work for each chunk, at about the cost of a real model's.
BALLAST = 1024


def main() -> None:
    folder, script = Path(sys.argv[1]), json.load(sys.stdin)
    words = list(dict.fromkeys(word for sentence in script for word in sentence["text"].split()))
    chords = dict(zip(words, combinations(range(len(TONES_HZ)), 2), strict=False))
    if len(chords) < len(words):
        raise SystemExit(f"the script has {len(words)} different words, and there are chords for {len(chords)}")

    tokens = ["<blk>", "<sos/eos>", "<unk>", *(f"▁{word}" for word in words)]
    emits, after = np.zeros((len(TONES_HZ), len(tokens))), np.zeros((len(tokens), len(tokens)))
    for token, chord in enumerate(chords.values(), start=3):
        emits[chord, token], after[token, token] = SURE, -2 * SURE
    after[:, 1:] -= 1.5 * SURE
    write_model(
        folder / "streaming-zipformer", tokens, Ear(TONES_HZ, reach=55, share=0.25, ballast=BALLAST), emits, after
    )

    audio = np.random.default_rng(0).normal(0, 0.001, (script[-1]["end_ms"] + 1000) * RATE // 1000)
    for sentence in script:
        said = sentence["text"].split()
        times = np.linspace(sentence["start_ms"], sentence["end_ms"] + BREATH_MS, len(said) + 1)
        for word, start, end in zip(said, times, times[1:] - BREATH_MS, strict=False):
            at = np.arange(int(start * RATE / 1000), int(end * RATE / 1000))
            for hz in (TONES_HZ[tone] for tone in chords[word]):
                # The features raise high tones, so they are played softer.
                audio[at] += 0.02 / np.sin(np.pi * hz / RATE) * np.sin(2 * np.pi * hz * at / RATE)
    soundfile.write(folder / "talk.wav", audio, RATE, "PCM_16")


if __name__ == "__main__":
    main()
