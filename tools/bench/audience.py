"""Follows a session with many listeners, and prints when each turn reached each of them.

    audience.py ws://127.0.0.1:8765/ws/listen 200

The first line says that all are connected. Each later one is `END_MS SECONDS`, on the system's monotonic clock.
"""

import asyncio
import json
import sys
import time

import websockets
from websockets.asyncio.client import ClientConnection


async def follow(socket: ClientConnection) -> list[tuple[str | bytes, float]]:
    """Parses nothing meanwhile, as that would keep the other listeners waiting."""
    arrivals = []
    async for frame in socket:
        arrivals.append((frame, time.monotonic()))
        if isinstance(frame, str) and frame.startswith('{"type":"stopped"'):
            break
    await socket.close()
    return arrivals


async def main(url: str, count: int) -> None:
    sockets = [await websockets.connect(url, ping_interval=None, proxy=None) for _ in range(count)]
    print("connected", flush=True)
    for arrivals in await asyncio.gather(*map(follow, sockets)):
        for frame, at in arrivals:
            if (event := json.loads(frame))["type"] == "turn":
                print(event["end_ms"], at)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
