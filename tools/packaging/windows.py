"""Packs a Windows build into a zip, and prints its path: windows.py TARGET PROGRAM LIBRARIES INTO"""

import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from licences import licences
from wheels import ROOT, notices


def pack(target: str, program: Path, libraries: Path, into: Path) -> Path:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]
    name = f"booth-{version}-windows-{target.partition('-')[0]}"
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".package.", dir=into) as work:
        # Windows finds a program's libraries only in its own folder.
        tree = Path(work, "tree")
        docs = tree / "doc"
        (docs / "licences").mkdir(parents=True)
        shutil.copy(program, tree / "booth.exe")
        for folder, patterns, place in (
            (libraries, ["*.dll", "*.onnx", "*.bin"], tree),
            (libraries, ["LICENSE-*"], docs / "licences"),
            (ROOT, ["README*.md", "CHANGELOG.md", "LICENSE-*"], docs),
        ):
            for file in (file for pattern in patterns for file in folder.glob(pattern)):
                shutil.copy(file, place)
        shutil.copytree(ROOT / "docs", docs / "docs")
        notices(docs / "licences/THIRD-PARTY-onnxruntime")
        (docs / "licences/THIRD-PARTY").write_bytes(licences(target))
        return Path(shutil.make_archive(str(Path(work, name)), "zip", tree)).replace(into / f"{name}.zip")


if __name__ == "__main__":
    paths = [Path(path).resolve() for path in sys.argv[2:]]
    os.chdir(ROOT)
    print(pack(sys.argv[1], *paths))
