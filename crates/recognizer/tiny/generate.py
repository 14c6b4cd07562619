"""Writes tiny models with the inputs, outputs and metadata of a streaming Zipformer and of SenseVoice.

They hear tones, not speech: each tone of WORDS, held for 200 ms or more, is one token. A tone is not heard twice in
a row. Where a tone has two tokens, the first is a little likelier, so a hotword can turn it into the second.
Like X-ASR, the streaming model dates each token 600 ms late.
"""

import argparse
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_letters
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# A tone in Hz, the streaming model's tokens for it, and SenseVoice's token.
WORDS = [
    (400, ["我"], "我"),
    (600, ["们"], "们"),
    (850, ["的"], "的"),
    (1100, ["公"], "公"),
    (1400, ["式", "事"], "式"),
    (1750, ["很"], "真"),
    (2150, ["好"], "好"),
    (2600, ["▁Hello", "▁Halo"], "▁Hello"),
    (3100, ["▁wor"], "▁wor"),
    (3700, ["ld"], "ld"),
]
# Never said, but they show that the model knows English, and let it spell hotwords.
ENGLISH = ["▁the", "▁and", "▁of", "▁", *ascii_letters]
BINS = 80
# A chunk is 320 ms, and the encoder waits for 130 ms more, as the real ones do.
CHUNK, WINDOW = 32, 45
# In the encoder's output frames, of 40 ms.
DELAY = 15
# The last cache that sherpa-onnx keeps for the encoder. Its shape is fixed, and its use is free.
CACHE = (1, 128, 3, 19)
SURE = 40.0
FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64


@dataclass
class Ear:
    """What an encoder hears, and how."""

    tones_hz: list[float]
    # A tone is heard when this share of the energy lies within so many mels of it.
    reach: float = 80
    share: float = 0.9
    delay: int = DELAY
    # The side of a square matrix that it multiplies for nothing, with each chunk.
    ballast: int = 0
    broken: bool = False


USUAL = Ear([hz for hz, _, _ in WORDS])


class Graph:
    def __init__(self, **inputs: tuple[int, int]) -> None:
        """Each input has a type and a rank."""
        self.inputs = inputs
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a name, or else a constant."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array.astype("f4" if array.dtype.kind == "f" else "i8"), name))
        return name

    def tones(self, frames: str, top_hz: float, ear: Ear = USUAL) -> str:
        """For each frame of log mel energies and each tone, 1 if it is heard."""
        centres = np.linspace(mel(20), mel(top_hz), BINS + 2)[1:-1]
        bands = np.array([[float(abs(centre - mel(hz)) < ear.reach) for hz in ear.tones_hz] for centre in centres])
        shares = self.op("MatMul", self.op("Softmax", frames, axis=-1), bands)
        return self.op("Cast", self.op("Greater", shares, ear.share), to=FLOAT)

    def delayed(self, frames: str, width: int, delay: int, cache: str) -> tuple[str, str]:
        """A chunk's frames as they were `delay` frames ago, and the cache for the next chunk."""
        held = self.op("Slice", self.op("Reshape", cache, [-1]), [0], [delay * width])
        line = self.op("Concat", self.op("Reshape", held, [1, delay, width]), frames, axis=1)
        rest = self.op("Reshape", self.op("Slice", line, [CHUNK // 4], [CHUNK // 4 + delay], [1]), [-1])
        filled = self.op("Pad", rest, [0, int(np.prod(CACHE)) - delay * width])
        return self.op("Slice", line, [0], [CHUNK // 4], [1]), self.op("Reshape", filled, CACHE)

    def save(self, path: Path, outputs: Mapping[str, int], **metadata: object) -> None:
        inputs = [
            helper.make_tensor_value_info(name, kind, [None] * rank) for name, (kind, rank) in self.inputs.items()
        ]
        results = [helper.make_tensor_value_info(name, kind, None) for name, kind in outputs.items()]
        graph = helper.make_graph(self.nodes, "tiny", inputs, results, self.constants)
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
        onnx.save(model, path)


def mel(hz: float) -> float:
    return 1127 * np.log1p(hz / 700)


def write_tokens(folder: Path, tokens: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tokens.txt").write_text("".join(f"{token} {i}\n" for i, token in enumerate(tokens)), encoding="utf-8")


def write_encoder(path: Path, emits: Any, ear: Ear) -> None:
    states = {f"state{i}": (FLOAT, rank) for i, rank in enumerate([3, 4, 3, 3, 3, 3, 4])} | {"seen": (INT64, 1)}
    graph = Graph(x=(FLOAT, 3), **states)
    tones = graph.tones("x", 7600, ear)
    first, last = (graph.op("Slice", tones, [start], [CHUNK], [1], [4]) for start in (0, 3))
    heard, caches = graph.op("Mul", first, last), {name: name for name in states}
    if ear.delay:
        heard, caches["state6"] = graph.delayed(heard, len(emits), ear.delay, "state6")
    scores = graph.op("MatMul", heard, emits)
    if ear.ballast:
        square = graph.op("Expand", graph.op("ReduceMean", "x", keepdims=0), [ear.ballast] * 2)
        work = graph.op("ReduceMean", graph.op("MatMul", square, square), keepdims=0)
        scores = graph.op("Add", scores, graph.op("Mul", work, 1e-12))
    outputs = {scores: FLOAT} | {graph.op("Identity", caches[name]): it[0] for name, it in states.items()}
    ones = dict.fromkeys(["query_head_dims", "value_head_dims", "num_heads", "num_encoder_layers"], 1)
    shape = {"encoder_dims": 4, "cnn_module_kernels": 3, "left_context_len": 1, "T": WINDOW, "decode_chunk_len": CHUNK}
    if ear.broken:
        del shape["encoder_dims"]
    graph.save(path, outputs, model_type="zipformer2", **ones, **shape)


def write_stream(folder: Path, spell: Callable[[str], str | None], ear: Ear = USUAL) -> list[str]:
    """`spell` gives a token as this model writes it, if it has it."""
    spelt = [spell(token) for token in [token for _, said, _ in WORDS for token in said] + ENGLISH]
    tokens = ["<blk>", "<sos/eos>", "<unk>", *dict.fromkeys(filter(None, spelt))]
    emits, after = np.zeros((len(WORDS), len(tokens))), np.zeros((len(tokens), len(tokens)))
    for tone, (_, said, _) in enumerate(WORDS):
        ids = [tokens.index(token) for token in map(spell, said) if token]
        emits[tone, ids] = SURE - np.arange(len(ids))
        after[np.ix_(ids, ids)] = -SURE
    after[:, 1:] -= SURE / 2
    write_model(folder, tokens, ear, emits, after)
    return tokens


def write_model(folder: Path, tokens: list[str], ear: Ear, emits: Any, after: Any) -> None:
    """A token's score is its column of `emits` for the tones that are heard, and of `after` for the token before."""
    write_tokens(folder, tokens)
    write_encoder(folder / "encoder.onnx", emits, ear)
    decoder = Graph(y=(INT64, 2))
    last = decoder.op("Max", decoder.op("Gather", "y", 1, axis=1), 0)
    scores = decoder.op("Gather", after, last)
    decoder.save(folder / "decoder.onnx", {scores: FLOAT}, vocab_size=len(tokens), context_size=2)
    joiner = Graph(heard=(FLOAT, 2), said=(FLOAT, 2))
    joiner.save(folder / "joiner.onnx", {joiner.op("Add", "heard", "said"): FLOAT}, joiner_dim=len(tokens))


def write_sense_voice(folder: Path) -> None:
    tags = ["<|zh|>", "<|NEUTRAL|>", "<|Speech|>", "<|withitn|>"]
    tokens = ["<unk>", *tags, *(token for _, _, token in WORDS)]
    write_tokens(folder, tokens)
    one_hot = np.eye(len(tokens))
    graph = Graph(x=(FLOAT, 3), x_length=(INT32, 1), language=(INT32, 1), text_norm=(INT32, 1))
    # Each row is seven frames side by side.
    first, fourth = (graph.tones(graph.op("Slice", "x", [at], [at + BINS], [2]), 8000) for at in (0, 3 * BINS))
    words = graph.op("MatMul", graph.op("Mul", first, fourth), one_hot[1 + len(tags) :])
    logits = graph.op("Concat", one_hot[None, 1 : 1 + len(tags)], graph.op("Add", words, one_hot[0] / 2), axis=1)
    languages = {f"lang_{code}": i for i, code in enumerate(["auto", "zh", "en", "ja", "ko", "yue"])}
    scaling = {"neg_mean": ",".join("0" * 7 * BINS), "inv_stddev": ",".join("1" * 7 * BINS), "normalize_samples": 0}
    shape = {"vocab_size": len(tokens), "lfr_window_size": 7, "lfr_window_shift": 6, "with_itn": 14, "without_itn": 15}
    graph.save(folder / "model.onnx", {logits: FLOAT}, model_type="sense_voice_ctc", **languages, **scaling, **shape)


def is_han(token: str) -> bool:
    return token >= "一"


def like_xasr(token: str) -> str:
    return f"▁{token}" if is_han(token) else token


def sentence_piece(token: str) -> bytes:
    """One entry of a bpe.model: the token, and its score."""
    fields = bytes([0x0A, len(token.encode())]) + token.encode() + b"\x15" + struct.pack("<f", score(token))
    return bytes([0x0A, len(fields)]) + fields


def score(token: str) -> float:
    return -1.0 if len(token) > 1 else -5.0


def main() -> None:
    parser = argparse.ArgumentParser("scripts/tiny-recognizers", description=__doc__)
    parser.add_argument("folder", type=Path)
    root, name = parser.parse_args().folder, "streaming-zipformer"

    write_sense_voice(root / "sensevoice")
    tokens = write_stream(root / name, like_xasr)
    (root / name / "bpe.model").write_bytes(b"".join(map(sentence_piece, tokens)))
    # Each variant is a models folder of its own.
    tokens = write_stream(root / "upper-case" / name, str.upper, replace(USUAL, delay=0))
    table = "".join(f"{token}\t{score(token)}\n" for token in tokens if not is_han(token))
    (root / "upper-case" / name / "bpe.vocab").write_text(table, encoding="utf-8")
    write_stream(root / "chinese-only" / name, lambda token: token if is_han(token) else None)
    write_stream(root / "four-files" / name, like_xasr)
    write_stream(root / "heavy" / name, like_xasr, replace(USUAL, ballast=1024))
    write_stream(root / "aborts" / name, like_xasr, replace(USUAL, broken=True))


if __name__ == "__main__":
    main()
