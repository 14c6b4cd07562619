// Speech that has no text, or no translation, is marked in its place on every page.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { serveScripted } from "./support/booth.js";
import { checkAccess, sharedBrowser, shows, until } from "./support/browser.js";
import { StandIn, visitStandIn } from "./support/stand-in.js";

const rows = async (page) => (await page.locator(".row").allTextContents()).map((row) => row.trim());
const GAP = { type: "gap", id: 0, start_ms: 1000, end_ms: 3500, reason: "unclear" };

function talk(server) {
  server.sentence("一。", "One.");
  server.turn("二。", "");
  server.send(GAP);
  server.segment("二。", "", true);
}

describe("a gap", () => {
  const visit = sharedBrowser();

  test("goes before the open sentence on the speaker's page, in the interface's language", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    await tab.start();
    talk(server);
    await shows(tab.page, ".missing", /translation missing/);
    assert.deepEqual(await rows(tab.page), ["一。One.", "Speech that could not be made out2.5 s", "二。translation missing"]);
    await checkAccess(tab.page);
    await tab.page.click("#open-settings");
    await tab.page.selectOption("#language", "zh");
    assert.deepEqual((await rows(tab.page)).slice(1), ["此处有人说话，但听不清2.5 秒", "二。译文缺失"]);
  });

  test("is shown to a listener once, and in the overlay without words", async (t) => {
    const booth = await serveScripted(t);
    const follow = async (path) => {
      const server = new StandIn();
      const page = await visit.address(t, `${booth.url}/${path}`, { prepare: server.prepare });
      await until(() => server.requests.some(({ type }) => type === "ping"));
      server.send({ type: "started", session: "a", direction: "zh-en" });
      talk(server);
      server.send(GAP);
      server.sentence("三。", "Three.");
      await shows(page, path === "listen" ? "#rows" : "#overlay", /Three/);
      return page;
    };
    const expected = ["一。One.", "Speech that could not be made out2.5 s", "二。translation missing", "三。Three."];
    assert.deepEqual(await rows(await follow("listen")), expected);
    const overlay = await follow("overlay?lines=4");
    assert.deepEqual(await overlay.locator("#overlay p").allInnerTexts(), ["One.", "[…]", "二。", "Three."]);
  });

  test("that is stored after a later sentence takes its place in a running session's history", async (t) => {
    const booth = await serveScripted(t);
    const sentence = (id, start_ms, tgt) => ({ id, start_ms, end_ms: start_ms + 900, direction: "zh-en", src: "", tgt });
    const session = { id: "a", title: "A", state: "running", direction: "zh-en", engine: "x", sentences: 2, started_at: "2026-01-02T10:00:00Z", duration_ms: 5000 };
    const stored = { session, segments: [sentence(0, 0, "One."), sentence(1, 4000, "Two.")], gaps: [] };
    const prepare = async (page) => {
      await page.route(/\/api\/sessions\?/, (route) => route.fulfill({ json: { sessions: [session], more: false } }));
      await page.route("**/sessions/a", (route) => route.fulfill({ json: stored }));
    };
    const page = await visit.address(t, `${booth.url}/history#session=a`, { prepare });
    await shows(page, "#sentences", /Two/);
    stored.gaps.push(GAP);
    session.duration_ms += 1000;
    await shows(page, "#sentences", /made out/);
    assert.deepEqual(await rows(page), ["0:00One.", "0:01Speech that could not be made out2.5 s", "0:04Two."]);
  });

  test("that the real server left is in the history", async (t) => {
    const booth = await serveScripted(t, { script: { stepMs: 100 } });
    const page = await visit.address(t, `${booth.url}/history`);
    await page.evaluate(async () => {
      const socket = new WebSocket(`ws://${location.host}/ws`);
      const next = (type) => new Promise((done) => socket.addEventListener("message", ({ data }) => JSON.parse(data).type === type && done()));
      await next("status");
      socket.send(JSON.stringify({ type: "start" }));
      await next("started");
      socket.send(new Int16Array(10 * 12_800).fill(3000));
      socket.send(JSON.stringify({ type: "stop" }));
      await next("stopped");
    });
    await page.click("#list a");
    await shows(page, "#sentences", /t3/);
    assert.match((await rows(page))[2], /^0:02Some sound was lost here4\.0 s$/);
  });
});
