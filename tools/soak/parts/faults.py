"""Seeded faults, each in a live session of its own, on several servers side by side as the watchdogs take real time."""

import asyncio
import json
import random
import signal
import sys
import time
import wave
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import psutil
import websockets

from bench.replay import Event
from row import Row
from soak.client import Client, dial, unaccounted_ms
from soak.rig import (
    BLOCK_MS,
    ENGINE,
    PATIENCE_S,
    PROTOCOLS,
    TONE,
    Miss,
    Plan,
    Server,
    block,
    expect,
    names_in,
    serve,
    until,
)

NAME = "faults"
FAULTS = 200
SERVERS = 11
VOICE = ["--voice-cmd", "cat phrase.wav"]


class Talk:
    """A speaker who talks in real time with the voice on, and a listener."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.turns: list[Event] = []
        self.gaps: list[Event] = []
        self.notices: set[str] = set()
        self.sent = 0

    def watch(self, event: Event) -> None:
        if event["type"] == "turn":
            self.turns.append(event)
        if event["type"] == "gap":
            self.gaps.append(event)
        self.overhear(event)

    def overhear(self, event: Event) -> None:
        if event["type"] == "notice":
            self.notices.add(event["code"])

    async def begin(self) -> None:
        self.listener = await Client.connect(self.server, "/ws/listen", self.overhear)
        self.speaker = await Client.connect(self.server, watch=self.watch)
        self.session = (await self.speaker.start(tts=True))["session"]
        self.talking = asyncio.create_task(self.talk())
        await self.speaker.until("speech")

    async def talk(self) -> None:
        with suppress(websockets.ConnectionClosed):
            while True:
                self.sent += 1
                await self.speaker.socket.send(block(self.sent))
                await asyncio.sleep(BLOCK_MS / 1_000)

    async def resume(self) -> None:
        self.talking.cancel()
        self.speaker.watch = lambda _: None
        self.speaker = await Client.connect(self.server, watch=self.watch)
        started = await self.speaker.start(resume=self.session, next_turn=len(self.turns), next_gap=len(self.gaps))
        self.sent = started["received_bytes"] // len(TONE)
        self.talking = asyncio.create_task(self.talk())

    async def notice(self, code: str, active: bool) -> None:
        await self.listener.until("notice", code=code, active=active)

    async def end(self) -> int:
        """Checks that text and speech flow again, and that each block is in the text or in a gap."""
        self.speaker.skip_unread()
        await self.speaker.until("turn")
        await self.speaker.until("speech")
        self.talking.cancel()
        ledger = (await self.speaker.stop())["ledger"]
        names = names_in("".join(turn["tgt"] for turn in self.turns))
        expect(not unaccounted_ms(ledger, self.sent * BLOCK_MS), f"{self.sent} blocks gave the ledger {ledger}")
        expect(names == sorted(set(names)), f"words came twice or out of order: {names}")
        expect((self.sent - len(names)) * BLOCK_MS == ledger["dropped_ms"], f"{self.sent} blocks: {names}, {ledger}")
        in_gaps = [ms // BLOCK_MS + 1 for gap in self.gaps for ms in range(gap["start_ms"], gap["end_ms"], BLOCK_MS)]
        expect(sorted(names + in_gaps) == list(range(1, self.sent + 1)), f"{names} have the gaps {self.gaps}")
        expect(not ledger["dropped_ms"] or "falling_behind" in self.notices, "audio was dropped with no notice")
        expect(names_in(await self.server.stored(self.session)) == names, "the history differs from the captions")
        await asyncio.gather(self.speaker.socket.close(), self.listener.socket.close())
        return ledger["dropped_ms"]


Fault = Callable[[Talk], Awaitable[None]]


def signalled(argument: str, number: signal.Signals, code: str) -> Fault:
    async def fault(talk: Talk) -> None:
        talk.server.child(argument).send_signal(number)
        await talk.notice(code, True)
        await talk.notice(code, False)

    return fault


def write_phrase(server: Server) -> None:
    with wave.open(str(server.home / "phrase.wav"), "wb") as wav:
        wav.setparams((1, 2, 16_000, 0, "NONE", ""))
        wav.writeframes(TONE)


async def voice_junk(talk: Talk) -> None:
    (talk.server.home / "phrase.wav").write_bytes(b"\xff\xfe junk" * 1_000)
    await talk.notice("voice_down", True)
    write_phrase(talk.server)
    await talk.notice("voice_down", False)


async def take_over(talk: Talk) -> None:
    await talk.notice("speaker_away", True)
    await talk.resume()
    await talk.notice("speaker_away", False)


async def socket_cut(talk: Talk) -> None:
    talk.speaker.socket.transport.abort()
    await take_over(talk)


async def socket_half_open(talk: Talk) -> None:
    talk.talking.cancel()
    old = talk.speaker
    old.socket.transport.pause_reading()
    await talk.notice("capture_stalled", True)
    await talk.resume()
    await talk.notice("capture_stalled", False)
    old.socket.transport.resume_reading()
    await until(old.reader.done, "the server to close the old socket")


async def ask_and_never_read(server: Server, socket: Any) -> None:
    """The refusals fill the kernel's buffers, and then the server's."""
    server.log.clear()
    socket.transport.pause_reading()
    with suppress(websockets.ConnectionClosed):
        async with asyncio.timeout(PATIENCE_S):
            while not server.has_cut_off():
                for _ in range(100):
                    await socket.send(json.dumps({"type": "x" * 1_000}))
                await asyncio.sleep(0.05)


async def speaker_never_reads(talk: Talk) -> None:
    await ask_and_never_read(talk.server, deaf := talk.speaker.socket)
    await take_over(talk)
    deaf.transport.abort()


async def bystander_never_reads(talk: Talk) -> None:
    """Nobody is there to be told, so it is the log that names this."""
    await ask_and_never_read(talk.server, deaf := await dial(talk.server, "/ws"))
    await until(talk.server.has_cut_off, "the log to name it")
    deaf.transport.abort()


async def disk_full(talk: Talk) -> None:
    """A limit of 0 on the size of files fails every write, and needs no privilege."""
    soft, hard = talk.server.process.rlimit(psutil.RLIMIT_FSIZE)
    talk.server.process.rlimit(psutil.RLIMIT_FSIZE, (0, hard))
    await until(lambda: {"dump_failed", "history_failed"} <= talk.notices, "dump_failed and history_failed")
    talk.server.process.rlimit(psutil.RLIMIT_FSIZE, (soft, hard))
    await talk.speaker.until("notice", code="history_failed", active=False)


KINDS: dict[str, Fault] = {
    "Engine killed": signalled(str(ENGINE), signal.SIGKILL, "engine_down"),
    "Engine stopped": signalled(str(ENGINE), signal.SIGSTOP, "engine_down"),
    "Engine printing junk": signalled(str(ENGINE), signal.SIGUSR1, "engine_down"),
    "Voice killed": signalled("voice", signal.SIGKILL, "voice_down"),
    "Voice stopped": signalled("voice", signal.SIGSTOP, "voice_down"),
    "Voice printing junk": voice_junk,
    "Socket cut": socket_cut,
    "Socket half open": socket_half_open,
    "Speaker that never reads": speaker_never_reads,
    "Other client that never reads": bystander_never_reads,
}
# Only Linux lets one process change another's limits.
if sys.platform == "linux":
    KINDS["Disk full"] = disk_full


async def suffer(server: Server, kind: str, delay_s: float) -> tuple[float, int]:
    """The seconds from the fault to its end, and the milliseconds that it cost."""
    before = len(server.family())
    talk = Talk(server)
    await talk.begin()
    await asyncio.sleep(delay_s)
    expect("dump_failed" not in talk.notices, "the dump has not come back")
    talk.listener.skip_unread()
    began = time.monotonic()
    await KINDS[kind](talk)
    took_s = time.monotonic() - began
    dropped_ms = await talk.end()
    await until(lambda: len(server.family()) <= before, "the processes that were replaced to end")
    return took_s, dropped_ms


async def run(plan: Plan) -> list[Row]:
    results = await asyncio.gather(*(run_with(plan, protocol) for protocol in PROTOCOLS))
    return [row for rows in results for row in rows]


async def run_with(plan: Plan, protocol: str) -> list[Row]:
    part = f"{NAME}, {protocol}"
    rng = random.Random(plan.seed)
    count = len(KINDS) if plan.short else FAULTS
    faults = [(list(KINDS)[n % len(KINDS)], rng.uniform(0, 2)) for n in range(count)]
    rng.shuffle(faults)
    healed: dict[str, list[tuple[float, int]]] = {kind: [] for kind in KINDS}

    async def lane(number: int) -> bool:
        kind = "Starting"
        try:
            async with serve(plan, *PROTOCOLS[protocol], *VOICE) as server:
                write_phrase(server)
                for kind, delay_s in faults[number::SERVERS]:
                    healed[kind].append(await suffer(server, kind, delay_s))
        except (Miss, TimeoutError, websockets.ConnectionClosed) as miss:
            print(f"{part}: server {number}: {kind}: {miss!r}", file=sys.stderr)
            return False
        return True

    clean = await asyncio.gather(*map(lane, range(SERVERS)))
    rows = [
        Row(part, "Named, healed and accounted for", sum(map(len, healed.values())), at_least=count),
        Row(part, "Servers that ended with no process left", sum(clean), at_least=SERVERS),
    ]
    for kind, outcomes in filter(lambda entry: entry[1], healed.items()):
        rows.append(Row(part, f"{kind}: longest (s)", max(took_s for took_s, _ in outcomes)))
        if most := max(dropped_ms for _, dropped_ms in outcomes):
            rows.append(Row(part, f"{kind}: most dropped (ms)", most))
    return rows
