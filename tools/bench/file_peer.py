"""Transcribes a file with faster-whisper, in int8 and greedily: file_peer.py WEIGHTS CONVERTED [AUDIO LANGUAGE THREADS]

With no audio it converts booth's own weights, as CTranslate2's converter would need gigabytes of PyTorch.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np

# The model writes simplified Chinese with punctuation only if it is shown some, as booth shows it.
PROMPTS = {"zh": "以下是普通话的句子。"}


def convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file

    weights = {name.removeprefix("model."): value for name, value in load_file(source / "model.safetensors").items()}
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_text("utf-8"))
        for name in ("config", "generation_config", "tokenizer")
    )

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        zeros = np.zeros(len(spec.weight) // len(names), np.float32)
        spec.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, name: str, *groups: str) -> None:
        norm(spec.layer_norm, f"{name}_layer_norm")
        for part, group in zip(spec.linear, [*groups, "out"], strict=True):
            linear(part, *(f"{name}.{letter}_proj" for letter in group.split()))

    model = WhisperSpec(
        *(config[f"{side}_{key}"] for side in ("encoder", "decoder") for key in ("layers", "attention_heads"))
    )
    for side, spec in ("encoder", model.encoder), ("decoder", model.decoder):
        spec.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(spec.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(spec.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = model.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    numbers = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    model.register_vocabulary(sorted(numbers, key=numbers.get))
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.lang_ids = sorted(generation["lang_to_id"].values())
    model.config.alignment_heads = generation["alignment_heads"]
    model.validate()
    model.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    model.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


def transcribe(converted: str, audio: str, language: str, threads: str) -> None:
    from faster_whisper import WhisperModel

    model = WhisperModel(converted, device="cpu", compute_type="int8", cpu_threads=int(threads))
    segments, _ = model.transcribe(audio, language, beam_size=1, temperature=0, initial_prompt=PROMPTS.get(language))
    print(" ".join(segment.text for segment in segments))


if __name__ == "__main__":
    if sys.argv[3:]:
        transcribe(*sys.argv[2:])
    else:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
