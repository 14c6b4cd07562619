"""Takes what booth needs out of its makers' wheels, which are never installed. Any Python 3 with pip can run this.

wheels.py libraries FOLDER [TARGET]   ONNX Runtime, sherpa-onnx and Silero VAD, for this system or that Rust target
wheels.py notices FILE                the licences of ONNX Runtime's parts
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLATFORMS = {"x86_64-pc-windows-gnu": "win_amd64", "aarch64-unknown-linux-gnu": "manylinux2014_aarch64"}


def unpack(requirements: Path, into: Path, *flags: str) -> None:
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
    pinned = ["--require-hashes", "--only-binary", ":all:", "--requirement", str(requirements), "--dest", str(into)]
    # This installs nothing, so it is allowed on a Python that the system manages.
    env = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0"}
    if subprocess.run([*download, *pinned, *flags], env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit(f"booth: pip could not get the wheels in {requirements}. Check the network, or set PIP_INDEX_URL")
    for wheel in list(into.glob("*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(into)


def libraries(folder: Path, target: str = "") -> None:
    """It does nothing when they are all there."""
    requirements, stamp = ROOT / "scripts/native-requirements.txt", folder / ".wheels"
    wanted = f"{target or platform.system() + platform.machine()}-{digest(requirements)}"
    made_for, *names = stamp.read_text().split() if stamp.exists() else [""]
    if made_for == wanted and all((folder / name).exists() for name in names):
        return
    print("booth: fetching ONNX Runtime, sherpa-onnx and Silero VAD", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    # On the same file system, so that each move is atomic and a running booth keeps the library that it has open.
    with tempfile.TemporaryDirectory(prefix=".unpack.", dir=folder) as scratch:
        work = Path(scratch)
        unpack(requirements, work, *(["--platform", PLATFORMS[target]] if target else []))
        files = {file.name: file for file in work.glob("sherpa_onnx/lib/*") if "cxx" not in file.name}
        files["silero_vad.onnx"] = work / "silero_vad/data/silero_vad.onnx"
        files["LICENSE-silero-vad"] = next(work.glob("silero_vad-*.dist-info/licenses/LICENSE"))
        # The sherpa-onnx wheel has no licence files. Its two libraries are under these standard texts.
        mit = re.sub(rb"(?m)^Copyright .*", b"Copyright (c) Microsoft Corporation", (ROOT / "LICENSE-MIT").read_bytes())
        for name, text in ("LICENSE-onnxruntime", mit), ("LICENSE-sherpa-onnx", (ROOT / "LICENSE-APACHE").read_bytes()):
            files[name] = work / name
            files[name].write_bytes(text)
        for name, file in files.items():
            file.replace(folder / name)
    stamp.write_text("\n".join([wanted, *files]))


def notices(file: Path) -> None:
    """The wheel that our ONNX Runtime comes in lacks them. Its makers' own wheel has them."""
    requirements = ROOT / "tools/packaging/notices-requirements.txt"
    kept = ROOT / "target/notices" / f"{digest(requirements)}.txt"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as work:
            unpack(requirements, Path(work), "--platform", "manylinux_2_28_x86_64", "--python-version", "3.12")
            Path(work, "onnxruntime/ThirdPartyNotices.txt").replace(kept)
    shutil.copyfile(kept, file)


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


if __name__ == "__main__":
    if sys.argv[1] == "notices":
        notices(Path(sys.argv[2]))
    else:
        libraries(Path(sys.argv[2]), *sys.argv[3:])
