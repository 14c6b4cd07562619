"""The Windows zip, unpacked under Wine in a folder with a Chinese name."""

import atexit
import os
import re
import shutil
import socketserver
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from bench.harness import ROOT, TARGET, models_dir, wait_until_ready
from platforms.support import WORK, run

TRIPLE = "x86_64-pc-windows-gnu"
FOLDER, PREFIX, SHIMS = WORK / "解压 测试", WORK / "wine", WORK / "shims"
COMPILER = ["x86_64-w64-mingw32-gcc-posix", "-Wall", "-Wextra", "-Werror", "-static"]


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class Espeak(socketserver.StreamRequestHandler):
    """The other end of relay.c."""

    def handle(self) -> None:
        *arguments, text = self.rfile.read().split(b"\0")
        self.wfile.write(run("espeak-ng", *map(bytes.decode, arguments), input=text))


@cache
def environment(with_espeak: bool = False) -> dict[str, str]:
    env = {name: os.environ[name] for name in ("PATH", "HOME")}
    env |= {"LANG": "C.UTF-8", "WINEPREFIX": str(PREFIX), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    env |= {"HF_ENDPOINT": "http://127.0.0.1:9", "BOOTH_MODELS_DIR": windows_path(FOLDER / "模型"), "BOOTH_PORT": "0"}
    if with_espeak:
        relay = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Espeak)
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        env |= {"RELAY_PORT": str(relay.server_address[1]), "WINEPATH": windows_path(SHIMS)}
    return env


@cache
def set_up() -> None:
    """An account with nothing in it, and the two things that Wine lacks."""
    shut_down()
    atexit.register(shut_down)
    # It stays, as the programs that it starts would otherwise hold the pipes of whichever command came first.
    PREFIX.mkdir(exist_ok=True)
    for command in ["wineserver", "--persistent"], ["wineboot", "--init"]:
        subprocess.run(command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    shutil.rmtree(data_folder(), ignore_errors=True)
    here, library = Path(__file__).parent, PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    SHIMS.mkdir(exist_ok=True)
    run(*COMPILER, here / "relay.c", "-lws2_32", "-o", SHIMS / "espeak-ng.exe")
    if not library.exists():
        run(*COMPILER, here / "random.c", "-shared", "-ladvapi32", "-o", library)


def shut_down() -> None:
    for flag in "--kill", "--wait":
        subprocess.run(["wineserver", flag], env=environment(), stderr=subprocess.DEVNULL)


def data_folder() -> Path:
    return next((PREFIX / "drive_c/users").glob("*/AppData/Local")) / "booth"


@cache
def program() -> Path:
    archive = run(ROOT / "scripts/package", "--target", TRIPLE).decode().splitlines()[-1]
    set_up()
    shutil.rmtree(FOLDER, ignore_errors=True)
    shutil.unpack_archive(archive, FOLDER)
    (FOLDER / "模型").symlink_to(models_dir())
    shutil.copytree(TARGET / "tiny-recognizers/streaming-zipformer", FOLDER / "小 模型/streaming-zipformer")
    return FOLDER / "booth.exe"


def booth(*arguments: str | Path) -> bytes:
    return run("wine", program(), *arguments, env=environment(), cwd=FOLDER)


def running() -> list[psutil.Process]:
    """Every booth.exe. Wine keeps no family tree that Linux could show."""
    everyone = psutil.process_iter(["cmdline", "environ"])
    ours = (process for process in everyone if (process.info["environ"] or {}).get("WINEPREFIX") == str(PREFIX))
    return [process for process in ours if any(word.endswith("booth.exe") for word in process.info["cmdline"] or [])]


@dataclass
class Server:
    address: str
    process: subprocess.Popen[str]

    def children(self) -> list[psutil.Process]:
        return [process for process in running() if process.pid != self.process.pid]


@contextmanager
def serve(*arguments: str, env: dict[str, str] | None = None) -> Iterator[Server]:
    command, env = ["wine", str(program()), *arguments], env or environment()
    with (WORK / "wine.log").open("w") as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True, env=env
        )
    try:
        assert process.stdout and (found := re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())), (
            f"see {log.name}"
        )
        wait_until_ready(found[0])
        yield Server(found[0], process)
    finally:
        for left in running():
            with suppress(psutil.NoSuchProcess):
                left.kill()
        process.kill()
        process.wait()
