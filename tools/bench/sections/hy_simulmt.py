"""Our llama-mtmd-cli: what a turn costs outside the model."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import soundfile

from bench.harness import TARGET, Bench, Check, Row, output_of

NATIVE = TARGET.parent / "native"
# Picking a token reads every logit, so the tiny model is given about as many as the real one.
VOCABULARY = 121_000


def hy_turn(bench: Bench) -> Iterator[Row]:
    binary = output_of([NATIVE / "build"]).splitlines()[-1]
    with tempfile.TemporaryDirectory() as tiny, tempfile.TemporaryFile() as pcm:
        output_of([sys.executable, NATIVE / "tiny-model", tiny, "--vocabulary", str(VOCABULARY)])
        # From a file, so that no time goes on waiting for audio.
        pcm.write(soundfile.read(bench.audio("fleurs-zh"), dtype="int16")[0].tobytes())
        pcm.seek(0)
        command = [binary, "--stream", "--timings", "-m", f"{tiny}/model.gguf", "--mmproj", f"{tiny}/mmproj.gguf"]
        result = subprocess.run(command, stdin=pcm, capture_output=True, encoding="utf-8", check=True)
    timings = dict(line.split() for line in result.stderr.splitlines()[-2:])
    # Skipped silence is nearly free, and would flatter the mean.
    turns = sum(json.loads(line).get("n_gen", 0) > 0 for line in result.stdout.splitlines())
    subject = "`fleurs-zh`, `llama-mtmd-cli`"
    yield Row(subject, "Outside the model, ms a turn", float(timings["other_ms"]) / turns, at_most=5)


CHECKS: dict[str, Check] = {"hy-simulmt": hy_turn}
