// The microphone, the computer's sound or a tab, and the captions that float over them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { ESPEAK, serveScripted } from "./support/booth.js";
import { clip, MARKUP, SHARED_TAB, sharedBrowser, shows, until } from "./support/browser.js";
import { cable } from "./support/cable.js";
import { visitStandIn } from "./support/stand-in.js";

const CAPTURE = ["--capture-cmd", `ffmpeg -v error -re -stream_loop -1 -i ${JSON.stringify(clip("zh"))} -f s16le -ar 16000 -ac 1 -`];

async function choose(tab, source) {
  await tab.page.click("#open-sources");
  await tab.page.click(`#sources [value=${source}]`);
}

/** Another tab, in which a recording goes round. */
async function openVideo(tab) {
  const video = await tab.page.context().newPage();
  await video.setContent(`<title>${SHARED_TAB}</title><audio loop src="data:audio/wav;base64,${readFileSync(clip("zh"), "base64")}"></audio>`);
  await tab.page.bringToFront();
  return { play: () => video.$eval("audio", (audio) => audio.play()), pause: () => video.$eval("audio", (audio) => audio.pause()), close: () => video.close() };
}

describe("the source", () => {
  const visit = sharedBrowser();

  test("changes from the microphone to the computer's sound and back, in one session that loses nothing", async (t) => {
    const server = await serveScripted(t, { args: [...CAPTURE, "--max-backlog-ms", "600000"] });
    const tab = await visit(t, server, { settings: { voice: false } });
    await tab.start();
    const { session } = await tab.until(({ rows }) => rows > 0);

    await choose(tab, "system");
    const { capturedMs, rows } = await tab.until(({ source, audioCtx }) => source === "system" && audioCtx === "closed");
    const during = await tab.until((now) => now.rows > rows + 2 && now.ledger.received_ms > capturedMs + 2000);
    assert.equal(during.capturedMs, capturedMs);

    const listener = await visit.address(t, `${server.url}/listen`);
    await listener.click("#voice");
    await shows(listener, "#notices", /Listen on another device/);
    await choose(tab, "mic");
    await tab.hears(2000);
    await until(async () => !/another device/.test(await listener.innerText("#notices")));

    const end = await tab.stop();
    assert.deepEqual([end.session, end.dropMs, end.ledger.rejected_ms, end.sentMs], [session, 0, 0, end.capturedMs]);
    assert.equal(end.ledger.pending_ms, 0);
    // The margin is for the header of the WAV.
    assert(Math.abs(readFileSync(join(server.data, "dumps", `${session}.wav`)).length / 32 - end.ledger.processed_ms) < 5);
  });

  test("the computer's sound goes on through a cut, and the page catches up", async (t) => {
    const wire = await cable(t, await serveScripted(t, { args: [...CAPTURE, "--max-backlog-ms", "600000"] }));
    const tab = await visit(t, wire, { settings: { source: "system", voice: false } });
    await tab.page.click("#start");
    const { session } = await tab.until(({ rows }) => rows > 0);
    wire.set("cut");
    const { rows } = await tab.until(({ warn, recvAge }) => warn.includes("link_lost") && recvAge > 2000);
    wire.set("whole");
    await tab.until((now) => now.rows > rows + 3);
    const end = await tab.stop();
    assert.deepEqual([end.session, end.capturedMs], [session, 0]);
    const texts = (await tab.texts("tgt")).map((text) => text.trim());
    assert.deepEqual(texts, texts.map((_, turn) => `t${turn}.`));
  });

  test("on the computer's sound, the page opens no microphone, plays nothing, and marks what the server plays", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { settings: { source: "system" }, permissions: [] });
    await tab.page.click("#start");
    await shows(tab.page, "#state", /Listening/);
    assert.equal(server.requests.find(({ type }) => type === "start").source, "system");
    const phrases = [server.sentence("一。", "One."), server.sentence("二。", "Two.")];
    server.speak(phrases[0], 500);
    for (const phrase of phrases) {
      server.send({ type: "playing", ...phrase, ms: 500 });
      await until(async () => (await tab.page.locator(".playing .tgt").allInnerTexts()).join() === phrase.text);
      server.send({ type: "played", turns: phrase.turns });
      await tab.until(({ playing }) => playing === 0);
    }
    const { audioCtx, scheduled, withAudio, warn } = await tab.diag();
    assert.deepEqual([audioCtx, scheduled, withAudio, warn], ["closed", 0, 2, ""]);
  });

  test("a tab is heard without the page's voice, may be paused, and ends the session when it closes", async (t) => {
    const server = await serveScripted(t, { voice: ESPEAK, args: ["--max-backlog-ms", "600000"] });
    const tab = await visit(t, server);
    const video = await openVideo(tab);
    await video.play();
    await tab.start();
    const { session } = await tab.diag();
    await choose(tab, "tab");
    await tab.until(({ source, level }) => source === "tab" && level > 0.01);
    await tab.hears(1500);

    await video.pause();
    await tab.until(({ level }) => level === 0);
    await tab.hears(500);
    await tab.withApp((app) => {
      const { capture } = app.input;
      const { onFrame } = capture;
      window.loudest = { heard: 0, played: 0 };
      capture.onFrame = (heard, played) => {
        window.loudest = { heard: Math.max(window.loudest.heard, ...heard), played: Math.max(window.loudest.played, ...played) };
        onFrame(heard, played);
      };
    });
    // Longer than a microphone may be silent. The scripted engine talks on, and so does the voice.
    const paused = await tab.hears(8000);
    const { heard, played } = await until(() => tab.page.evaluate(() => window.loudest.played > 0.05 && window.loudest));
    assert.equal(heard, 0, `the voice peaked at ${played}`);
    assert.doesNotMatch(paused.warn, /input_silent|engine_mute|feedback/);
    assert.deepEqual([paused.session, paused.counts.restarts], [session, 0]);

    await video.play();
    await tab.until(({ level }) => level > 0.01);
    await video.close();
    await tab.raised("tab_ended");
    await tab.until(({ running }) => !running);
  });

  test("a tab that is not shared leaves the session on its microphone", async (t) => {
    const refuse = () => (navigator.mediaDevices.getDisplayMedia = () => Promise.reject(new DOMException("no", "NotAllowedError")));
    const tab = await visit(t, await serveScripted(t), { prepare: (page) => page.addInitScript(refuse) });
    await tab.start();
    await choose(tab, "tab");
    assert.match(await tab.raised("tab_refused"), /No tab was shared/);
    assert.equal((await tab.hears(500)).source, "mic");
  });

  test("floating captions have the newest rows as text, and say why they have stopped", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    await tab.start();
    await tab.page.click("#float");
    const floats = (pattern) => until(async () => pattern.test(await tab.page.evaluate(() => window.documentPictureInPicture.window?.document.body.innerText)));
    await floats(/Listening/);
    server.sentence("早上好。", MARKUP);
    server.send({ type: "partial", src: "大家", tgt: "Everyone" });
    await floats(/<img src=x.*Everyone/s);
    server.send({ type: "notice", code: "falling_behind", message: "", active: true });
    await floats(/cannot keep up/);
    await tab.page.click("#float[aria-pressed=true]");
    await tab.page.locator("#float[aria-pressed=false]").waitFor();
  });
});
