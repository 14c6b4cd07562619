"""A raw engine that misbehaves on request. It names each block by its first sample: 7 gives " s7" and " t7."."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

BLOCK_BYTES = 25_600

parser = argparse.ArgumentParser()
parser.add_argument("--log", type=Path, help="each run appends its pid and direction")
parser.add_argument("--fault", choices=["slow", "mute", "hang", "die", "junk", "flood", "crash", "helper", "wordy"])
parser.add_argument("--at", type=int, default=0, help="the turn at which to hang or die")
parser.add_argument("--once", action="store_true", help="behave from the second run on")
args = parser.parse_args()

fault = None if args.once and args.log.exists() else args.fault
pids = [os.getpid()] + ([subprocess.Popen(["sleep", "600"]).pid] if fault == "helper" else [])
if args.log:
    with args.log.open("a") as log:
        log.writelines(f"{pid} {os.environ['BOOTH_DIRECTION']}\n" for pid in pids)
if fault == "crash":
    sys.exit("cannot open model.gguf")


def say(**line):
    if fault == "junk":
        sys.stdout.buffer.write(b'\xff\xfe\n{"type":"turn","ms":-1}\n[]\n' + b"x" * 1_100_000 + b"\n")
    if fault == "flood":
        sys.stderr.write("log " * 500_000)
    sys.stdout.buffer.write(json.dumps(line).encode() + b"\n")
    sys.stdout.buffer.flush()


say(type="ready")
turn = 0
while pcm := sys.stdin.buffer.read(BLOCK_BYTES * (1 if turn else 2)):
    if fault == "die" and turn == args.at:
        os.abort()
    if fault in ("hang", "helper") and turn == args.at:
        time.sleep(600)
    if fault == "slow":
        time.sleep(0.3)
    names = [int.from_bytes(pcm[at : at + 2], "little") for at in range(0, len(pcm), BLOCK_BYTES)]
    names = [name for name in names if name and fault != "mute"]
    src, tgt = "".join(f" s{name}" for name in names), "".join(f" t{name}." for name in names)
    if fault == "wordy":
        src *= 4_000
    say(type="turn", i=turn, ms=len(pcm) // 32, src=src, tgt=tgt, n_gen=1, gen_ms=1.0, pos=turn)
    turn += 1
say(type="done", turns=turn)
