"""Where native/build puts things, in a copy of the scripts with stand-ins for CMake and cargo."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from engine import ROOT

# The binary that it builds holds the arguments that it was configured with.
CMAKE = """#!/bin/sh
if [ "$1" = --build ]; then cp "$2/arguments" "$2/llama-mtmd-cli"; else echo "$*" >"$4/arguments"; fi
"""
CARGO = """#!/bin/sh
echo '{"manifest_path":"/crates/llama-cpp-sys-2-0.1.161/Cargo.toml"}'
"""


class Build(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="同声 传译")
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name).resolve()
        self.installed = self.home / "booth/target/lib/booth/llama-mtmd-cli"
        files = {f"booth/{name}": (ROOT / name).read_text("utf-8") for name in ("native/build", "scripts/common.sh")}
        files |= {"bin/cmake": CMAKE, "bin/cargo": CARGO, "my fork/tools/mtmd/mtmd.h": "hyv3_speech"}
        for name, text in files.items():
            path = self.home / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
            path.chmod(0o755)

    def build(self, *flags, status=0):
        environment = os.environ | {"PATH": f"{self.home}/bin:{os.environ['PATH']}"}
        command = ["booth/native/build", *flags]
        result = subprocess.run(command, cwd=self.home, env=environment, capture_output=True, encoding="utf-8")
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_the_default_build_is_installed_and_says_what_it_cannot_load(self):
        result = self.build()
        self.assertEqual(result.stdout, f"{self.installed}\n")
        self.assertIn("TREE=/crates/llama-cpp-sys-2-0.1.161/llama.cpp ", self.installed.read_text())
        self.assertIn("not the real weights", result.stderr)

    def test_a_default_build_replaces_the_users_own_only_when_told_to(self):
        self.build()
        self.assertNotIn("not the real weights", self.build("--tree", "my fork").stderr)
        result = self.build()
        self.assertIn(f"TREE={self.home}/my fork ", self.installed.read_text())
        self.assertIn("--replace", result.stderr)
        self.assertIn("TREE=/crates/", Path(result.stdout.strip()).read_text())
        self.build("--replace")
        self.assertIn("TREE=/crates/", self.installed.read_text())

    def test_each_backend_has_a_folder_of_its_own(self):
        for flag, setting in (("--cuda", "CUDA=ON"), ("--vulkan", "VULKAN=ON"), ("--this-cpu", "NATIVE=ON")):
            self.build("--tree", "my fork", flag)
            self.assertEqual(self.installed.read_text().count("=ON"), 1)
            self.assertIn(setting, self.installed.read_text())
        self.assertEqual(len(list(self.home.glob("booth/target/native/*"))), 3)

    def test_a_moved_checkout_is_configured_again(self):
        self.build()
        moved = self.home.with_name(self.home.name + " moved")
        self.home = self.home.rename(moved)
        self.addCleanup(shutil.rmtree, moved)
        self.assertIn(str(moved), Path(self.build().stdout.strip()).read_text())

    def test_bad_arguments_are_refused(self):
        self.assertIn("not a checkout of llama.cpp", self.build("--tree", "bin", status=1).stderr)
        self.assertIn("needs a folder", self.build("--tree", status=2).stderr)
        self.assertIn("unknown flag --metal", self.build("--metal", status=2).stderr)
        self.assertFalse(self.installed.exists())
