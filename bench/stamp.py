"""Runs a raw engine, and notes in a file when each of its turns with text came out: stamp.py FILE PROGRAM ARGS..."""

import json
import subprocess
import sys
import time
from pathlib import Path

with (
    Path(sys.argv[1]).open("w", buffering=1) as stamps,
    subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE) as engine,
):
    for line in engine.stdout or []:
        if (event := json.loads(line))["type"] == "turn" and (event["src"] or event["tgt"]):
            print(time.monotonic(), file=stamps)
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
