// When the page goes quiet it says why, and takes that back by itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { serveScripted } from "./support/booth.js";
import { sharedBrowser } from "./support/browser.js";
import { cable } from "./support/cable.js";

/** The notice has cleared, and words come again. */
async function recovers(tab, code) {
  await tab.cleared(code);
  const before = (await tab.diag()).rows;
  await tab.until(({ rows, warn }) => rows > before && !warn.includes(code));
}

// These mostly wait for the server's patience to run out, so they share the wait.
describe("a page that has gone quiet", { concurrency: 3 }, () => {
  const visit = sharedBrowser();

  async function running(t, script) {
    const server = await serveScripted(t, { script });
    const tab = await visit(t, server, { settings: { voice: false } });
    await tab.start();
    return [tab, server];
  }

  test("engine_mute: sound goes in and no words come out", async (t) => {
    const [tab, server] = await running(t, { mute: true });
    assert.match(await tab.raised("engine_mute"), /no words come out.*check the spoken language/s);
    server.direct({});
    await recovers(tab, "engine_mute");
  });

  test("input_silent: the microphone is muted", async (t) => {
    const [tab] = await running(t);
    await tab.withApp((app) => (app.input.capture.track.enabled = false));
    assert.match(await tab.raised("input_silent"), /only silence.*not muted/s);
    assert.match((await tab.diag()).warn, /input_silent/);
    await tab.page.getByRole("button", { name: "Choose microphone" }).click();
    assert.equal(await tab.page.evaluate(() => document.activeElement.id), "microphone");
    await tab.withApp((app) => (app.input.capture.track.enabled = true));
    await recovers(tab, "input_silent");
  });

  test("capture_stalled: the browser suspends the capture, and the page opens it again", async (t) => {
    const [tab] = await running(t);
    await tab.withApp(async (app) => {
      const { mediaDevices } = navigator;
      const allowed = new Promise((resolve) => (window.allow = resolve));
      const open = mediaDevices.getUserMedia.bind(mediaDevices);
      mediaDevices.getUserMedia = (wishes) => allowed.then(() => open(wishes));
      await app.input.capture.context.suspend();
    });
    assert.match(await tab.raised("capture_stalled"), /stopped sending audio.*plugged in/s);
    assert.equal((await tab.diag()).audioCtx, "suspended");
    await tab.page.evaluate(() => window.allow());
    await recovers(tab, "capture_stalled");
  });

  test("link_lost: the socket stays open but nothing comes back, and nothing is lost", async (t) => {
    const line = await cable(t, await serveScripted(t));
    const tab = await visit(t, line);
    await tab.start();
    const { session } = await tab.diag();
    line.set("deaf");
    assert.match(await tab.raised("link_lost"), /connection.*still running/s);
    line.set("cut");
    line.set("whole");
    await recovers(tab, "link_lost");
    const end = await tab.stop();
    assert.deepEqual([end.session, end.ledger.received_ms + end.dropMs], [session, end.capturedMs]);
  });

  test("engine_down: the engine dies, and in the end is given up until it is restarted", async (t) => {
    const [tab, server] = await running(t);
    server.direct({ crash: "cannot open <b>model.gguf</b>" });
    assert.match(await tab.raised("engine_down"), /engine/);
    assert.match(await tab.raised("engine_failed"), /cannot open <b>model.gguf<\/b>/);
    server.direct({});
    await tab.notice("engine_failed").getByRole("button", { name: "Restart engine" }).click();
    await recovers(tab, "engine_down");
    await tab.until(({ warn, counts }) => !warn.includes("engine") && counts.restarts > 0);
  });

  test("falling_behind: the engine is too slow, and the loss is shown", async (t) => {
    const [tab, server] = await running(t, { stepMs: 3000 });
    assert.match(await tab.raised("falling_behind"), /cannot keep up.*Close other/s);
    server.direct({});
    await recovers(tab, "falling_behind");
    const { ledger } = await tab.stop();
    await tab.page.locator("#losses", { hasText: `${(ledger.dropped_ms / 1000).toFixed(1)} s dropped` }).waitFor();
  });

  test("a refused permission says where to give it", async (t) => {
    const tab = await visit(t, await serveScripted(t), { permissions: [] });
    await tab.page.click("#start");
    assert.match(await tab.raised("mic_denied"), /blocked.*Allow it/s);
    assert.equal((await tab.diag()).running, false);
    await tab.page.context().grantPermissions(["microphone"]);
    await tab.cleared("mic_denied");
    await tab.start();
  });

  test("no microphone says so, until one is plugged in", async (t) => {
    const tab = await visit(t, await serveScripted(t), { settings: { microphone: "sold last year" } });
    await tab.page.evaluate(() => {
      navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("none", "NotFoundError"));
    });
    await tab.page.click("#start");
    assert.match(await tab.raised("mic_missing"), /No microphone/);
    await tab.page.evaluate(() => {
      delete navigator.mediaDevices.getUserMedia;
      navigator.mediaDevices.dispatchEvent(new Event("devicechange"));
    });
    await tab.cleared("mic_missing");
    await tab.start();
  });

  test("a microphone that is unplugged gives way to another, in the same session", async (t) => {
    const [tab] = await running(t);
    const { session } = await tab.diag();
    await tab.withApp((app) => {
      const { track } = app.input.capture;
      track.stop();
      track.dispatchEvent(new Event("ended"));
    });
    await tab.hears(500);
    assert.equal((await tab.until(({ level }) => level > 0.001)).session, session);
  });

  test("a second tab is told of the first, until that one stops", async (t) => {
    const [first, server] = await running(t);
    const second = await visit(t, server);
    await second.page.click("#start");
    assert.match(await second.raised("busy"), /Another tab.*Stop it there/s);
    await second.until(({ running, audioCtx }) => !running && audioCtx === "closed");
    await first.stop();
    await second.cleared("busy");
    await second.start();
  });
});
