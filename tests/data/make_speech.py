"""Speaks the clips of this folder with Kokoro. See README.md for what it needs."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from misaki.zh import ZHG2P

MODEL = "onnx-community/Kokoro-82M-v1.0-ONNX"
HERE = Path(__file__).parent


def english(text: str) -> str:
    command = ["espeak-ng", "-q", "--ipa", "-v", "en-us", text]
    return ", ".join(subprocess.check_output(command, text=True).strip().split("\n")).replace("ː", "") + "."


def chinese(text: str) -> str:
    return str(ZHG2P()(text)[0])


def main(voices: Path) -> None:
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    vocabulary = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_text())["model"]["vocab"]
    clips = [
        ("zh", "zf_xiaoxiao", chinese("今天天气很好，我们一起去图书馆学习，然后坐火车回家。")),
        ("zh-weather", "zf_xiaoxiao", chinese("因为天气很冷，我们在图书馆学习，然后坐火车回家。")),
        ("en", "af_heart", english("Good morning everyone, today we will talk about the history of the railway")),
        ("zh-terms", "zm_yunxi", f"{english('Google Chrome')[:-1]} {chinese('是我们公司现在最常用的软件。')}"),
    ]
    for name, voice, phonemes in clips:
        tokens = [vocabulary[letter] for letter in phonemes if letter in vocabulary]
        style = np.fromfile(voices / f"{voice}.bin", np.float32).reshape(-1, 1, 256)[len(tokens)]
        inputs = {"input_ids": np.array([[0, *tokens, 0]]), "style": style, "speed": np.ones(1, np.float32)}
        raw = ["-t", "f32", "-r", "24000", "-c", "1", "-"]
        wav = ["-r", "16000", "-b", "16", "-e", "signed", str(HERE / f"{name}.wav")]
        subprocess.run(["sox", "-R", *raw, *wav], input=session.run(None, inputs)[0].tobytes(), check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
