// A conversation: on the speaker's page, for a listener in each language, and in the history.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { text } from "node:stream/consumers";

import { scratch, serve } from "./support/booth.js";
import { checkAccess, clip, launch, open, sharedBrowser, shows, until, visit as visitIn } from "./support/browser.js";
import { StandIn, visitStandIn } from "./support/stand-in.js";

const ENGLISH = "The weather is fine, so we go to the library.";
const KNOWN = { 火车: ENGLISH, morning: "大家早上好。", railway: "今天我们谈铁路的历史。" };

/** Knows the sentences of the talk, each by one word. The last in the prompt is asked for, and the rest is context. */
async function translator(t) {
  const server = createServer(async (request, response) => {
    const asked = JSON.parse(await text(request)).messages.at(-1).content;
    const content = KNOWN[asked.match(new RegExp(Object.keys(KNOWN).join("|"), "g"))?.at(-1)];
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("a real talk in two languages reads as a conversation, and each listener gets all of it in theirs", async (t) => {
  const talk = join(scratch(), "talk.wav");
  execFileSync("ffmpeg", ["-v", "error", "-i", clip("zh"), "-i", clip("en"), "-filter_complex", "concat=n=2:v=0:a=1,adelay=1500,apad=pad_dur=200", talk]);
  const browser = await launch(talk);
  const engine = ["--engine", "cascade", "--recognizer", "whisper", "--translator", await translator(t), "--translator-model", "any"];
  const server = await serve(t, [...engine, "--no-voice", "--latency", "sentence", "--max-backlog-ms", "600000"]);
  const tab = await visitIn(t, browser, server, { settings: { voice: false } });
  const listeners = [await open(t, browser, `${server.url}/listen`), await open(t, browser, `${server.url}/listen`)];
  t.after(() => browser.close());
  await tab.until(({ state }) => state === "ready");
  await tab.page.click("#both-ways");
  await tab.start();
  await listeners[0].selectOption("#read-in", "zh");
  await listeners[1].selectOption("#read-in", "en");

  await shows(tab.page, '[data-turn="second"]', /railway.*铁路/s);
  await shows(tab.page, '[data-turn="first"]', /图书馆.*library/s);
  await shows(listeners[0], ".row", /^[^a-z]*图书馆[^a-z]*铁路[^a-z]*$/);
  await shows(listeners[1], ".row", /^[ -~]*library[ -~]*railway[ -~]*$/);
  await tab.stop();

  const history = listeners[0];
  await history.goto(`${server.url}/history#session=${(await tab.diag()).session}`);
  await shows(history, "#facts", /Chinese ⇄ English/);
  await shows(history, '[data-turn="second"]', /^[^图]*railway/s);
  await history.click("#export");
  await history.selectOption("[name=text]", { label: "All in Chinese" });
  const [download] = await Promise.all([history.waitForEvent("download"), history.click("#exporting .primary")]);
  assert.match(readFileSync(await download.path(), "utf8"), /^[^a-z]*图书馆[^a-z]*铁路[^a-z]*$/);
});

describe("both ways", () => {
  const visit = sharedBrowser();

  test("is one control, which says what it still needs, and sets the turns apart through a reload", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { status: { both_ways: true, translator: { directions: ["en-zh"], bytes: 1.6e9 } } });
    await tab.page.click("#both-ways");
    await shows(tab.page, "#engine-download", /into Chinese needs a translator/);
    await tab.start();
    assert.equal(server.requests.find(({ type }) => type === "start").direction, "zh+en");
    server.sentence("你好。", "Hello.");
    server.way = "en-zh";
    server.sentence("Thanks.", "谢谢。");
    await tab.until(({ rows }) => rows === 2);
    await checkAccess(tab.page);
    await tab.stop();
    await tab.page.reload();
    const [first, second] = await Promise.all(["first", "second"].map((turn) => tab.page.locator(`[data-turn="${turn}"]`).boundingBox()));
    assert(first.x + first.width < second.x);
  });

  test("is offered by the notice of another language, and an engine that cannot says which can", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    await tab.page.click("#both-ways");
    assert.match(await tab.raised("one_way_only"), /--engine cascade/);
    server.setStatus({ both_ways: true });
    server.send({ type: "notice", code: "wrong_language", message: "", heard: "en", chosen: "zh", better: "zh+en", active: true });
    await tab.page.getByRole("button", { name: "Interpret both ways" }).click();
    assert.equal((await tab.diag()).direction, "zh+en");
  });

  test("a listener hears only the language that they read, and an overlay can keep to one", async (t) => {
    const { url } = await serve(t, ["--engine-cmd", "cat", "--no-voice"]);
    const follow = async (path) => {
      const server = new StandIn();
      const page = await visit.address(t, url + path, { prepare: server.prepare });
      await until(() => server.requests.some(({ type }) => type === "ping"));
      server.send({ type: "started", session: "one", direction: "zh+en" });
      return [page, () => (server.sentence("你好。", "Hello.", 100_000), (server.way = "en-zh"), server.sentence("Thanks.", "谢谢。", 100_000))];
    };
    const [page, talk] = await follow("/listen");
    await page.selectOption("#read-in", "zh");
    await page.click("#voice");
    talk();
    await shows(page, ".playing", /^谢谢。$/);
    await checkAccess(page);

    const [overlay, again] = await follow("/overlay?text=en");
    again();
    await shows(overlay, "#overlay p", /^Hello\. Thanks\.$/);
  });
});
