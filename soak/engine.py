"""A raw engine that names each block by the number in its first four bytes.

After SIGUSR1 it prints only junk. At SIGUSR2 it prints one line that is larger than booth's memory may be.
"""

import json
import signal
import sys

BLOCK_BYTES = 25_600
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


def main() -> None:
    signal.signal(signal.SIGUSR1, derange)
    signal.signal(signal.SIGUSR2, ramble)
    say(type="ready")
    turns = 0
    while pcm := sys.stdin.buffer.read(BLOCK_BYTES * (1 if turns else 2)):
        names = [int.from_bytes(pcm[at : at + 4], "little") for at in range(0, len(pcm), BLOCK_BYTES)]
        words = [(name, name % WORDS_PER_SENTENCE == 0) for name in names if name]
        src = "".join(f"第{name}句" + "。" * ends for name, ends in words)
        tgt = "".join(f" t{name}" + "!" * ends for name, ends in words)
        say(type="turn", i=turns, ms=len(pcm) // 32, src=src, tgt=tgt)
        turns += 1
    say(type="done", turns=turns)


if __name__ == "__main__":
    main()
