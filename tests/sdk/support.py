"""A booth on loopback, and OpenAI's SDK pointed at it, with every event checked."""

import base64
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import openai
from openai.types.realtime.realtime_translation_server_event import RealtimeTranslationServerEvent
from pydantic import TypeAdapter

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path.home() / "Library/Caches" if sys.platform == "darwin" else Path.home() / ".cache"
MODELS = os.environ.get("BOOTH_MODELS_DIR", CACHE / "booth/models")
SCRIPTED = shlex.join([sys.executable, str(ROOT / "tools/scripted_engine.py")])
MODEL = "gpt-realtime-translate"
BYTES_A_SECOND = 48_000
# Only a test that is failing waits this long.
PATIENCE_S = 120
EVENT = TypeAdapter(RealtimeTranslationServerEvent)


def clip(name):
    """A clip of tests/data in the protocol's format."""
    convert = [
        "ffmpeg",
        "-nostdin",
        "-v",
        "error",
        "-i",
        ROOT / "tests/data" / name,
        "-ar",
        "24000",
        "-f",
        "s16le",
        "-",
    ]
    return subprocess.run(convert, check=True, stdout=subprocess.PIPE).stdout


def blocks(count):
    """Sound for which the scripted engine gives one sentence every 800 ms."""
    return b"\x00\x10" * 19_200 * count


class BoothTest(unittest.TestCase):
    def serve(self, *flags):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "HF_ENDPOINT": "http://127.0.0.1:9"}
        command = [ROOT / "target/debug/booth", "serve", "--port", "0", "--log", "error", *flags]
        self.booth = self.enterContext(subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE))
        self.addCleanup(self.booth.kill)
        self.address = f"127.0.0.1:{int(self.booth.stdout.readline().split(b':')[-1])}"
        direct = openai.DefaultHttpxClient(trust_env=False)
        client = openai.OpenAI(base_url=f"http://{self.address}/v1", api_key="any", http_client=direct, max_retries=0)
        self.client = self.enterContext(client)

    def serve_scripted(self, engine_flags=""):
        self.serve("--engine-cmd", f"{SCRIPTED} {engine_flags}", "--no-voice")

    def connect(self, model=MODEL, **headers):
        options = {"proxy": None}
        connection = self.client.realtime.translations.connect(
            model=model, extra_headers=headers, websocket_connection_options=options
        )
        return Call(self.enterContext(connection))

    def sessions(self):
        command = [ROOT / "target/debug/booth", "sessions", "list", "--json"]
        return json.loads(subprocess.check_output(command, env=self.environment))["sessions"]

    def eventually(self, holds):
        deadline = time.monotonic() + PATIENCE_S
        while not holds():
            self.assertLess(time.monotonic(), deadline, "it never came true")
            time.sleep(0.05)


class Call:
    """One connection, and the events that it has had."""

    def __init__(self, connection):
        self.connection = connection
        self.socket = connection._connection
        self.session = connection.session
        self.events = []
        assert self.next().type == "session.created"

    def next(self):
        # The SDK parses without validating, and with no time limit.
        text = self.socket.recv(PATIENCE_S)
        event = self.connection.parse_event(text)
        assert type(EVENT.validate_json(text, strict=True)) is type(event), text
        assert not event.model_extra and event.event_id not in [earlier.event_id for earlier in self.events], text
        self.events.append(event)
        return event

    def until(self, kind):
        while (event := self.next()).type != kind:
            pass
        return event

    def send(self, pcm, chunk=9_600):
        for at in range(0, len(pcm), chunk):
            self.session.input_audio_buffer.append(audio=base64.b64encode(pcm[at : at + chunk]).decode())

    def close(self):
        self.session.close()
        self.until_closed()

    def until_closed(self):
        self.until("session.closed")
        # The SDK's loop ends quietly only at a close frame.
        assert list(self.connection) == [] and self.socket.close_code == 1000

    def deltas(self, kind):
        return [event.delta for event in self.events if event.type == f"session.{kind}.delta"]

    def errors(self):
        return [event.error.code for event in self.events if event.type == "error"]
