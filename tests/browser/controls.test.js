// What the user can choose, and what the page tells of itself.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import { serveScripted } from "./support/booth.js";
import { sharedBrowser, shows, until } from "./support/browser.js";
import { STATIC } from "./support/page-source.js";
import { visitStandIn } from "./support/stand-in.js";

const options = (tab, select) => tab.page.locator(`${select} option`).allTextContents();

describe("the controls", () => {
  const visit = sharedBrowser();

  test("a first visit has the voice on and the server's direction, and starts by keyboard", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { status: { direction: "de-en", latency: "low" } });
    await tab.page.press("#start", "Enter");
    await tab.until(({ sentMs }) => sentMs > 0);
    assert.deepEqual(server.requests.find(({ type }) => type === "start"), { type: "start", direction: "de-en", latency: "low", tts: true, source: "mic" });
    await until(() => server.requests.some(({ type, rms }) => type === "level" && rms > 0));
    assert(server.requests.some(({ type, label }) => type === "device" && label));
    await until(async () => (await tab.page.getAttribute("#meter", "aria-valuenow")) > 0);
    assert.match(await tab.page.innerText("#delay"), /Delay \d+\.\d s/);
  });

  test("only directions on offer can be chosen, by name, with Chinese and English first", async (t) => {
    const [tab] = await visitStandIn(t, visit);
    assert.deepEqual(await options(tab, "#source"), ["Chinese", "Chinese (Traditional)", "English", "Detect language", "Arabic", "German", "Javanese"]);
    assert.deepEqual(await options(tab, "#target"), ["Captions only", "English"]);
    for (const [select, value, direction] of [["#source", "zh-TW", "zh-TW-en"], ["#target", "zh-TW", "zh-TW-zh-TW"], ["#source", "de", "de-en"]]) {
      await tab.page.selectOption(select, value);
      assert.equal((await tab.diag()).direction, direction);
    }
    assert(await tab.page.isDisabled("#swap"));
  });

  test("every setting is remembered", async (t) => {
    const [tab] = await visitStandIn(t, visit);
    const { page } = tab;
    await page.selectOption("#source", "de");
    await page.click("#voice");
    await page.click("#open-settings");
    for (const select of ["#microphone", "#output", "#latency", "#theme"]) await page.selectOption(select, { index: 2 });
    await page.selectOption("#language", "zh");
    await page.check("#cut-in");
    await page.fill("#text-size", "40");
    const read = () => page.$$eval("select, input", (all) => all.map((input) => input.selectedIndex ?? [input.value, input.checked]));
    const before = await read();

    await page.reload();
    await tab.start();
    assert.deepEqual(await read(), before);
    const { direction, latency, tts, microphone, echoCancellation, warn } = await tab.diag();
    assert.deepEqual([direction, latency, tts, echoCancellation, warn], ["de-en", "sentence", false, false, ""]);
    assert.equal(microphone, await page.locator("#microphone option:checked").textContent());
    await until(async () => (await tab.withApp((app) => app.playback.context.sinkId)) === (await page.inputValue("#output")));
    assert.equal(await page.$eval("#rows", (rows) => getComputedStyle(rows).fontSize), "40px");
    assert.deepEqual(await page.$eval("html", (root) => [root.lang, getComputedStyle(root).colorScheme]), ["zh", "dark"]);
  });

  test("remembered settings that are no longer possible give way to the defaults", async (t) => {
    const settings = { direction: "en-fr", latency: "instant", microphone: "gone", output: "gone", voice: "yes", textSize: null };
    const [tab] = await visitStandIn(t, visit, { settings });
    await tab.start();
    const { direction, latency, tts } = await tab.diag();
    assert.deepEqual([direction, latency, tts], ["zh-en", "balanced", true]);
    assert.equal(await tab.page.inputValue("#source"), "zh");
  });

  test("the direction changes in the middle of a session", async (t) => {
    const tab = await visit(t, await serveScripted(t, { script: { src: "DIRECTION" } }));
    await tab.start();
    const { session } = await tab.until(({ rows }) => rows > 0);
    await tab.page.click("#swap");
    await tab.reads("src", /zh-en.*en-zh/);
    assert.equal((await tab.diag()).session, session);
    const languages = await tab.page.$$eval(".row .tgt", (texts) => texts.map((text) => text.lang));
    assert.deepEqual([languages[0], languages.at(-1)], ["en", "zh"]);
    const names = await tab.page.$$eval(".row", (rows) => rows.map((row) => [...row.children].map(({ dataset }) => dataset.name ?? "").join()));
    assert.deepEqual([names[0], names.at(-1)], ["Chinese,English", ","], "a row under other headings names its languages");
  });

  test("a direction that is given to the server wins over the remembered one, until another is chosen", async (t) => {
    const first = await serveScripted(t);
    const tab = await visit(t, first);
    await tab.page.click("#swap");
    const restart = async (server, args) => {
      await server.kill();
      await tab.until(({ state }) => state === "offline");
      const next = await serveScripted(t, { port: first.port, args });
      await tab.until(({ state }) => state === "ready");
      return next;
    };
    const second = await restart(first, []);
    assert.equal((await tab.diag()).direction, "en-zh");
    await restart(second, ["--direction", "zh-en"]);
    assert.equal((await tab.diag()).direction, "zh-en");
    await tab.page.click("#swap");
    await tab.page.reload();
    assert.equal((await tab.until(({ state }) => state === "ready")).direction, "en-zh");
  });

  test("settings that are changed in two tabs both hold", async (t) => {
    const server = await serveScripted(t);
    const tab = await visit(t, server);
    const other = await tab.page.context().newPage();
    await other.goto(server.url);
    await other.click("#voice");
    await tab.page.click("#swap");
    await tab.page.reload();
    const { direction, tts } = await tab.until(({ state }) => state === "ready");
    assert.deepEqual([direction, tts], ["en-zh", false]);
  });

  test("opened from the disk, the page says which address to open", async (t) => {
    const page = await visit.address(t, pathToFileURL(join(STATIC, "live.html")).href);
    await shows(page, "body", /^This page works only when booth serves it.*本页.*http:\/\/127\.0\.0\.1:8765\/$/s);
  });

  test("diagnostics show the ledger and the dump, restart the engine, and copy a report with no speech in it", async (t) => {
    const server = await serveScripted(t, { script: { tgt: " Confidential." } });
    const tab = await visit(t, server, { permissions: ["microphone", "clipboard-read", "clipboard-write"] });
    const kinds = Object.fromEntries(Object.entries(await tab.diag()).map(([key, value]) => [key, typeof value]));
    for (const key of "rows withAudio scheduled playing sampleRate micRate genMs sentMs dropMs sendFail recvAge".split(" ")) {
      assert.equal(kinds[key], "number", key);
    }
    assert.deepEqual([kinds.running, kinds.ws, kinds.audioCtx, kinds.warn], ["boolean", "string", "string", "string"]);

    await tab.start();
    await tab.reads("tgt", /Confidential/);
    await tab.page.click("#open-diagnostics");
    await tab.page.click("#rebuild");
    await tab.until(({ counts }) => counts?.restarts === 1);
    const { capturedMs, ledger } = await tab.stop();
    await tab.page.click("#open-diagnostics");
    const time = `${(capturedMs / 1000).toFixed(1)} s`;
    assert.match(await tab.page.innerText("#figures"), new RegExp(`Captured\\s${time}.*Interpreted\\s${time}.*Restarts\\s1`, "s"));
    assert(existsSync(await tab.page.innerText("#dump")));

    await tab.page.click("#copy-report");
    const report = await until(() => tab.page.evaluate(() => navigator.clipboard.readText()));
    assert.deepEqual(JSON.parse(report).ledger, ledger);
    assert.doesNotMatch(report, /Confidential|dumps/);
    assert.equal(typeof JSON.parse(report).microphone, "boolean");
  });
});
