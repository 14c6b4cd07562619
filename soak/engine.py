#!/usr/bin/env python3
"""An engine that names each block by the number in its first four bytes. It is raw, or --framed.

After SIGUSR1 it prints only junk. At SIGUSR2 it prints one line that is larger than booth's memory may be.
"""

import json
import signal
import sys

BLOCK_BYTES = 25_600
BLOCK_MS = 800
KIND_PCM = 0
JUNK = b'\xff\xfe\n{"type":"turn","ms":-1}\n[]\n' + b"x" * 1_100_000 + b"\n"
WORDS_PER_SENTENCE = 3
deranged = False


def derange(*_: object) -> None:
    global deranged
    deranged = True


def ramble(*_: object) -> None:
    for _mib in range(300):
        sys.stdout.buffer.write(b" " * 2**20)
    say(type="turn", ms=0, tgt="the end of a line that is too long")


def say(**line: object) -> None:
    sys.stdout.buffer.write(JUNK if deranged else json.dumps(line).encode() + b"\n")
    sys.stdout.buffer.flush()


def names_of(pcm: bytes) -> list[int]:
    return [name for at in range(0, len(pcm), BLOCK_BYTES) if (name := int.from_bytes(pcm[at : at + 4], "little"))]


def ends_sentence(name: int) -> bool:
    return name % WORDS_PER_SENTENCE == 0


def source(names: list[int]) -> str:
    return "".join(f"第{name}句" + "。" * ends_sentence(name) for name in names)


def translation(names: list[int]) -> str:
    return "".join(f" t{name}" + "!" * ends_sentence(name) for name in names)


def run_raw() -> None:
    say(type="ready")
    turns = 0
    while pcm := sys.stdin.buffer.read(BLOCK_BYTES * (1 if turns else 2)):
        say(type="turn", i=turns, ms=len(pcm) // 32, src=source(names_of(pcm)), tgt=translation(names_of(pcm)))
        turns += 1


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


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, derange)
    signal.signal(signal.SIGUSR2, ramble)
    run_framed() if "--framed" in sys.argv else run_raw()
    say(type="done")
