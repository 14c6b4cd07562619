// The text, and the screen round it.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { serveScripted } from "./support/booth.js";
import { checkAccess, MARKUP, sharedBrowser, until } from "./support/browser.js";
import { visitStandIn } from "./support/stand-in.js";

const tails = (tab) => tab.page.locator(".row:last-child .tail").allTextContents();
const frames = (tab) => tab.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
const fromEnd = (tab) => tab.page.$eval("#reader", (reader) => reader.scrollHeight - reader.clientHeight - reader.scrollTop);

describe("reading", () => {
  const visit = sharedBrowser();

  test("markup in a turn is shown as text", async (t) => {
    const tab = await visit(t, await serveScripted(t, { script: { src: MARKUP, tgt: `${MARKUP}.` } }));
    await tab.start();
    await tab.until(({ rows }) => rows > 0);
    await tab.stop();
    assert((await tab.texts("src")).join("").includes(MARKUP) && (await tab.texts("tgt")).join("").includes(MARKUP));
    assert.deepEqual(await tab.page.evaluate(() => [document.images.length, window.ran]), [0, undefined]);
  });

  test("the tail looks different, and settles without moving or doubling a word", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    await tab.start();
    server.turn("早上", "Good");
    await tab.reads("tgt", /Good/);
    const place = () => tab.page.locator(".tgt span").first().evaluate((span) => span.getClientRects()[0].toJSON());
    const before = await place();

    server.send({ type: "partial", src: "好大家", tgt: ` morning, ${MARKUP} and a tail that runs on past the end of the line` });
    await until(async () => (await tails(tab))[0] === "好大家");
    assert.deepEqual(await place(), before);
    const looks = await tab.page.$$eval(".tgt span", (spans) => spans.map((span) => getComputedStyle(span).textDecorationStyle));
    assert.notEqual(looks[0], looks[1]);

    server.turn("好", " morning.");
    await tab.reads("tgt", /Good morning\./);
    assert.deepEqual(await tails(tab), ["大家", ""]);
    server.segment("早上好。", "Good morning.");
    await tab.until(({ rows }) => rows === 2);
    assert.deepEqual(await tab.texts("src"), ["早上好。", ""]);
    assert.equal(await tab.page.locator("#announcer").textContent(), "Good morning.");
    assert.equal((await tab.stop()).rows, 1);
  });

  test("three hours of text are all there, mostly not laid out, and followed unless the reader scrolls up", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    await tab.withApp((app) => {
      for (let i = 0; i < 3000; i++) app.transcript.endSentence({ direction: "zh-en", src: `第 ${i} 句。`, tgt: `Sentence ${i}.` });
    });
    server.sentence("新的。", "A new one.");
    await tab.until(({ rows }) => rows === 3001);
    await until(async () => (await fromEnd(tab)) < 2);
    const shown = () => tab.page.$$eval(".row", (rows) => rows.filter((row) => row.checkVisibility({ contentVisibilityAuto: true })).length);
    await until(async () => (await shown()) <= 150);

    await tab.page.locator("#reader").hover();
    await tab.page.mouse.wheel(0, -400);
    await tab.page.locator("#latest").waitFor();
    await until(async () => (await fromEnd(tab)) >= 399);
    const top = () => tab.page.getByText("第 2992 句").evaluate((text) => text.getBoundingClientRect().top);
    const before = await top();
    server.sentence("又一句。", "And another.");
    await tab.until(({ rows }) => rows === 3002);
    await frames(tab);
    assert.equal(await top(), before);

    await tab.page.click("#latest");
    server.sentence("最后。", "The last.");
    await tab.until(({ rows }) => rows === 3003);
    await until(async () => (await fromEnd(tab)) < 2);
  });

  test("the two texts sit side by side, and stack on a phone", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    server.sentence("早上好。", `Good morning. ${"long".repeat(40)}`);
    await tab.reads("tgt", /long/);
    const boxes = () => Promise.all([".src", ".tgt"].map((side) => tab.page.locator(side).boundingBox()));
    let [src, tgt] = await boxes();
    assert(src.y === tgt.y && src.x + src.width < tgt.x);
    await tab.page.setViewportSize({ width: 320, height: 640 });
    [src, tgt] = await boxes();
    assert(src.x === tgt.x && tgt.y + tgt.height <= src.y);
    assert.deepEqual(await tab.page.$$eval("html, #reader", (all) => all.map((box) => box.scrollWidth - box.clientWidth)), [0, 0]);
  });

  test("the first run shows the download, and what is still missing", async (t) => {
    const status = { state: "downloading", done: 250e6, total: 1000e6, models: { ready: false, missing: ["model.safetensors"] } };
    const [tab, server] = await visitStandIn(t, visit, { status });
    const card = tab.page.locator("#engine-download");
    assert.match(await card.innerText(), /250 of 1000 MB.*model\.safetensors/s);
    assert.equal(await card.getByRole("progressbar").evaluate((bar) => bar.position), 0.25);
    server.setStatus({ state: "ready", voice: { name: "piper", state: "downloading", done: 6e6, total: 60e6, missing: ["voice.onnx"] } });
    await card.waitFor({ state: "hidden" });
    assert.match(await tab.page.locator("#voice-download").innerText(), /6 of 60 MB.*voice\.onnx/s);
  });

  test("a Chinese browser gets notices in Chinese, with the server's words where they add something", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { locale: "zh-CN" });
    assert.equal(await tab.page.innerText("#start"), "开始");
    for (const code of ["dump_failed", "wrong_language", "from_a_later_release"]) {
      server.send({ type: "notice", code, message: MARKUP, active: true });
    }
    server.send({ type: "an_event_from_a_later_release" });
    assert.match(await tab.raised("dump_failed"), /^[^a-z]*booth[^a-z]*$/);
    assert.match(await tab.raised("wrong_language"), /^[^a-z]*另一种语言[^a-z]*$/);
    assert.equal(await tab.raised("from_a_later_release"), MARKUP);
  });

  for (const [colorScheme, locale, width] of [["light", "en", 1200], ["dark", "zh", 375]]) {
    test(`axe finds nothing in a screen reader's way: ${colorScheme}, ${locale}, ${width} px`, async (t) => {
      const [tab, server] = await visitStandIn(t, visit, { colorScheme, locale, viewport: { width, height: 900 }, reducedMotion: "reduce" });
      server.setStatus({ reasons: [{ part: "whisper-small" }] });
      await checkAccess(tab.page);
      await tab.start();
      server.sentence("早上好。", "Good morning.", 30_000);
      server.send({ type: "partial", src: "大家", tgt: "Everyone" });
      for (const code of ["input_silent", "wrong_language"]) server.send({ type: "notice", code, message: "Why.", active: true });
      await tab.raised("wrong_language");
      await checkAccess(tab.page);
      for (const panel of ["settings", "diagnostics", "glossary", "audience", "sources"]) {
        await tab.page.press(`#open-${panel}`, "Enter");
        await checkAccess(tab.page);
        await tab.page.keyboard.press("Escape");
        await tab.page.locator(`#${panel}`).waitFor({ state: "hidden" });
      }
    });
  }
});
