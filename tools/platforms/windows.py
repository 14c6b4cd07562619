"""booth.exe, as a user of Windows would meet it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable
from pathlib import Path

from bench.harness import BOOTH, HERE, Bench
from bench.score import Record, error_rate, read_jsonl
from platforms import wine
from platforms.support import (
    DATA,
    WEATHER,
    cross_cargo,
    hello_world,
    joined,
    lines_of,
    run,
    tiny_cascade,
    tiny_translator,
    until,
)
from platforms.wine import FOLDER, booth, serve, windows_path

MOST_POINTS = 2
NOBODY = 65534
# So that a busy machine makes the engine late, and not deaf.
WHISPER = ["--engine", "whisper", "--max-backlog-ms", "600000"]


def delete(address: str, session: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(urllib.request.Request(f"http://{address}/api/sessions/{session}", method="DELETE"))


def speak(address: str, recording: Path, *flags: str) -> subprocess.Popen[bytes]:
    """In real time, over the socket."""
    return subprocess.Popen(
        [sys.executable, HERE / "replay.py", f"ws://{address}/ws", recording, *flags], stdout=subprocess.PIPE
    )


def in_mid_sentence(address: str, act: Callable[[], None]) -> list[Record]:
    """The events of a talk, at whose first words this is done."""
    talk = speak(address, DATA / "zh-weather.wav")
    events: list[Record] = []
    assert talk.stdout
    while not joined(events, "turn", "src") and (line := talk.stdout.readline()):
        events.append(json.loads(line))
    act()
    return events + lines_of(talk.stdout.read())


def balanced(events: list[Record]) -> int:
    """The ms that were processed, which must be all that came before the stop."""
    [ledger] = [event["ledger"] for event in events if event["type"] == "stopped"]
    assert ledger["received_ms"] == ledger["processed_ms"] + ledger["rejected_ms"], ledger
    return ledger["processed_ms"]


def package() -> str:
    return booth("--version").decode().strip()


def unit_tests() -> str:
    wine.set_up()
    env = {**os.environ, **wine.environment(), "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER": "wine"}
    said = cross_cargo(wine.TRIPLE, "test", "--lib", "--package=booth-system", "--package=booth-process", env=env)
    return f"{said.count(b'... ok')} passed"


def double_click() -> str:
    """Wine opens a page with Linux's xdg-open."""
    with tempfile.TemporaryDirectory() as folder:
        opener, opened = Path(folder, "xdg-open"), Path(folder, "xdg-open.address")
        opener.write_text('#!/bin/sh\necho "$1" >"$0.address"\n')
        opener.chmod(0o755)
        env = {**wine.environment(), "PATH": f"{folder}:{os.environ['PATH']}", "BOOTH_ENGINE": "whisper"}
        with serve(env=env) as server:
            until(lambda: opened.exists() and server.address in opened.read_text(), "the page to be opened")
    return "it serves, and opens the page"


def live() -> str:
    recording, reference = DATA / "zh-weather.wav", WEATHER
    if speech := os.environ.get("SPEECH_DIR"):
        [clip] = [clip for clip in read_jsonl(Path(speech, "manifest.jsonl")) if clip["id"] == "fleurs-zh"]
        recording, reference = Path(speech, clip["path"]), "".join(part["transcript"] for part in clip["segments"])

    def error_on(address: str) -> tuple[float, int]:
        with tempfile.TemporaryDirectory() as phrases:
            events = lines_of(speak(address, recording, "--speech", phrases).communicate()[0])
            spoken = sum(wav.stat().st_size > 2000 for wav in Path(phrases).iterdir())
        assert balanced(events) and spoken and joined(events, "segment", "tgt"), events
        return error_rate(reference, joined(events, "segment", "src"), "zh"), spoken

    flags = [*WHISPER, "--voice", "ljspeech"]
    with serve("serve", *flags, env=wine.environment(with_espeak=True)) as server:
        here, spoken = error_on(server.address)
    with Bench.serve(*flags) as native:
        linux, _ = error_on(native.address)
    seen = (
        f"{recording.stem}: {here:.1f}% of characters wrong, and {linux:.1f}% on Linux; {spoken} phrases; nothing lost"
    )
    assert abs(here - linux) <= MOST_POINTS, seen
    return seen


def cascade() -> str:
    wine.program()
    shutil.copy(hello_world(), FOLDER / "你好 录音.wav")
    shutil.copy(tiny_translator(), FOLDER / "翻译 模型.gguf")
    flags = tiny_cascade("小 模型", windows_path(FOLDER / "翻译 模型.gguf"))
    for _ in "written", "replaced":
        booth("interpret", "你好 录音.wav", "--engine", "cascade", *flags, "--text", "both", "-o", "字幕 文件.srt")
    cues = (FOLDER / "字幕 文件.srt").read_text("utf-8")
    assert "Hello world" in cues and "你好" in cues, cues
    return " ".join(cues.split())


def history() -> str:
    """One that Linux has made, in a folder of the user's choice; and then the usual folder."""
    wine.program()
    data = FOLDER / "历史 记录"
    run(BOOTH, "interpret", DATA / "zh.wav", "--engine", "whisper", "--data-dir", data)
    [session] = json.loads(booth("sessions", "list", "--json", "--data-dir", data.name))["sessions"]
    export = ["sessions", "export", session["id"], "--format", "json", "--data-dir"]
    assert booth(*export, data.name) == run(BOOTH, *export, data)
    assert "图书馆" in booth("sessions", "search", "图书馆", "--data-dir", data.name).decode()

    with serve("serve", *WHISPER, "--no-voice") as server:
        speak(server.address, DATA / "zh.wav").communicate()
        dump = max((wine.data_folder() / "dumps").iterdir())
        delete(server.address, dump.stem)
        assert not dump.exists()
    return "Linux's opens and exports alike, and a session is kept in AppData and deleted"


def accounts() -> str:
    if os.geteuid():
        return "not tried, as only root can be another account"
    with serve("serve", *WHISPER, "--no-voice") as server:
        said = run("curl", "-s", "--noproxy", "*", f"http://{server.address}/api/sessions", user=NOBODY, cwd="/")
    assert b"another account" in said, said
    return "another account is refused"


def healing() -> str:
    with serve("serve", *WHISPER, "--no-voice") as server:
        [engine] = server.children()
        events = in_mid_sentence(server.address, engine.kill)
        heard = joined(events, "segment", "src")
        assert balanced(events) and all(word in heard for word in ("天气", "图书馆", "火车")), heard
        [new] = server.children()
        # Stopped, it cannot see that its stdin has closed, so only the job can end it.
        new.suspend()
        server.process.kill()
        until(lambda: not wine.running(), "the killed server's children to end")
    return f"a killed engine loses nothing ({heard}), and a killed server leaves no child"


def interrupt() -> str:
    """Wine turns SIGINT into Ctrl-C."""
    with serve("serve", *WHISPER, "--no-voice") as server:
        events = in_mid_sentence(server.address, lambda: server.process.send_signal(signal.SIGINT))
        assert server.process.wait() == 0 and balanced(events) and not wine.running()
    assert (heard := joined(events, "segment", "src")), events
    return f"Ctrl-C finishes the sentence: {heard}"


CHECKS = {
    "package": package,
    "unit-tests": unit_tests,
    "double-click": double_click,
    "live": live,
    "cascade": cascade,
    "history": history,
    "accounts": accounts,
    "healing": healing,
    "interrupt": interrupt,
}
