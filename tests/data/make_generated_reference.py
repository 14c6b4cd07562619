"""Writes whisper-generated.json: what transformers makes of zh.wav on a small model in large-v3's form.

That form is F16 weights and 128 bands. The weights come from a formula, which booth-whisper's test repeats.
"""

import json
import wave
from pathlib import Path

import numpy as np
import torch
import transformers

HERE = Path(__file__).parent
COLUMNS = [0, 1, *range(97, 700, 97)]
SHAPE = {"d_model": 128, "encoder_layers": 2, "decoder_layers": 2, "num_mel_bins": 128, "vocab_size": 64}


def weights(number: int, name: str, shape: torch.Size) -> torch.Tensor:
    places = np.arange(shape.numel(), dtype=np.uint32) + np.uint32(number << 20)
    mixed = places * np.uint32(2654435761)
    mixed = (mixed ^ (mixed >> 15)) * np.uint32(2246822519)
    noise = (mixed >> 16).astype(np.float32) / 32768 - 1
    values = noise / 8 + (1 if name.endswith("norm.weight") else 0)
    return torch.from_numpy(values.astype(np.float16)).reshape(shape)


def main() -> None:
    with wave.open(str(HERE / "zh.wav")) as file:
        audio = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    features = extractor(audio, sampling_rate=16000, return_tensors="pt").input_features
    sides = {
        f"{side}_{key}": size
        for side in ("encoder", "decoder")
        for key, size in [("attention_heads", 2), ("ffn_dim", 512)]
    }
    marks = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"], 60)
    model = transformers.WhisperForConditionalGeneration(transformers.WhisperConfig(**SHAPE, **sides, **marks)).eval()
    tensors = sorted(model.named_parameters())
    for number, (name, tensor) in enumerate(tensors):
        tensor.copy_(weights(number, name, tensor.shape))
    cases = []
    for tokens in [61], [61, 5, 40, 7]:
        top = model(features, decoder_input_ids=torch.tensor([tokens])).logits[0, -1].topk(64)
        logits = [round(logit, 3) for logit in top.values.tolist()]
        cases.append({"tokens": tokens, "likeliest": top.indices.tolist(), "logits": logits})
    mel = [[round(value, 4) for value in features[0, :, column].tolist()] for column in COLUMNS]
    shapes = [[name, list(tensor.shape)] for name, tensor in tensors]
    reference = {"transformers": transformers.__version__, "config": SHAPE, "tensors": shapes}
    reference |= {"columns": COLUMNS, "mel": mel, "cases": cases}
    (HERE / "whisper-generated.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with torch.no_grad():
        main()
