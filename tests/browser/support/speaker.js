// A speaker with no page, whose session goes only as far as the test takes it.

import assert from "node:assert/strict";

import { until } from "./browser.js";

const BLOCK_BYTES = 25_600;

/** Opens a session on a scripted server. The socket is the browser's, as Node 20 has none. */
export async function speaker(t, visit, server, start = {}) {
  const page = await visit.address(t, `${server.url}/history`);
  const events = [];
  await page.exposeFunction("heard", (event) => events.push(event));
  await page.evaluate(async () => {
    window.socket = new WebSocket(`ws://${location.host}/ws`);
    window.socket.onmessage = ({ data }) => typeof data === "string" && window.heard(JSON.parse(data));
    await new Promise((done) => (window.socket.onopen = done));
  });
  const all = (kind) => events.filter(({ type }) => type === kind);
  const send = (request) => page.evaluate((json) => window.socket.send(json), JSON.stringify(request));
  const answered = async (kind, ask) => {
    const before = all(kind).length;
    await ask();
    return until(() => all(kind)[before], () => JSON.stringify(events.slice(-5)));
  };
  // The engine's first turn takes two.
  let blocks = 2;

  const self = {
    async start() {
      self.session = (await answered("started", () => send({ type: "start", ...start }))).session;
    },
    /** Sends a block of a tone, which the engine answers with these words. */
    async say(src, tgt) {
      server.direct({ src, tgt });
      const tone = (bytes) => window.socket.send(Int16Array.from({ length: bytes / 2 }, (_, at) => 8000 * Math.sin(at / 5)));
      const turn = await answered("turn", () => page.evaluate(tone, blocks * BLOCK_BYTES));
      assert.equal(turn.tgt.trim(), tgt.trim());
      blocks = 1;
    },
    stop() {
      // A stop feeds the engine some silence.
      server.direct({ mute: true });
      return answered("stopped", () => send({ type: "stop" }));
    },
  };
  await self.start();
  return self;
}
