"""The checks that other programs make."""

import os
import re
import shutil

from bench.harness import ROOT
from platforms.support import WORK, run

BROWSER_TESTS = ROOT / "tests/browser"
NODE_TEST = ["node", "--test", "--test-concurrency=1", "--test-force-exit", "--test-reporter=spec"]


def node(*arguments: str, under: tuple[str, ...] = (), **env: str) -> str:
    said = run(*under, *NODE_TEST, *arguments, cwd=BROWSER_TESTS, env={**os.environ, **env}).decode()
    assert (passed := re.search(r"pass ([1-9]\d*)", said)), said
    return f"{passed[1]} passed"


def firefox(*arguments: str) -> str:
    return node(*arguments, TEST_FIREFOX=shutil.which("firefox-esr") or "firefox")


def types(target: str) -> str:
    run("scripts/check-types", target)
    return f"the workspace and its tests, for {target}"


def workflow() -> str:
    run(WORK / "programs/bin/actionlint", *ROOT.glob(".github/workflows/*.yml"))
    return "actionlint finds nothing"


def powershell() -> str:
    """PowerShell for Linux runs it, with a cargo that only writes a program."""
    run(WORK / "programs/bin/pwsh", "-NoProfile", "-File", "tools/platforms/run.test.ps1")
    return "scripts/run.ps1 builds, and passes on the arguments and the status"


CHECKS = {
    "macos-types": lambda: types("aarch64-apple-darwin"),
    "windows-types": lambda: types("x86_64-pc-windows-msvc"),
    "firefox-speaker": lambda: firefox("speech.test.js", "link.test.js"),
    "firefox-listener": lambda: firefox("--test-name-pattern=a listener", "audience.test.js"),
    "webkit-listener": lambda: node("webkit/listener.test.js", under=("xvfb-run", "--auto-servernum")),
    "node-sdk": lambda: node("openai.test.js"),
    "workflow": workflow,
    "powershell": powershell,
}
