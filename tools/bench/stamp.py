"""Runs a raw engine, and notes in a file how far each turn reached and when: stamp.py FILE PROGRAM ARGS..."""

import json
import subprocess
import sys
import time
from pathlib import Path

with (
    Path(sys.argv[1]).open("w", buffering=1) as stamps,
    subprocess.Popen(sys.argv[2:], stdout=subprocess.PIPE) as engine,
):
    end_ms = 0
    for line in engine.stdout or []:
        if (event := json.loads(line))["type"] == "turn":
            end_ms += event["ms"]
            print(end_ms, time.monotonic(), file=stamps)
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
