#!/usr/bin/env python3
"""The engine of the tests and the soak. It names each block by its first sample: 7 gives " s7" and " t7.".

After SIGUSR1 it prints only junk. At SIGUSR2 it prints one line that is larger than booth's memory may be.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

BLOCK_BYTES = 25_600
BLOCK_MS = 800
KIND_PCM = 0
JUNK = b'\xff\xfe\n{"type":"turn","ms":-1}\n[]\n' + b"x" * 1_100_000 + b"\n"

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--log", type=Path, help="each run appends its pid and direction")
parser.add_argument("--fault", choices=["slow", "mute", "hang", "die", "junk", "flood", "crash", "helper", "wordy"])
parser.add_argument("--at", type=int, default=0, help="the turn at which to hang or die")
parser.add_argument("--once", action="store_true", help="behave from the second run on")
parser.add_argument("--prose", action="store_true", help="a Chinese source, and three blocks to a sentence")
parser.add_argument("--captured", action="store_true", help="name a block by its first sample that is not zero")
parser.add_argument("--framed", action="store_true", help="the framed protocol, in prose")
# In the place of llama-mtmd-cli it is given that program's flags too.
args = parser.parse_known_args()[0] if "--framed" in sys.argv else parser.parse_args()
prose = args.prose or args.framed
fault = None if args.once and args.log.exists() else args.fault


def derange(*_: object) -> None:
    global fault
    fault = "only junk"


def ramble(*_: object) -> None:
    for _mib in range(300):
        sys.stdout.buffer.write(b" " * 2**20)
    say(type="turn", ms=0, tgt="the end of a line that is too long")


def say(**line: object) -> None:
    if fault in ("junk", "only junk"):
        sys.stdout.buffer.write(JUNK)
    if fault == "flood":
        sys.stderr.write("log " * 500_000)
    if fault != "only junk":
        sys.stdout.buffer.write(json.dumps(line).encode() + b"\n")
    sys.stdout.buffer.flush()


def name_of(block: bytes) -> int:
    # A capture is cut into blocks anywhere, and a steady tone may then begin every one of them at a zero crossing.
    samples = (int.from_bytes(block[at : at + 2], "little") for at in range(0, len(block) if args.captured else 2, 2))
    return next(filter(None, samples), 0)


def names_of(pcm: bytes) -> list[int]:
    return [name for at in range(0, len(pcm), BLOCK_BYTES) if (name := name_of(pcm[at : at + BLOCK_BYTES]))]


def ends_sentence(name: int) -> bool:
    return name % 3 == 0


def source(names: list[int]) -> str:
    return "".join(f"第{name}句" + "。" * ends_sentence(name) if prose else f" s{name}" for name in names)


def translation(names: list[int]) -> str:
    return "".join(f" t{name}" + ("!" * ends_sentence(name) if prose else ".") for name in names)


def run_raw() -> None:
    say(type="ready")
    turn = 0
    while pcm := sys.stdin.buffer.read(BLOCK_BYTES * (1 if turn else 2)):
        if fault == "die" and turn == args.at:
            os.abort()
        if fault in ("hang", "helper") and turn == args.at:
            time.sleep(600)
        if fault == "slow":
            time.sleep(0.3)
        names = [] if fault == "mute" else names_of(pcm)
        src = source(names) * (4_000 if fault == "wordy" else 1)
        say(type="turn", i=turn, ms=len(pcm) // 32, src=src, tgt=translation(names), n_gen=1, gen_ms=1.0, pos=turn)
        turn += 1
    say(type="done", turns=turn)


def run_framed() -> None:
    """Its translation is a block behind until the sentence ends, so a crash always finds words heard and not said."""
    say(type="ready", segments=True)
    heard_ms = start_ms = 0
    behind: list[int] = []
    while header := sys.stdin.buffer.read(5):
        payload = sys.stdin.buffer.read(int.from_bytes(header[1:], "little"))
        is_audio = header[0] == KIND_PCM
        names, ms = (names_of(payload), BLOCK_MS) if is_audio else ([], 0)
        ends = not names or ends_sentence(names[0])
        say(type="turn", ms=ms, src=source(names), tgt=translation(behind + names if ends else behind))
        behind, heard_ms = [] if ends else names, heard_ms + ms
        if ends:
            say(type="segment", start_ms=start_ms, end_ms=heard_ms)
            say(type="settled", ms=heard_ms)
            start_ms = heard_ms
        if not is_audio:
            say(type="ack")
    say(type="done")


signal.signal(signal.SIGUSR1, derange)
signal.signal(signal.SIGUSR2, ramble)
pids = [os.getpid()] + ([subprocess.Popen(["sleep", "600"]).pid] if fault == "helper" else [])
if args.log:
    with args.log.open("a") as log:
        log.writelines(f"{pid} {os.environ['BOOTH_DIRECTION']}\n" for pid in pids)
if fault == "crash":
    sys.exit("cannot open model.gguf")
run_framed() if args.framed else run_raw()
