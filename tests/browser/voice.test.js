// Playing the translation, and not hearing it again.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { ESPEAK, serveScripted } from "./support/booth.js";
import { sharedBrowser, until } from "./support/browser.js";
import { visitStandIn } from "./support/stand-in.js";

/** Longer than any test, so that what waits behind it stays waiting. */
const LONG_MS = 60_000;
/** The source has nothing in common with what the voice says, as when an engine that expects Chinese hears English. */
const TALK = { src: "谢谢观看。", tgt: " The quick brown fox jumps over the lazy dog by the river.", every: 4 };

const slots = (tab) => tab.withApp((app) => app.playback.queue.map(({ slot }) => slot && [slot.start, slot.end]));
const playing = (tab) => tab.page.locator(".row.playing .tgt").allTextContents();
const unspoken = (tab) => tab.page.locator(".row[data-note] .tgt").allTextContents();

async function assertBackToBack(tab) {
  const all = await slots(tab);
  all.slice(1).forEach(([start], at) => assert(Math.abs(start - all[at][1] - 0.015) < 1e-6, JSON.stringify(all)));
}

/** Puts the microphone in a room, where `window.loudspeaker.gain` is how much of the page's sound reaches it. */
function room(app) {
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wishes) => {
    const { context, monitor } = app.playback;
    const air = context.createMediaStreamDestination();
    window.sources = [await open(wishes), monitor.stream].map((stream) => context.createMediaStreamSource(stream));
    window.loudspeaker = new GainNode(context, { gain: 0 });
    window.sources[0].connect(new GainNode(context, { gain: 0.2 })).connect(air);
    window.sources[1]
      .connect(new BiquadFilterNode(context, { type: "highpass", frequency: 400 }))
      .connect(new DelayNode(context, { delayTime: 0.15 }))
      .connect(window.loudspeaker)
      .connect(air);
    return air.stream;
  };
}

describe("the voice", { concurrency: 2 }, () => {
  const visit = sharedBrowser();

  async function listening(t, options) {
    const [tab, server] = await visitStandIn(t, visit, options);
    await tab.start();
    return [tab, server];
  }

  test("headphones are left alone; a loudspeaker is noticed, and the loop broken", async (t) => {
    const server = await serveScripted(t, { script: TALK, voice: ESPEAK });
    const tab = await visit(t, server);
    await tab.withApp(room);
    await tab.start();
    await tab.until(({ playing }) => playing);
    const { tts, warn } = await tab.hears(9000);
    assert(tts && !warn.includes("feedback"));

    await tab.page.evaluate(() => (window.loudspeaker.gain.value = 0.5));
    assert.match(await tab.raised("feedback"), /its own voice.*headphones/s);
    const broken = await tab.diag();
    assert.deepEqual([broken.tts, broken.queued], [false, 0]);
    assert.equal((await tab.until(({ rows }) => rows > broken.rows)).scheduled, broken.scheduled);

    await tab.page.evaluate(() => (window.loudspeaker.gain.value = 0));
    await tab.notice("feedback").getByRole("button").click();
    await tab.until(({ scheduled, warn }) => scheduled > broken.scheduled && !warn.includes("feedback"));
  });

  test("phrases are 15 ms apart, and the row that is marked is the one being heard", async (t) => {
    const [tab, server] = await listening(t);
    await tab.withApp((app) => app.playback.context.suspend().then(() => (app.playback.context.resume = async () => {})));
    server.sentence("一。", "One.", 300);
    server.sentence("二。", "Two.", LONG_MS);
    server.sentence("三。", "Three.", 300);
    await tab.until(({ scheduled, withAudio }) => scheduled === 3 && withAudio === 3);
    await assertBackToBack(tab);
    assert.deepEqual(await playing(tab), []);
    await tab.withApp((app) => AudioContext.prototype.resume.call(app.playback.context));
    await until(async () => (await playing(tab)).join() === "Two.");
  });

  test("at 4 waiting and over 6 s behind it skips to the newest, and each skip is counted once", async (t) => {
    const [tab, server] = await listening(t);
    const heard = server.sentence("零。", "Zero.", LONG_MS);
    await tab.until(({ playing }) => playing);
    const waiting = ["One.", "Two.", "Three."].map((text) => server.sentence("句。", text, 500));
    assert.equal((await tab.until(({ scheduled }) => scheduled === 4)).skipped, 0);
    server.sentence("四。", "Four.", 500);
    await tab.raised("voice_behind");
    await tab.until(({ skipped, queued, scheduled }) => skipped === 3 && queued === 2 && scheduled === 2);
    await assertBackToBack(tab);

    // The server's own gate comes to the same phrases, and to one that has begun.
    for (const phrase of [heard, ...waiting]) server.skip(phrase, "behind");
    server.skip(server.sentence("五。", "Five.", 500), "behind");
    server.skip(server.sentence("六。", "Six."), "late");
    await until(async () => (await unspoken(tab)).includes("Six."));
    assert.deepEqual(await unspoken(tab), ["One.", "Two.", "Three.", "Five.", "Six."]);
    const { skipped, queued } = await tab.stop();
    assert.deepEqual([skipped, queued], [5, 2]);
    await tab.page.locator("#losses", { hasText: "5 not spoken" }).waitFor();
  });

  test("Interrupt silences the voice, and what was already on its way", async (t) => {
    const [tab, server] = await listening(t);
    server.sentence("一。", "One.", LONG_MS);
    await tab.until(({ playing }) => playing);
    await tab.page.click("#interrupt");
    await until(() => server.requests.some(({ type }) => type === "interrupt"));
    server.sentence("二。", "Two.", LONG_MS);
    server.send({ type: "interrupted" });
    server.sentence("三。", "Three.", LONG_MS);
    await until(async () => (await playing(tab)).join() === "Three.");

    await tab.page.click("#voice");
    await until(() => server.requests.some(({ type, on }) => type === "tts" && !on));
    await tab.until(({ queued, playing, echoCancellation }) => !queued && !playing && !echoCancellation);
  });

  test("a new sentence cuts in, for those who ask", async (t) => {
    const [tab, server] = await listening(t, { settings: { cutIn: true } });
    server.sentence("一。", "One.", LONG_MS);
    await tab.until(({ playing }) => playing);
    server.sentence("二。", "Two.", LONG_MS);
    await until(async () => (await playing(tab)).join() === "Two.");
  });

  test("Stop lets the last sentence arrive and be spoken", async (t) => {
    const tab = await visit(t, await serveScripted(t, { script: { ...TALK, every: 1000, stepMs: 500 }, voice: ESPEAK }));
    await tab.start();
    await tab.stop();
    await tab.reads("tgt", /quick brown fox/);
    await tab.until(({ scheduled, queued, playCtx }) => scheduled > 0 && queued === 0 && playCtx === "suspended");
    assert.equal((await tab.diag()).skipped, 0);
  });

  test("a tab whose timers and frames have stopped, as a hidden one's do, goes on capturing and speaking", async (t) => {
    const tab = await visit(t, await serveScripted(t, { voice: ESPEAK }));
    await tab.start();
    await tab.page.evaluate(() => {
      for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id);
      window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0;
    });
    const before = await tab.diag();
    await tab.until(({ scheduled, playing, ledger }) => scheduled > before.scheduled + 1 && playing && ledger?.sent_ms > before.sentMs + 2000);
  });
});
