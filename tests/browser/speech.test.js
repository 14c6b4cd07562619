// Real speech, through Chromium's fake microphone and the whisper engine.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { ESPEAK, scratch, serve } from "./support/booth.js";
import { clip, launch, visit } from "./support/browser.js";
import { writeAtLevel } from "./support/sound.js";

/** So that a busy machine makes the engine late, and not deaf. */
const WHISPER = ["--engine", "whisper", "--max-backlog-ms", "600000"];

/** As a browser does that cannot connect a microphone to a context at another rate. */
function refuse16kHz() {
  const { createMediaStreamSource } = AudioContext.prototype;
  AudioContext.prototype.createMediaStreamSource = function (stream) {
    if (this.sampleRate === 16000) throw new DOMException("different sample rates", "NotSupportedError");
    return createMediaStreamSource.call(this, stream);
  };
}

for (const [name, dbfs, quirk] of [
  ["Chinese speech comes back as captions and scheduled speech", -6],
  ["so does speech that peaks at -60 dBFS", -60],
  ["so does speech in a browser that refuses 16 kHz", -6, refuse16kHz],
]) {
  test(name, async (t) => {
    const server = await serve(t, [...WHISPER, ...ESPEAK]);
    const browser = await launch(writeAtLevel(clip("zh"), dbfs, join(scratch(), "microphone.wav")));
    t.after(() => browser.close());
    const tab = await visit(t, browser, server, { prepare: (page) => quirk && page.addInitScript(quirk) });
    await tab.until(({ state }) => state === "ready");

    await tab.start();
    const { sampleRate, micRate, echoCancellation } = await tab.hears(6000);
    assert.equal(sampleRate === 16000, !quirk);
    assert(micRate > 0 && echoCancellation);
    assert.equal(await tab.notice("input_silent").count(), 0);
    // The clip goes round, so a gap that a busy machine puts in the capture only makes this take longer.
    await tab.reads("src", /天气.*图书馆/);
    await tab.reads("tgt", /library/i);

    const { ledger, capturedMs, genMs } = await tab.stop();
    assert.equal(ledger.processed_ms, capturedMs);
    assert(genMs > 0);
    await tab.until(({ scheduled, withAudio }) => scheduled > 0 && withAudio > 0);
  });
}
