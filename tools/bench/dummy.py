"""A translator with the shape and quantisation of Hy-MT2-1.8B Q4_K_M, so that it costs what that costs for each token.

It writes random Chinese characters, `ratio` of them for each token of the source. Two attention heads see to that. In
the first layer, one marks the tokens that follow the prompt's last instruction. In the second, one takes the mean of
their weights, which is `ratio` for a token of the source and -1 for one that it has written. When that falls below
zero, it ends. Every other matrix is computed in full, and adds nothing.
"""

from collections.abc import Iterable
from pathlib import Path

import gguf
import numpy as np

Q4, Q6, Q8 = (gguf.GGMLQuantizationType[name] for name in ("Q4_K", "Q6_K", "Q8_0"))
BLOCKS, WIDTH, HIDDEN, HEAD, HEADS, KV_HEADS, TOKENS = 32, 2048, 6144, 128, 16, 4, 120_818
END = "<｜hy_place▁holder▁no▁2｜>"
CONTROLS = [END, "<｜hy_begin▁of▁sentence｜>", "<｜hy_User｜>", "<｜hy_Assistant｜>"]
# The last words of the instruction, with and without context.
MARKERS = ["文本】", "解释："]
# The places in the residual stream that have a meaning. From NOISE on, each token has its own random pattern.
ONE, IS_MARKER, WEIGHT, IS_AFTER, BALANCE, NOISE = 0, 1, 2, 3, 4, 256
# The places in a head that position rotates least.
YES, NO = 63, 62


class Vocabulary:
    """The commonest pieces of another model's tokeniser, of which the longest that fits is taken."""

    def __init__(self, model: Path) -> None:
        fields = gguf.GGUFReader(model).fields
        typed = zip(*(fields[f"tokenizer.ggml.{key}"].contents() for key in ("tokens", "token_type")), strict=True)
        pieces = [text.replace("▁", " ") for text, kind in typed if kind == gguf.TokenType.NORMAL and "\\" not in text]
        chinese = [piece for piece in pieces if is_chinese(piece)]
        single_bytes = [f"\\x{byte:02x}" for byte in range(1, 256) if not 32 < byte < 127 or byte == ord("\\")]
        wanted = [*CONTROLS, *MARKERS, *map(chr, range(33, 92)), *map(chr, range(93, 127)), *single_bytes, *chinese]
        self.pieces = list(dict.fromkeys([*wanted, *(piece for piece in pieces if len(piece) > 1)]))[:TOKENS]
        self.known = set(self.pieces)

    def count(self, texts: Iterable[str]) -> int:
        count = 0
        for text in texts:
            while text:
                length = next((n for n in range(min(len(text), 24), 1, -1) if text[:n] in self.known), 1)
                count, text = count + 1, text[length:]
        return count


def is_chinese(piece: str) -> bool:
    return all("一" <= char <= "鿿" for char in piece)


def is_written(piece: str) -> bool:
    return len(piece) == 1 and is_chinese(piece)


def noise(rows: int, columns: int, kind: gguf.GGMLQuantizationType, scale: float = 2e-4) -> np.ndarray:
    values, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.random.default_rng(0).integers(0, 256, (rows * columns // values, size), np.uint8)
    # Random bytes would make some scales infinite.
    scales = np.frombuffer(np.full(2, scale, np.float16).tobytes(), np.uint8)
    if kind == Q6:
        blocks[:, -2:] = scales[:2]
    else:
        blocks[:, :4] = scales
    return blocks.reshape(rows, -1)


def embeddings(pieces: list[str], ratio: float) -> np.ndarray:
    def rows(part: list[str], seed: int) -> np.ndarray:
        table = np.random.default_rng(seed).choice(np.array([-1, 1], np.float32), (len(part), WIDTH))
        table[:, :NOISE] = 0
        table[:, ONE] = 1
        table[:, IS_MARKER] = [piece in MARKERS for piece in part]
        is_source = [piece.isascii() and piece.strip() != "" and piece[0] != "\\" for piece in part]
        table[:, WEIGHT] = ratio * np.array(is_source) - [is_written(piece) for piece in part]
        # So that the count is rounded, and not rounded up.
        table[:, WEIGHT] -= table[:, IS_MARKER] / 2
        return gguf.quantize(table, Q8)

    return np.concatenate([rows(pieces[at : at + 4096], at) for at in range(0, len(pieces), 4096)])


def logits(pieces: list[str]) -> np.ndarray:
    table = noise(len(pieces), WIDTH, Q6)
    table[[not is_written(piece) for piece in pieces]] = 0
    # A block of Q6_K is the low and the high bits of each value plus 32, a scale for each 16, and one for all.
    end = table[pieces.index(END)]
    end[128:144], end[192] = 2, 1
    end[BALANCE], end[128 + BALANCE] = 15, 1
    end[208:210] = np.frombuffer(np.float16(20_000).tobytes(), np.uint8)
    return table


def attention(layer: int) -> dict[str, np.ndarray]:
    query, output = np.zeros((2, WIDTH, WIDTH), np.float32)
    key, value = np.zeros((2, KV_HEADS * HEAD, WIDTH), np.float32)
    sought = (IS_MARKER, IS_AFTER)[layer]
    query[YES, ONE], key[YES, sought], key[NO, ONE], key[NO, sought] = 1, 1, 1, -1
    if layer == 0:
        # Normalising has scaled the stream up by this much.
        value[0, IS_MARKER], output[IS_AFTER, 0] = 1, ((WIDTH - NOISE) / WIDTH) ** 0.5
    else:
        value[0, WEIGHT], output[BALANCE, 0] = 1, 20
        # What it writes depends on the source too, or booth would refuse it as an echo of its last answer.
        for place in range(1, HEAD):
            value[place, NOISE + place], output[NOISE + place, place] = 1, 8
    return {"attn_q": query, "attn_k": key, "attn_v": value, "attn_output": output}


def write(path: Path, vocabulary: Vocabulary, ratio: float) -> None:
    writer, pieces = gguf.GGUFWriter(path, "hunyuan-dense"), vocabulary.pieces
    writer.add_block_count(BLOCKS)
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KV_HEADS)
    writer.add_key_length(HEAD)
    writer.add_value_length(HEAD)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(1e4)
    writer.add_tokenizer_model("rwkv")
    writer.add_token_list(pieces)
    writer.add_token_types([gguf.TokenType.CONTROL if it in CONTROLS else gguf.TokenType.NORMAL for it in pieces])
    writer.add_eos_token_id(pieces.index(END))

    writer.add_tensor("token_embd.weight", embeddings(pieces, ratio), raw_dtype=Q8)
    writer.add_tensor("output.weight", logits(pieces), raw_dtype=Q6)
    writer.add_tensor("output_norm.weight", np.ones(WIDTH, np.float32))
    for layer in range(BLOCKS):
        finer = Q6 if layer < 4 or layer >= 28 or layer % 3 == 0 else Q4
        matrices = {
            "attn_q": (noise(WIDTH, WIDTH, Q4), Q4),
            "attn_k": (noise(KV_HEADS * HEAD, WIDTH, Q4), Q4),
            "attn_v": (noise(KV_HEADS * HEAD, WIDTH, finer), finer),
            "attn_output": (noise(WIDTH, WIDTH, Q4, scale=0), Q4),
            "ffn_gate": (noise(HIDDEN, WIDTH, Q4), Q4),
            "ffn_up": (noise(HIDDEN, WIDTH, Q4), Q4),
            "ffn_down": (noise(WIDTH, HIDDEN, finer, scale=0), finer),
        }
        if layer < 2:
            matrices |= {name: (gguf.quantize(matrix, Q8), Q8) for name, matrix in attention(layer).items()}
        for name, (data, kind) in matrices.items():
            writer.add_tensor(f"blk.{layer}.{name}.weight", data, raw_dtype=kind)
        for name, length in [("attn_norm", WIDTH), ("ffn_norm", WIDTH), ("attn_k_norm", HEAD)]:
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(length, np.float32))
        writer.add_tensor(f"blk.{layer}.attn_q_norm.weight", np.full(HEAD, 3, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
