"""`scripts/run … --engine hy-simulmt` in a copy of the scripts, with a local repository for the fork.

CMake's stand-in gives the binary that native/test has built, and booth is the debug build.
"""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from engine import ROOT

CMAKE = f"""#!/bin/sh
if [ "$1" = --build ]; then cp '{ROOT}/target/native/bundled/llama-mtmd-cli' "$2"; else echo "$*" >>"$HOME/cmake"; fi
"""
BOOTH = f"""#!/bin/sh
exec '{ROOT}/target/debug/booth' "$@"
"""
NOTHING = "#!/bin/sh\n"
SMALL_MACHINE = "#!/bin/sh\necho 4096\n"
TINY = ["--hy-model", str(ROOT / "target/native/tiny/model.gguf")]


class Setup(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="同声 传译")
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name).resolve()
        for name in ("native/build", "native/setup", "scripts/common.sh", "scripts/run", "models/catalog.toml"):
            self.write(f"booth/{name}", (ROOT / name).read_text("utf-8"))
        for name in ("bin/cargo", "booth/scripts/setup"):
            self.write(name, NOTHING)
        self.write("bin/cmake", CMAKE)
        self.write("booth/target/release/booth", BOOTH)
        self.environment = {"PATH": f"{self.home}/bin:{os.environ['PATH']}", "HOME": str(self.home)}
        self.environment |= {
            "BOOTH_LIB_DIR": f"{self.home}/booth/target/lib/booth",
            "HF_ENDPOINT": "http://127.0.0.1:9",
        }
        pinned = self.commit("hyv3_speech")
        self.commit("a later change")
        self.environment |= {"BOOTH_HY_FORK": (self.home / "fork").as_uri(), "BOOTH_HY_COMMIT": pinned}

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        path.chmod(0o755)

    def commit(self, header):
        self.write("fork/tools/mtmd/mtmd.h", header)
        git = ["git", "-C", self.home / "fork", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for args in (["init"], ["add", "."], ["commit", "-m", header], ["rev-parse", "HEAD"]):
            output = subprocess.run([*git, *args], env=self.environment, capture_output=True, text=True, check=True)
        return output.stdout.strip()

    def interpret(self, *flags, status=0):
        command = ["booth/scripts/run", "interpret", ROOT / "tests/data/en.wav", "--direction", "en-zh", *flags]
        result = subprocess.run(command, cwd=self.home, env=self.environment, capture_output=True, encoding="utf-8")
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def test_one_command_says_what_it_will_take_builds_the_pinned_commit_and_runs_and_the_next_needs_no_network(self):
        first = self.interpret("--engine", "hy-simulmt", *TINY)
        self.assertIn("你好", first.stdout)
        self.assertLess(first.stderr.index("minutes)"), first.stderr.index("building"))
        self.assertEqual((self.home / "booth/target/native/fork/tools/mtmd/mtmd.h").read_text(), "hyv3_speech")
        self.assertIn("IS_BUNDLED=OFF", (self.home / "cmake").read_text())
        shutil.rmtree(self.home / "fork")
        second = self.interpret("--engine=HY-SimulMT", *TINY)
        self.assertEqual(second.stdout, first.stdout)
        self.assertNotIn("first start", second.stderr)

    def test_a_machine_with_too_little_memory_is_told_before_anything_is_fetched(self):
        self.write("bin/getconf", SMALL_MACHINE)
        self.assertIn("needs 32 GB of memory", self.interpret("--engine", "hy-simulmt", status=1).stderr)
        self.assertFalse((self.home / "booth/target/native").exists())

    def test_a_fork_that_cannot_be_had_names_the_cure(self):
        shutil.rmtree(self.home / "fork")
        self.assertIn("BOOTH_HY_FORK", self.interpret("--engine", "hy-simulmt", *TINY, status=1).stderr)

    def test_the_users_own_build_is_left_alone(self):
        self.write("booth/target/lib/booth/llama-mtmd-cli.origin", "tree-1-vulkan\n")
        shutil.copy(ROOT / "target/native/bundled/llama-mtmd-cli", self.home / "booth/target/lib/booth")
        self.assertIn("你好", self.interpret("--engine", "hy-simulmt", *TINY).stdout)
        self.assertFalse((self.home / "cmake").exists())
