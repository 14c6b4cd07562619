// The listener's page, the overlay, and what the speaker's page says of them.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { ESPEAK, serveScripted } from "./support/booth.js";
import { checkAccess, LAN_HOST, MARKUP, sharedBrowser, shows, until } from "./support/browser.js";
import { cable } from "./support/cable.js";
import { speaker } from "./support/speaker.js";
import { StandIn } from "./support/stand-in.js";

const share = (port = 0) => ["--share", "--share-host", "127.0.0.1", "--share-port", String(port)];
const sharedLink = async (server) => (await (await fetch(`${server.url}/api/share`)).json()).url;
const lines = async (page, selector) => (await page.locator(selector).allTextContents()).map((line) => line.trim());

async function count(talker, from, to) {
  for (let n = from; n <= to; n++) await talker.say(`第${n}句。`, ` Number ${n}, said aloud.`);
}
const counted = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => `Number ${from + at}, said aloud.`);

describe("a listener", () => {
  const visit = sharedBrowser();

  test("follows the speaker's link over plain http, hears the voice, and is told when it ends", async (t) => {
    const server = await serveScripted(t, { script: { src: MARKUP, tgt: ` Hello ${MARKUP}.` }, voice: ESPEAK, args: share() });
    const tab = await visit(t, server, { settings: { voice: false } });
    await tab.page.click("#open-audience");
    const link = await until(() => tab.page.getAttribute("#share-address a", "href"));
    await until(() => tab.page.locator("#qr img").evaluate((image) => image.checkVisibility() && image.naturalWidth > 0));

    const page = await visit.address(t, link.replace("127.0.0.1", LAN_HOST), { viewport: { width: 360, height: 640 } });
    assert.equal(await page.evaluate(() => isSecureContext), false);
    await shows(page, "#welcome", /has not begun/);
    await shows(tab.page, "#listeners", /^1 listener/);
    await page.click("#voice");
    await tab.start();
    await shows(page, ".row.playing", /Hello <img/);
    assert.deepEqual(await page.evaluate(() => [document.images.length, window.ran]), [0, undefined]);
    await page.click("#voice");
    assert.equal(await page.locator(".playing").count(), 0);

    assert.equal((await tab.stop()).scheduled, 0);
    await shows(page, "#notices", /speaker has stopped/);
    assert.deepEqual(await lines(page, ".row .tgt"), await lines(tab.page, ".row .tgt"));
    await page.close();
    await tab.until(({ listeners }) => listeners === 0);
  });

  test("who joins late gets the recent lines, and after a cut each line once", async (t) => {
    const server = await serveScripted(t);
    const [talker, wire] = [await speaker(t, visit, server), await cable(t, server)];
    await count(talker, 1, 3);
    const page = await visit.address(t, `${wire.url}/listen`);
    await shows(page, ".row", /Number 3/);

    const cutDuring = async (from, to) => {
      wire.set("cut");
      await shows(page, "#notices", /connection is lost/);
      await count(talker, from, to);
      wire.set("whole");
      await shows(page, ".row", new RegExp(`Number ${to}`));
    };
    await cutDuring(4, 6);
    assert.deepEqual(await lines(page, ".row .tgt"), counted(1, 6));
    assert.doesNotMatch(await page.innerText("body"), /connection is lost|missed/);

    // More than a newcomer gets.
    await cutDuring(7, 32);
    assert.deepEqual(await lines(page, ".row .tgt"), counted(1, 32));
    await until(() => page.$eval("#reader", (box) => box.scrollTop > 0 && box.scrollHeight - box.clientHeight - box.scrollTop < 2));

    await talker.stop();
    await talker.start();
    await count(talker, 1, 1);
    await shows(page, "#rows", /Number 32, said aloud\.\s+A new talk\s+第1句/);
  });

  test("whose network is down when a talk ends gets the rest of it, and a mark for a talk that is gone", async (t) => {
    const server = await serveScripted(t);
    const [talker, wire] = [await speaker(t, visit, server), await cable(t, server)];
    const page = await visit.address(t, `${wire.url}/listen`);
    await count(talker, 1, 1);
    await shows(page, ".row", /Number 1/);
    const whileCut = async (act, wanted) => {
      wire.set("cut");
      await shows(page, "#notices", /connection is lost/);
      await act();
      wire.set("whole");
      await shows(page, ".row", wanted);
    };
    const next = async (n) => (await talker.stop(), await talker.start(), count(talker, n, n));

    await whileCut(async () => (await count(talker, 2, 2), next(3)), /Number 3/);
    await whileCut(async () => (await count(talker, 4, 4), talker.stop()), /Number 4/);
    assert.deepEqual(await lines(page, ".row .tgt"), counted(1, 4));
    assert.doesNotMatch(await page.innerText("#rows"), /miss/);

    await page.reload();
    await shows(page, "#notices", /speaker has stopped/);
    assert.deepEqual(await lines(page, ".row .tgt"), counted(1, 4));

    await whileCut(async () => (await talker.start(), await count(talker, 5, 5), await next(6), talker.stop()), /Number 6/);
    assert.match(await page.innerText("#rows"), /Number 4.*may be missing here.*Number 6/s);
  });

  test("hears on when the speaker interrupts their own voice", async (t) => {
    const server = await serveScripted(t, { script: { tgt: " One sentence after another goes by." }, voice: ESPEAK });
    const [tab, events] = [await visit(t, server), []];
    const note = ({ payload }) => typeof payload === "string" && events.push(JSON.parse(payload).type);
    const page = await visit.address(t, `${server.url}/listen`, { prepare: (page) => page.on("websocket", (socket) => socket.on("framereceived", note)) });
    await page.click("#voice");
    await tab.start();
    await shows(page, ".row.playing", /One sentence/);
    await tab.page.click("#interrupt");
    await tab.hears(300);
    await shows(page, ".row.playing", /One sentence/);
    assert(!events.includes("interrupted"));
  });

  test("notices a connection that has died without closing", async (t) => {
    const server = await serveScripted(t);
    const wire = await cable(t, server);
    const page = await visit.address(t, `${wire.url}/listen`, { prepare: (page) => page.clock.install() });
    await shows(page, "#state", /Waiting/);
    wire.set("deaf");
    await page.clock.runFor(12_000);
    await shows(page, "#state", /Not connected/);
    wire.set("whole");
    await page.clock.runFor(12_000);
    await shows(page, "#state", /Waiting/);
  });

  test("is told why it is quiet, in their language, and that a link is out of date", async (t) => {
    const server = await serveScripted(t, { args: share() });
    const link = await sharedLink(server);
    const page = await visit.address(t, link, { locale: "zh-CN" });
    await speaker(t, visit, server);
    await shows(page, "#notices", /^没有收到发言人的声音。$/);
    await server.kill();
    await shows(page, "#notices", /^连接已断开/);
    await serveScripted(t, { args: share(new URL(link).port) });
    await shows(page, "#welcome", /链接已失效/);
    await page.reload();
    await shows(page, "#welcome", /链接已失效.*二维码/s);
  });

  async function onStandIn(t, path, options) {
    const server = new StandIn();
    const page = await visit.address(t, (await serveScripted(t)).url + path, { prepare: server.prepare, ...options });
    await until(() => server.isConnected);
    server.send({ type: "started", session: "one", direction: "zh-en" });
    return [page, server];
  }

  test("whose voice falls behind skips ahead, and sees what was left out", async (t) => {
    const [page, server] = await onStandIn(t, "/listen");
    await page.click("#voice");
    for (let n = 1; n <= 5; n++) server.sentence(`第${n}句。`, `Number ${n}.`, 100_000);
    await shows(page, "#voice-note", /^3 not spoken$/);
    assert.deepEqual(await lines(page, "[data-note] .tgt"), ["Number 2.", "Number 3.", "Number 4."]);
    await shows(page, ".playing .tgt", /^Number 1\.$/);
  });

  for (const [colorScheme, locale, width] of [["light", "en", 1200], ["dark", "zh", 320]]) {
    test(`keeps their settings, on a page that fits and that axe passes: ${colorScheme}, ${locale}, ${width} px`, async (t) => {
      const [page, server] = await onStandIn(t, "/listen", { colorScheme, locale, viewport: { width, height: 700 } });
      await checkAccess(page);
      server.sentence("早上好。", `Good morning. ${"long".repeat(40)}`);
      server.send({ type: "partial", src: "大家", tgt: "Everyone" });
      server.send({ type: "notice", code: "from_a_later_release", message: MARKUP, active: true });
      await shows(page, "#notices", /^<img/);
      await checkAccess(page);
      assert.deepEqual(await page.$$eval("html, #reader", (all) => all.map((box) => box.scrollWidth - box.clientWidth)), [0, 0]);
      await page.click("#open-settings");
      await checkAccess(page);
      await page.selectOption("[name=show]", "source");
      await page.fill("[name=textSize]", "40");

      await page.reload();
      await shows(page, "#state", /Stopped|已停止/);
      server.send({ type: "started", session: "two", direction: "zh-en" });
      server.sentence("再见。", "Goodbye.");
      await shows(page, ".row", /早上好。.*再见。$/s);
      assert.doesNotMatch(await page.innerText("#rows"), /Goodbye/);
      assert.equal(await page.$eval(".row .src", (text) => getComputedStyle(text).fontSize), "40px");
    });
  }
});

describe("the overlay", () => {
  const visit = sharedBrowser();

  /** The paragraphs that can be seen whole. */
  const inSight = (page) =>
    page.evaluate(() =>
      [...document.querySelectorAll("#overlay p")]
        .filter((line) => line.getBoundingClientRect().top > line.parentElement.getBoundingClientRect().top - 1)
        .map((line) => line.innerText),
    );

  /** Runs in the page. */
  function wordsInSight(box) {
    const { top, bottom } = box.getBoundingClientRect();
    const text = box.lastElementChild.firstElementChild.firstChild;
    return [...text.data.matchAll(/word\d+/g)].flatMap(({ 0: word, index }) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const { y, height } = range.getBoundingClientRect();
      return y + height / 2 > top && y + height / 2 < bottom ? word : [];
    });
  }

  test("is transparent, and has the size, lines and languages of its query", async (t) => {
    const server = await serveScripted(t, { args: share() });
    const overlay = (await sharedLink(server)).replace(/listen$/, "overlay");
    const talker = await speaker(t, visit, server);
    await count(talker, 1, 4);
    for (const [query, size, wanted] of [
      ["", "40px", counted(3, 4)],
      ["size=24&lines=3&text=source", "24px", ["第2句。", "第3句。", "第4句。"]],
      ["lines=1&text=both", "40px", [...counted(4, 4), "第4句。"]],
    ]) {
      const page = await visit.address(t, `${overlay}?hold=0&${query}`, { colorScheme: "dark" });
      await shows(page, "#overlay", /4/);
      await until(async () => (await inSight(page)).join() === wanted.join(), async () => inSight(page));
      // In one step, as the lines are made anew with each word.
      assert.equal(await page.evaluate(() => getComputedStyle(document.querySelector("#overlay p")).fontSize), size);
      const corner = (await page.screenshot({ omitBackground: true, clip: { x: 0, y: 0, width: 1, height: 1 } })).toString("base64");
      const alpha = await page.evaluate(async (png) => {
        const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
        await image.decode();
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        canvas.drawImage(image, 0, 0);
        return canvas.getImageData(0, 0, 1, 1).data[3];
      }, corner);
      assert.equal(alpha, 0);
    }
  });

  test("shows captions that have no translation, and clears after a pause", async (t) => {
    const server = await serveScripted(t);
    const page = await visit.address(t, `${server.url}/overlay?hold=600`, { prepare: (page) => page.clock.install() });
    const talker = await speaker(t, visit, server, { direction: "en-en" });
    await talker.say(`${MARKUP}.`, "");
    await talker.stop();
    await shows(page, "body", /^<img src=x/);
    await until(async () => (await page.clock.fastForward(601_000), (await page.innerText("body")) === ""));
  });

  test("moves up a line at a time, each when it has been read, and catches up", async (t) => {
    const server = await serveScripted(t);
    const page = await visit.address(t, `${server.url}/overlay?lines=1&hold=0`, { viewport: { width: 640, height: 360 }, prepare: (page) => page.clock.install() });
    const talker = await speaker(t, visit, server);
    await talker.say("一。", "First.");
    await shows(page, "#overlay", /First/);
    await page.clock.pauseAt(Date.now() + 60_000);
    const words = Array.from({ length: 30 }, (_, at) => `word${at}`);
    await talker.say("长句。", ` ${words.join(" ")}.`);
    await shows(page, "#overlay", /word29/);

    const seenMs = Object.fromEntries(words.map((word) => [word, 0]));
    let ms = 0;
    for (; !seenMs.word29; ms += 100) {
      assert(ms < 12_000, "speech of this length takes 12 s");
      await page.clock.runFor(100);
      for (const word of await page.$eval("#overlay .tgt", wordsInSight)) seenMs[word] += 100;
    }
    const briefest = Math.min(...words.slice(0, 24).map((word) => seenMs[word]));
    assert(briefest >= 500, JSON.stringify(seenMs));
  });

  test("does not bring back at a reload what had cleared", async (t) => {
    const server = await serveScripted(t);
    const page = await visit.address(t, `${server.url}/overlay?hold=1`);
    const talker = await speaker(t, visit, server);
    await count(talker, 1, 1);
    await shows(page, "body", /Number 1/);
    await shows(page, "body", /^$/);
    const caughtUp = page.waitForEvent("websocket").then((socket) => socket.waitForEvent("framereceived", ({ payload }) => payload.includes('"pong"')));
    await Promise.all([caughtUp, page.reload()]);
    assert.equal(await page.innerText("body"), "");
    await count(talker, 2, 2);
    await shows(page, "body", /^\s*Number 2, said aloud\.\s*$/);
  });

  test("on a dead link shows nothing, and the speaker is told and gets the new address", async (t) => {
    const first = await serveScripted(t, { args: share() });
    const [tab, link] = [await visit(t, first), await sharedLink(first)];
    const page = await visit.address(t, link.replace(/listen$/, "overlay"));
    await tab.page.click("#open-audience");
    await shows(tab.page, "#shared-overlay a", new RegExp(`^${page.url()}$`));
    await first.kill();
    await tab.page.locator("#qr").waitFor({ state: "hidden" });

    const second = await serveScripted(t, { port: first.port, args: share(new URL(link).port) });
    await shows(tab.page, "#share-address a", new RegExp(`^${await sharedLink(second)}$`));
    assert.match(await tab.raised("stale_overlay"), /Give OBS the new address/);
    await page.reload();
    assert.equal(await page.innerText("body"), "");
  });

  test("names a fault in its query", async (t) => {
    const { url } = await serveScripted(t);
    await shows(await visit.address(t, `${url}/overlay?lines=many`), "body", /^In this address, lines must be a whole number from 1 to 10/);
    await shows(await visit.address(t, `${url}/overlay?text=french`), "body", /translation, source or both/);
    await shows(await visit.address(t, `${url}/overlay?line=1`), "body", /no option “line”.*lines/);
  });
});
