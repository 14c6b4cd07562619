"""Each stated limit refuses by name and at once, in a booth whose memory is capped far below what is asked of it."""

import asyncio
import json
import signal
import sys
import time
import wave
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import websockets

from row import Row
from soak.client import Client, dial
from soak.rig import ENGINE, PATIENCE_S, SCRIPTED, TONE, Miss, Plan, Server, block, environment, expect, finish, serve

NAME = "limits"
AT_ONCE_MS = 1_000
# 256 MiB, and 20 s of CPU.
CAPPED = ("sh", "-c", 'ulimit -d 262144 && ulimit -t 20 && exec "$@"', "sh")
HUGE = 1 << 33

Probe = Callable[[Plan, Server], Awaitable[None]]


def control(code: str, kind: str, **fields: object) -> Probe:
    async def probe(_: Plan, server: Server) -> None:
        client = await Client.connect(server)
        await client.say(kind, **fields)
        await client.until("error", code=code)
        await client.socket.close()

    return probe


def frame(path: str, length: int) -> Probe:
    """Only the header is sent, so the refusal cannot wait for the rest."""

    async def probe(_: Plan, server: Server) -> None:
        client = await Client.connect(server, path)
        client.socket.transport.write(b"\x81\xff" + length.to_bytes(8) + bytes(4))
        expect("frame_too_large" in str(await client.until("error")), "the refusal has another name")

    return probe


async def fragments(_: Plan, server: Server) -> None:
    client = await Client.connect(server)
    with suppress(websockets.ConnectionClosed):
        await client.socket.send(TONE for _ in range(50))
    await client.until("error", code="frame_too_large")


async def changes(_: Plan, server: Server) -> None:
    client = await Client.connect(server)
    await client.start()
    (engine := server.child(str(ENGINE))).suspend()
    for n in range(40):
        await client.say("direction", direction=("en-zh", "zh-en")[n % 2])
    await client.until("error", code="too_many_changes")
    engine.resume()


async def sockets(_: Plan, server: Server) -> None:
    held = []
    try:
        for _n in range(257):
            held.append(await dial(server, "/ws"))
    except websockets.InvalidStatus as refusal:
        expect(len(held) == 256 and b"too_many_sockets" in refusal.response.body, f"refused after {len(held)}")
    else:
        raise Miss("the 257th socket was let in")


async def engine_line(_: Plan, server: Server) -> None:
    texts: list[str] = []
    client = await Client.connect(server, watch=lambda event: texts.append(event.get("tgt", "")))
    await client.start()
    server.child(str(ENGINE)).send_signal(signal.SIGUSR2)
    await client.socket.send(block(1) + block(2))
    counts = (await client.stop())["counts"]
    expect(counts["junk_lines"] == 1 and "too long" not in "".join(texts), f"it gave {counts} and {texts}")


async def unread_refusals(_: Plan, server: Server) -> None:
    deaf = await dial(server, "/ws")
    deaf.transport.pause_reading()
    with suppress(websockets.ConnectionClosed):
        while not server.has_cut_off():
            await deaf.send(json.dumps({"type": "x" * 65_000}))
            await asyncio.sleep(0)
    deaf.transport.abort()


def request(status: int, line: str, body: bytes = b"", length: int | None = None) -> Probe:
    async def probe(_: Plan, server: Server) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        head = f"{line} HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nContent-Type: application/json\r\n"
        writer.write(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
        expect(f" {status} ".encode() in (answer := await reader.readline()), f"the answer is {answer!r}")
        writer.close()

    return probe


def write_files(home: Path) -> None:
    with (home / "huge.csv").open("wb") as sparse:
        sparse.truncate(HUGE)
    (home / "wordy.csv").write_text("".join(f"{n:0100}\n" for n in range(4_001)))
    (home / "many.csv").write_text("".join(f"{n}\n" for n in range(600_000)))
    for name, channels, rate in (("talk.wav", 1, 16_000), ("fast.wav", 1, 768_001), ("wide.wav", 257, 16_000)):
        with wave.open(str(home / name), "wb") as wav:
            wav.setparams((channels, 2, rate, 0, "NONE", ""))
            wav.writeframes(block(1) + block(2) + block(3))


def command(words: str, *arguments: str) -> Probe:
    async def probe(plan: Plan, server: Server) -> None:
        line = [*CAPPED, str(plan.booth), "interpret", *arguments, *SCRIPTED]
        status, complaint = await finish(line, server.home, environment(server.home))
        expect(status in (1, 2) and words in complaint, f"it ended with {status}: {complaint}")

    return probe


PROBES: dict[str, Probe] = {
    "A frame of 1 MiB and a byte": frame("/ws", (1 << 20) + 1),
    "A frame of 8 GiB": frame("/ws", HUGE),
    "A listener's frame of 1 KiB and a byte": frame("/ws/listen", 1_025),
    "A message over 1 MiB, in fragments": fragments,
    "A control over 64 KiB": control("control_too_large", "ping", pad=" " * 65_536),
    "5,001 terms": control("bad_glossary", "glossary", terms=[str(n) for n in range(5_001)]),
    "A term of 101 characters": control("bad_glossary", "glossary", terms=["x" * 101]),
    "33 changes that wait": changes,
    "257 sockets, all told": sockets,
    "An OpenAI event of 16 MiB and a byte": frame("/v1/realtime/translations", (16 << 20) + 1),
    "A request of 8 GiB to the history": request(413, "PATCH /api/sessions/any", TONE, HUGE),
    "A title of 201 characters": request(400, "PATCH /api/sessions/any", b'{"title":"%s"}' % (b"x" * 201)),
    "A search of 201 characters": request(400, f"GET /api/search?q={'x' * 201}"),
    "A page of 501 sessions": request(400, "GET /api/sessions?limit=501"),
    "A glossary file of 8 GiB": command("4 MiB", "talk.wav", "--glossary", "huge.csv"),
    "A glossary of 600,000 terms": command("5,000", "talk.wav", "--glossary", "many.csv"),
    "A glossary over 400 kB": command("400 kB", "talk.wav", "--glossary", "wordy.csv"),
    "A recording at over 768 kHz": command("sample rate", "fast.wav"),
    "A recording of 257 channels": command("channels", "wide.wav"),
    "A voice that writes without end": command("MiB", "talk.wav", "-o", "dub.wav", "--voice-cmd", "yes"),
}
# These take as long as sending hundreds of megabytes does, so only the caps bind them.
FLOODS: dict[str, Probe] = {
    "2,048 refusals that wait unread": unread_refusals,
    "An engine's line of 300 MiB": engine_line,
}


async def run(plan: Plan) -> list[Row]:
    rows = []
    for name, probe in (PROBES | FLOODS).items():
        try:
            async with serve(plan, *SCRIPTED, "--no-voice", wrapper=CAPPED) as server:
                write_files(server.home)
                began = time.monotonic()
                await asyncio.wait_for(probe(plan, server), PATIENCE_S)
                took_ms = (time.monotonic() - began) * 1_000
                expect((await server.get("/api/status"))["type"] == "status", "the server no longer answers")
            bound = plan.measured(AT_ONCE_MS) if name in PROBES else None
            rows.append(Row(NAME, f"{name} (ms)", took_ms, at_most=bound))
        except (Miss, OSError, websockets.WebSocketException) as miss:
            print(f"{NAME}: {name}: {miss!r}", file=sys.stderr)
            rows.append(Row(NAME, f"{name}: refused by name", 0, at_least=1))
    return rows
