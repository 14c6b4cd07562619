"""A raw engine that answers each block with a made-up sentence, as long as six seconds of real talk."""

import json
import random
import sys

BLOCK_BYTES = 25_600
WORDS = {
    "我们": "we",
    "今天": "today",
    "会议": "meeting",
    "市场": "market",
    "技术": "technology",
    "问题": "question",
    "发展": "growth",
    "需要": "need",
    "已经": "already",
    "的": "of the",
    "和": "and",
    "在": "in the",
}
# Every sentence has one of these, and none has both.
RIVALS = [("上午", "morning"), ("下午", "afternoon")]


def main() -> None:
    """The arguments, if there are any, are the first sentence and its translation."""
    chance, opening = random.Random(1), sys.argv[1:]
    print('{"type":"ready"}', flush=True)
    turn = 0
    while pcm := sys.stdin.buffer.read(BLOCK_BYTES * (1 if turn else 2)):
        pairs = [*chance.choices(list(WORDS.items()), k=13), chance.choice(RIVALS)]
        src, tgt = "".join(zh for zh, _ in pairs), " ".join(en for _, en in pairs)
        if opening and not turn:
            src, tgt = opening
        text = {"src": f"{src}。", "tgt": f" {tgt}."} if any(pcm) else {"src": "", "tgt": ""}
        print(json.dumps({"type": "turn", "i": turn, "ms": len(pcm) // 32, **text}), flush=True)
        turn += 1
    print(json.dumps({"type": "done", "turns": turn}), flush=True)


if __name__ == "__main__":
    main()
