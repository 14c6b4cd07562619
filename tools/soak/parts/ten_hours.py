"""Ten hours in one session, as fast as the scripted engine goes, with listeners and the history."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

from bench.replay import Event
from row import Row
from soak.client import Client, unaccounted_ms
from soak.rig import BLOCK_MS, PROTOCOLS, Plan, Server, block, names_in, serve, until

NAME = "ten-hours"
LISTENERS = 5
STRETCHES = 10
# This many are on their way at once, which stays under the backlog gate.
BLOCKS_AHEAD = 3
# In each stretch, so that what a connection leaves behind would add up.
VISITORS = 20
TEXT = ("turn", "segment")


@dataclass
class Stretch:
    delays_ms: list[float] = field(default_factory=list)
    memory_mb: float = 0
    open_files: int = 0


async def kept_open(server: Server) -> int:
    """The least of several counts, as the history opens its files for each write."""
    counts = []
    for _ in range(10):
        counts.append(server.process.num_fds())
        await asyncio.sleep(0.03)
    return min(counts)


async def run(plan: Plan) -> list[Row]:
    return [row for protocol in PROTOCOLS for row in await run_with(plan, protocol)]


async def run_with(plan: Plan, protocol: str) -> list[Row]:
    part = f"{NAME}, {protocol}"
    per_stretch = (4 if plan.short else 600) * 60_000 // BLOCK_MS // STRETCHES
    stretches = [Stretch() for _ in range(STRETCHES)]
    sent_at: dict[int, float] = {}
    heard: list[list[int]] = [[] for _ in range(LISTENERS)]

    def note_in(names: list[int]) -> Callable[[Event], None]:
        def watch(event: Event) -> None:
            for name in names_in(event["tgt"]) if event["type"] == "turn" else []:
                names.append(name)
                stretches[(name - 1) // per_stretch].delays_ms.append((time.monotonic() - sent_at[name]) * 1_000)

        return watch

    async with serve(plan, *PROTOCOLS[protocol], "--no-voice", "--no-dump") as server:
        listeners = [await Client.connect(server, "/ws/listen", note_in(names), TEXT) for names in heard]
        speaker = await Client.connect(server)
        session = (await speaker.start())["session"]
        began, sent, answered = time.monotonic(), 0, 0
        for stretch in stretches:
            for _ in range(per_stretch):
                while sent - answered >= BLOCKS_AHEAD:
                    answered = (await speaker.until("turn"))["end_ms"] // BLOCK_MS
                sent += 1
                sent_at[sent] = time.monotonic()
                await speaker.socket.send(block(sent))
            await until(lambda: all(names[-1:] == [len(sent_at)] for names in heard), "the listeners to catch up")
            # Before the visitors, as the server closes their sockets in its own time.
            stretch.memory_mb, stretch.open_files = server.process.memory_info().rss / 2**20, await kept_open(server)
            for _ in range(2 if plan.short else VISITORS):
                visitor = await Client.connect(server, "/ws/listen")
                await visitor.until("segment")
                await visitor.socket.close()
        ledger = (await speaker.stop())["ledger"]
        seconds = time.monotonic() - began
        for listener in listeners:
            await listener.until("stopped")
        stored = names_in(await server.stored(session))

    early, late, whole = stretches[1], stretches[-1], list(range(1, sent + 1))
    return [
        Row(part, "Hours of audio", sent * BLOCK_MS / 3_600_000),
        Row(part, "Seconds taken", seconds),
        Row(part, "The server's memory, early (MiB)", early.memory_mb),
        Row(part, "Memory, late over early", late.memory_mb / early.memory_mb, at_most=plan.measured(1.1)),
        Row(part, "Open files, late less early", late.open_files - early.open_files, at_most=plan.measured(0)),
        Row(part, "Median delay from block to listener, early (ms)", median(early.delays_ms)),
        Row(part, "Delay, late less early (ms)", median(late.delays_ms) - median(early.delays_ms), plan.measured(2)),
        Row(part, "Listeners with every word, in order", sum(names == whole for names in heard), at_least=LISTENERS),
        Row(part, "Words missing from the history", len(set(whole) - set(stored)), at_most=0),
        Row(part, "Dropped (ms)", ledger["dropped_ms"], at_most=0),
        Row(part, "Unaccounted for (ms)", unaccounted_ms(ledger, sent * BLOCK_MS), at_most=0),
    ]
