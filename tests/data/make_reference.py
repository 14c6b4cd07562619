"""Writes whisper-small.json: what transformers, in float, makes of zh.wav. Takes the model's folder."""

import json
import sys
import wave
from pathlib import Path

import numpy as np
import torch
import transformers

HERE = Path(__file__).parent
# Every 37th column, and the first ones, where the signal is mirrored.
COLUMNS = [0, 1, *range(37, 800, 37)]


def main(folder: str) -> None:
    with wave.open(str(HERE / "zh.wav")) as file:
        audio = np.frombuffer(file.readframes(file.getnframes()), "<i2").astype(np.float32) / 32768
    features = transformers.WhisperFeatureExtractor()(audio, sampling_rate=16000, return_tensors="pt").input_features
    model = transformers.WhisperForConditionalGeneration.from_pretrained(folder)
    encoded = model.model.encoder(features)
    start, chinese, translate, transcribe, untimed = 50258, 50260, 50358, 50359, 50363
    cases = []
    for tokens in [start], [start, chinese, transcribe, untimed], [start, chinese, translate, untimed]:
        top = model(encoder_outputs=encoded, decoder_input_ids=torch.tensor([tokens])).logits[0, -1].topk(20)
        logits = [round(logit, 3) for logit in top.values.tolist()]
        cases.append({"tokens": tokens, "likeliest": top.indices.tolist(), "logits": logits})
    mel = [[round(value, 4) for value in features[0, :, column].tolist()] for column in COLUMNS]
    reference = {"transformers": transformers.__version__, "columns": COLUMNS, "mel": mel, "cases": cases}
    (HERE / "whisper-small.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with torch.no_grad():
        main(sys.argv[1])
