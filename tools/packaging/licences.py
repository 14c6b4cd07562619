"""Prints the licences of all that is compiled into booth on this system. Run it in the checkout."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.(rs|cmake|py|h|c)$)", re.IGNORECASE)
RULE = "=" * 80
HEADER = """\
booth contains the software below. The source of each crate is published under its name and version.
Where a crate offers a choice of licences, booth takes it under one that is not the GPL.
A crate that has no text below came with none: for MIT and Apache-2.0, see LICENSE-MIT and LICENSE-APACHE.

The Rust standard library: MIT OR Apache-2.0, by The Rust Project Developers
Readings of Chinese phrases from pypinyin and phrase-pinyin-data: MIT, Copyright (c) 2016 mozillazg, 闲耘
Chinese scripts from OpenCC, in hanconv: Apache-2.0, by Carbo Kuo and contributors

Inside ONNX Runtime: see THIRD-PARTY-onnxruntime.
Inside sherpa-onnx, whose source names the version of each:
kaldi-decoder, kaldi-native-fbank, kaldifst, OpenFst, simple-sentencepiece: Apache-2.0
Eigen: MPL-2.0, with its source at https://gitlab.com/libeigen/eigen
KISS FFT: BSD-3-Clause, by Mark Borgerding
fastcluster: BSD-2-Clause, by Daniel Müllner and Christoph Dalitz
JSON for Modern C++, which is in llama-mtmd-cli too: MIT, by Niels Lohmann
"""
MINGW = """
The MinGW-w64 runtime and its winpthreads: ZPL-2.1, MIT and BSD-3-Clause, by the mingw-w64 project and Lockless Inc.
GCC's runtime, as in any program that GCC has compiled: under the GCC Runtime Library Exception 3.1
"""


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def linked_crates(target: str) -> list[dict[str, Any]]:
    """`cargo metadata` knows where each crate is, but only `cargo tree` knows which of them booth's features take."""
    edges = "--edges=normal,no-proc-macro"
    tree = output("cargo", "tree", "--locked", "--package=booth", f"--target={target}", edges, "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"))
    return [c for c in metadata["packages"] if c["source"] and (c["name"], f"v{c['version']}") in linked]


def licences(target: str) -> bytes:
    lines = [HEADER + (MINGW if target.endswith("windows-gnu") else "")]
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for crate in linked_crates(target):
        name = f"{crate['name']} {crate['version']}"
        licence = crate["license"] or "see its text"
        if all("GPL" in choice for choice in re.split(" OR |/", licence)):
            sys.exit(f"{name} is under {licence}, which booth cannot ship")
        authors = ", ".join(crate["authors"])
        lines.append(f"{name}: {licence}" + (f", by {authors}" if authors else ""))
        # The whole folder, as a crate that bundles a C library keeps that library's licence beside it.
        folder = Path(crate["manifest_path"]).parent
        for file in sorted(folder.rglob("*")):
            if LICENCE_FILE.match(file.name) and "GPL" not in file.name and file.is_file():
                holders[file.read_text("utf-8", "replace").strip()].append(f"{name}: {file.relative_to(folder)}")
    for text, files in holders.items():
        lines += ["", RULE, *files, RULE, "", text]
    return "\n".join([*lines, ""]).encode()


if __name__ == "__main__":
    sys.stdout.buffer.write(licences(output("rustc", "--print=host-tuple").strip()))
