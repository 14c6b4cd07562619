"""A client of booth's own protocol."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import websockets

from bench.replay import Event
from soak.rig import PATIENCE_S, Miss, Server, expect


async def dial(server: Server, path: str, **options: Any) -> Any:
    url = f"ws://127.0.0.1:{server.port}{path}"
    return await websockets.connect(
        url, max_size=None, ping_interval=None, proxy=None, open_timeout=PATIENCE_S, close_timeout=1, **options
    )


class Client:
    """Reads all the time. Each event goes to `watch`, and then waits for `until`, unless it is one of `passing`."""

    def __init__(self, socket: Any, watch: Callable[[Event], None], passing: tuple[str, ...]) -> None:
        self.socket, self.watch, self.passing = socket, watch, passing
        self.unread: asyncio.Queue[Event | None] = asyncio.Queue()
        self.reader = asyncio.create_task(self.read())

    @classmethod
    async def connect(
        cls,
        server: Server,
        path: str = "/ws",
        watch: Callable[[Event], None] = lambda _: None,
        passing: tuple[str, ...] = (),
    ) -> Self:
        return cls(await dial(server, path), watch, passing)

    async def read(self) -> None:
        with suppress(websockets.ConnectionClosed):
            async for frame in self.socket:
                if isinstance(frame, str):
                    self.watch(event := json.loads(frame))
                    if event["type"] not in self.passing:
                        self.unread.put_nowait(event)
        self.unread.put_nowait(None)

    async def say(self, kind: str, **fields: object) -> None:
        await self.socket.send(json.dumps({"type": kind, **fields}))

    async def until(self, kind: str, **fields: object) -> Event:
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                while event := await self.unread.get():
                    if event["type"] == kind and fields.items() <= event.items():
                        return event
                    expect(event["type"] != "error", f"refused: {event}")
        raise Miss(f"no {kind} {fields or ''} came")

    def skip_unread(self) -> None:
        while not self.unread.empty() and not self.reader.done():
            self.unread.get_nowait()

    async def start(self, **fields: object) -> Event:
        await self.say("start", **fields)
        return await self.until("started")

    async def stop(self) -> Event:
        await self.say("stop")
        return await self.until("stopped")


def unaccounted_ms(ledger: dict[str, int], sent_ms: int) -> int:
    """What the final ledger fails to explain, of the audio that was sent."""
    settled = ledger["processed_ms"] + ledger["dropped_ms"] + ledger["rejected_ms"]
    return abs(sent_ms - ledger["received_ms"]) + abs(ledger["received_ms"] - settled) + ledger["pending_ms"]
