"""Starts booth on loopback in a folder of its own, and keeps an eye on its processes."""

import asyncio
import json
import os
import re
import shlex
import signal
import socket
import sys
import tempfile
import urllib.request
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from row import Row

ROOT = Path(__file__).resolve().parents[2]
ENGINE = ROOT / "tools/scripted_engine.py"
SCRIPTED = ["--engine-cmd", shlex.join([sys.executable, "-S", str(ENGINE), "--prose"])]
# booth runs a framed engine of another's making only in the place of this one.
FRAMED = ["--engine", "hy-simulmt", "--hy-binary", str(ENGINE), "--hy-model", str(ENGINE)]
PROTOCOLS = {"raw": SCRIPTED, "framed": FRAMED}
BLOCK_MS = 800
# Only a run that is failing waits this long for anything.
PATIENCE_S = 90
# No part comes near this, beyond the minutes that it is asked to take.
LONGEST_PART_S = 30 * 60
TONE = (b"\xb8\x0b" * 16 + b"\x48\xf4" * 16) * 400
# A port that is ours, and on which nothing listens.
DEAD_END = socket.socket()
DEAD_END.bind(("127.0.0.1", 0))


@dataclass
class Plan:
    booth: Path
    seed: int
    short: bool
    minutes: int
    speech: Path | None

    def measured(self, bound: float) -> float | None:
        """The short form is a test, which has to hold on a loaded machine. So it only reports speed and memory."""
        return None if self.short else bound


Part = Callable[[Plan], Awaitable[list[Row]]]


class Miss(Exception):
    """A promise was not kept."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Miss(otherwise)


async def until(holds: Callable[[], object], what: str) -> None:
    for _ in range(PATIENCE_S * 20):
        if holds():
            return
        await asyncio.sleep(0.05)
    raise Miss(f"waited in vain for {what}")


def block(name: int) -> bytes:
    """A loud block that the scripted engine calls `name`."""
    return name.to_bytes(2, "little") + TONE[2:]


def names_in(text: str) -> list[int]:
    return [int(name) for name in re.findall(r"t(\d+)", text)]


def environment(home: Path) -> dict[str, str]:
    """The user's models, but none of their settings or data. A download would be refused at once."""
    (home / "config.toml").touch()
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "XDG_CACHE_HOME") if name in os.environ}
    if models := os.environ.get("BOOTH_MODELS_DIR"):
        kept["BOOTH_MODELS_DIR"] = os.path.abspath(models)
    return kept | {
        "BOOTH_CONFIG": str(home / "config.toml"),
        "BOOTH_DATA_DIR": str(home / "data"),
        "HF_ENDPOINT": f"http://127.0.0.1:{DEAD_END.getsockname()[1]}",
    }


async def finish(command: list[str], folder: Path, env: dict[str, str]) -> tuple[int, str]:
    """A command's exit status, and all that it printed."""
    pipe, merged = asyncio.subprocess.PIPE, asyncio.subprocess.STDOUT
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, env=env, stdout=pipe, stderr=merged, start_new_session=True
    )
    try:
        output, _ = await process.communicate()
    finally:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
    return await process.wait(), output.decode(errors="replace")


class Server:
    def __init__(self, pid: int, port: int, home: Path) -> None:
        self.process, self.port, self.home = psutil.Process(pid), port, home
        self.log: deque[str] = deque(maxlen=200)

    async def get(self, path: str) -> Any:
        def fetch() -> Any:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"http://127.0.0.1:{self.port}{path}", timeout=PATIENCE_S) as reply:
                return json.load(reply)

        return await asyncio.to_thread(fetch)

    async def ready(self) -> None:
        async with asyncio.timeout(PATIENCE_S * 2):
            while True:
                status = await self.get("/api/status")
                states = {child["state"] for child in (status, status["voice"]) if child}
                expect("failed" not in states, f"booth cannot start: {status}")
                if states == {"ready"}:
                    return
                await asyncio.sleep(0.1)

    async def stored(self, session: str) -> str:
        """The translation in the history, once the session is there as finished."""
        async with asyncio.timeout(PATIENCE_S):
            while True:
                listed = (await self.get("/api/sessions"))["sessions"]
                if any(entry["id"] == session and entry["state"] == "finished" for entry in listed):
                    return " ".join(line["tgt"] for line in (await self.get(f"/api/sessions/{session}"))["segments"])
                await asyncio.sleep(0.1)

    def family(self) -> list[psutil.Process]:
        """The living processes of the server's own Unix session, which holds its orphans too."""
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(psutil.Process(pid))
        return found

    def has_cut_off(self) -> bool:
        return any("does not read" in line for line in self.log)

    def child(self, argument: str) -> psutil.Process:
        return next(child for child in self.process.children() if argument in child.cmdline())


@asynccontextmanager
async def serve(plan: Plan, *flags: str, wrapper: tuple[str, ...] = ()) -> AsyncIterator[Server]:
    """A ready server. It has to end when asked, and leave no process."""
    with tempfile.TemporaryDirectory(prefix="booth-soak-") as folder:
        home, pipe = Path(folder), asyncio.subprocess.PIPE
        command = [*wrapper, str(plan.booth), "serve", "--port", "0", *flags]
        process = await asyncio.create_subprocess_exec(
            *command, stdout=pipe, stderr=pipe, env=environment(home), cwd=home, start_new_session=True
        )
        assert process.stdout and process.stderr
        if not (port := re.search(rb"127\.0\.0\.1:(\d+)", await process.stdout.readline())):
            raise Miss(f"booth did not start: {(await process.stderr.read()).decode()}")
        server = Server(process.pid, int(port[1]), home)
        logging = asyncio.create_task(keep_log(process.stderr, server.log))
        try:
            await server.ready()
            yield server
            expect(process.returncode is None, "the server has died")
            process.terminate()
            await until(lambda: not server.family(), "every process to end")
        except Exception:
            print("The server's log ends:", *list(server.log)[-12:], sep="\n", file=sys.stderr)
            raise
        finally:
            for left in server.family():
                with suppress(psutil.Error):
                    left.kill()
            await asyncio.gather(process.wait(), logging)


async def keep_log(stderr: asyncio.StreamReader, log: deque[str]) -> None:
    async for line in stderr:
        log.append(line.decode(errors="replace").rstrip())
