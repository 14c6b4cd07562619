// Real speech, through Chromium's fake microphone and the whisper engine.

import assert from "node:assert/strict";
import { test } from "node:test";

import { serve } from "./support/booth.js";
import { clip, launch, visit } from "./support/browser.js";

test("Chinese speech comes back as captions", async (t) => {
  const [server, browser] = await Promise.all([serve(t, ["--engine", "whisper", "--max-backlog-ms", "600000"]), launch(clip("zh"))]);
  t.after(() => browser.close());
  const tab = await visit(t, browser, server);
  await tab.until(({ state }) => state === "ready");
  await tab.start();
  await tab.reads("src", /图书馆/);
  await tab.reads("tgt", /library/i);
  const { ledger, capturedMs } = await tab.stop();
  assert.equal(ledger.processed_ms, capturedMs);
});
