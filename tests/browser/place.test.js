// The speaker's page never loses its place, or a word, and its header tells the truth.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { ESPEAK, serveScripted } from "./support/booth.js";
import { sharedBrowser, shows, until } from "./support/browser.js";

const numbers = async (tab) => (await tab.texts("tgt")).join("").match(/\d+/g).map(Number);

describe("the speaker's place", () => {
  const visit = sharedBrowser();

  const reload = (page) => page.reload();
  const leaveAndGoBack = async (page) => (await page.goto(`${page.url()}history`), page.goBack());
  for (const interrupt of [reload, leaveAndGoBack]) {
    test(`the rows come back and the session goes on, with a gap for what was missed: ${interrupt.name}`, async (t) => {
      const tab = await visit(t, await serveScripted(t));
      await tab.start();
      const { session, rows } = await tab.until(({ rows }) => rows >= 2);
      await interrupt(tab.page);
      await tab.page.waitForFunction(() => window.__diag);
      assert.equal((await tab.until((now) => now.running && now.rows >= rows + 3)).session, session);
      await shows(tab.page, "#rows", /Some sound was lost here/);
      const { ledger } = await tab.stop();
      assert(ledger.dropped_ms > 0 && ledger.received_ms === ledger.processed_ms + ledger.dropped_ms, JSON.stringify(ledger));
      const all = await numbers(tab);
      assert.deepEqual(all, [...all.keys()]);

      await tab.page.reload();
      await tab.until(({ state }) => state === "ready");
      assert.deepEqual([await numbers(tab), (await tab.diag()).running], [all, false]);
    });
  }

  test("a double click on Stop waits for the last sentence, and a later press marks the cut", async (t) => {
    const server = await serveScripted(t, { script: { stepMs: 600 } });
    const tab = await visit(t, server);
    await tab.start();
    await tab.until(({ rows }) => rows > 0);
    await tab.page.dblclick("#start");
    const { ledger, capturedMs } = await tab.until(({ running }) => !running);
    assert.equal(ledger.processed_ms, capturedMs);
    assert.doesNotMatch(await tab.page.innerText("#rows"), /missing/);

    await tab.start();
    server.direct({ stepMs: 5000 });
    await tab.hears(2000);
    await tab.page.click("#start");
    await tab.page.getByText("Stop now").click();
    await shows(tab.page, ".row:last-child", /may be missing/);
  });

  test("turning the voice on and off loses no sound", async (t) => {
    const tab = await visit(t, await serveScripted(t, { voice: ESPEAK, script: { mute: true } }));
    await tab.start();
    await tab.withApp(({ input }) => void (window.capture = input.capture));
    for (const isOn of [false, true]) {
      await tab.page.click("#voice");
      await tab.until(({ echoCancellation }) => echoCancellation === isOn);
      await tab.hears(300);
    }
    assert(await tab.withApp(({ input }) => input.capture === window.capture), "one capture, whose frames are all counted");
    const { ledger, capturedMs } = await tab.stop();
    assert.equal(ledger.processed_ms, capturedMs);
  });

  test("the header and __diag say when the microphone is muted, and when booth is gone", async (t) => {
    const server = await serveScripted(t);
    const tab = await visit(t, server);
    await tab.start();
    await shows(tab.page, "#state", /^Listening$/);
    await tab.withApp(({ input }) => void (input.capture.track.enabled = false));
    await shows(tab.page, "#state", /^No sound$/);
    assert.equal((await tab.diag()).state, "silent");
    await tab.withApp(({ input }) => void (input.capture.track.enabled = true));
    await shows(tab.page, "#state", /^Listening$/);
    await server.kill();
    await until(async () => (await tab.diag()).state === "offline");
    await shows(tab.page, "#state", /^Not connected$/);
  });
});
