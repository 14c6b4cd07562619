// Nothing that was said is lost on its way to the engine.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { serveScripted } from "./support/booth.js";
import { sharedBrowser } from "./support/browser.js";
import { cable } from "./support/cable.js";

function assertNothingLost({ capturedMs, dropMs, ledger }) {
  const { received_ms, processed_ms, captured_ms, sent_ms, dropped_ms, rejected_ms } = ledger;
  assert.deepEqual([captured_ms, sent_ms, received_ms, processed_ms], Array(4).fill(capturedMs));
  assert.deepEqual([dropMs, dropped_ms, rejected_ms], [0, 0, 0]);
}

async function assertEveryTurnOnce(tab) {
  const turns = await tab.texts("tgt");
  assert(turns.length > 3);
  assert.deepEqual(turns, turns.map((_, i) => ` t${i}.`));
}

describe("the way to the engine", { concurrency: 2 }, () => {
  const visit = sharedBrowser();

  test("a cut of 3 s loses no audio and no text", async (t) => {
    const line = await cable(t, await serveScripted(t, { script: { stepMs: 100 } }));
    const tab = await visit(t, line);
    await tab.start();
    const { session } = await tab.until(({ rows }) => rows > 0);
    // What is on the wire when it breaks has been sent, and never arrives.
    line.set("deaf");
    await tab.hears(500);
    line.set("cut");
    await tab.raised("link_lost");
    assert((await tab.hears(3000)).heldMs >= 3000);
    line.set("whole");
    await tab.cleared("link_lost");

    const end = await tab.stop();
    assert.equal(end.session, session);
    assertNothingLost(end);
    await assertEveryTurnOnce(tab);
  });

  test("a cut of over 10 s drops the oldest audio, and says how much", async (t) => {
    const line = await cable(t, await serveScripted(t));
    const tab = await visit(t, line);
    await tab.start();
    line.set("cut");
    await tab.raised("buffer_full");
    assert.equal((await tab.hears(500)).heldMs, 10_000);
    await tab.page.click("#start");
    line.set("whole");

    const { capturedMs, dropMs, ledger } = await tab.until(({ running }) => !running);
    assert(dropMs >= 500);
    assert.equal(ledger.processed_ms, capturedMs - dropMs);
    await tab.page.locator("#losses", { hasText: `${(dropMs / 1000).toFixed(1)} s dropped` }).waitFor();
  });

  test("speech from before the engine is ready is kept, though it is more than the backlog allows", async (t) => {
    const server = await serveScripted(t, { script: { loading: true } });
    const tab = await visit(t, server);
    await tab.page.click("#start");
    assert.equal((await tab.hears(5000)).sentMs, 0);
    server.direct({ stepMs: 100 });
    await tab.until(({ sentMs }) => sentMs > 0);
    assertNothingLost(await tab.stop());
    await assertEveryTurnOnce(tab);
  });

  for (const signal of ["SIGKILL", "SIGINT"]) {
    test(`after ${signal} and a new server, the page starts anew and keeps its text`, async (t) => {
      const first = await serveScripted(t, { script: { tgt: " Before." } });
      const tab = await visit(t, first);
      await tab.start();
      await tab.reads("tgt", /Before/);
      const { session } = await tab.diag();
      await first.kill(signal);
      await tab.raised("link_lost");
      await serveScripted(t, { script: { tgt: " After." }, port: first.port });
      await tab.reads("tgt", /Before.*After/);

      const end = await tab.stop();
      assert.notEqual(end.session, session);
      assert.equal(end.ledger.processed_ms + end.dropMs, end.capturedMs);
    });
  }

  test("a second press on Stop does not wait for an engine that is not there", async (t) => {
    const server = await serveScripted(t, { script: { loading: true } });
    const tab = await visit(t, server);
    await tab.page.click("#start");
    await tab.hears(200);
    await tab.page.click("#start");
    await tab.page.getByRole("button", { name: "Stop now" }).click();
    const { capturedMs, dropMs } = await tab.until(({ running }) => !running);
    assert.equal(dropMs, capturedMs);
    server.direct({});
    await tab.start();
  });
});
