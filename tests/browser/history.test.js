// The history's page, on sessions that the real server has recorded.

import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { scratch, serveScripted } from "./support/booth.js";
import { checkAccess, MARKUP, sharedBrowser, shows, until } from "./support/browser.js";
import { speaker } from "./support/speaker.js";

const WEATHER = [["今天天气很好。", "The weather is fine today."], ["我们去图书馆。", " We go to the library."]];
const BUDGET = [["预算已经通过。", "The budget has passed."], [`${MARKUP}。`, ` ${MARKUP} (a+b).`]];

describe("the history", () => {
  const visit = sharedBrowser();

  /** Records the talks, and opens the page on the last. */
  async function afterTalks(t, talks, options) {
    const server = await serveScripted(t);
    const talker = await speaker(t, visit, server);
    for (const talk of talks) {
      if (talk !== talks[0]) await talker.start();
      for (const sentence of talk) await talker.say(...sentence);
      await talker.stop();
    }
    const page = await visit.address(t, `${server.url}/history#session=${talker.session}`, options);
    const isWhole = async () => (await page.locator(".row").count()) === talks.at(-1).length && !(await page.locator(".badge").count());
    await until(isWhole, () => page.innerText("main"));
    return { server, page, dump: join(server.data, "dumps", `${talker.session}.wav`) };
  }

  test("lists sessions newest first, and finds sentences in Chinese and English, as text", async (t) => {
    const { page } = await afterTalks(t, [WEATHER, BUDGET]);
    assert.deepEqual(await page.locator("#list strong").allInnerTexts(), ["预算已经通过。", "今天天气很好。"]);
    await shows(page, "#facts", /Chinese → English · 2 sentences/);
    assert.equal(await page.locator(".row .src").last().innerText(), `${MARKUP}。`);

    for (const [query, marks] of [["天气", "天气"], ["(a+b)", "(a+b)"], ["LIBR we", "We,libr"]]) {
      await page.fill("#query", query);
      await until(async () => (await page.locator("mark").allInnerTexts()).join() === marks);
      assert.equal(await page.innerText("#found"), "1 sentence found.");
      assert.deepEqual(await page.evaluate(() => [document.images.length, window.ran]), [0, undefined]);
    }
    await page.click("#list a");
    await shows(page, ".sought", /图书馆/);
    await page.fill("#query", "天气 budget");
    await shows(page, "#found", /No sentence/);
    await page.goBack();
    await shows(page, "#list mark", /We libr/);
    await page.fill("#query", "");
    await shows(page, "#list [aria-current]", /预算/);
  });

  test("renames a session, exports it as chosen, and deletes it with its dump", async (t) => {
    const { page, dump } = await afterTalks(t, [WEATHER]);
    await page.click("#rename");
    await page.keyboard.type("周一 <b>talk</b>\n");
    await shows(page, "#title, #list strong", /^周一 <b>talk<\/b> 周一 <b>talk<\/b>$/);

    for (const [format, text, has, lacks] of [["vtt", "source", /^WEBVTT.*-->.*图书馆/s, /library/], ["txt", "translation", /library/, /图书馆|-->/]]) {
      await page.click("#export");
      await page.selectOption("[name=format]", format);
      await page.selectOption("[name=text]", text);
      const [download] = await Promise.all([page.waitForEvent("download"), page.click("#exporting .primary")]);
      assert.match(download.suggestedFilename(), new RegExp(`talk[^/]*\\.${format}$`));
      const file = readFileSync(await download.path(), "utf8");
      assert.match(file, has);
      assert.doesNotMatch(file, lacks);
    }

    // Enter alone must not delete.
    await page.click("#delete");
    await page.keyboard.press("Enter");
    await page.click("#delete");
    assert(existsSync(dump));
    await page.click("#deleting .primary");
    await shows(page, "#scene", /Nothing here yet/);
    assert(!existsSync(dump));
  });

  test("plays a sentence for as long as the dump is there", async (t) => {
    const spy = () => {
      const { play } = Audio.prototype;
      Audio.prototype.play = function () {
        this.addEventListener("ended", () => (window.played = [this.duration, document.querySelector(".playing")?.innerText]), { capture: true });
        return play.call(this);
      };
    };
    const { page, dump } = await afterTalks(t, [WEATHER], { prepare: (page) => page.addInitScript(spy) });
    await page.getByText("We go to the library.").click();
    const [seconds, marked] = await until(() => page.evaluate(() => window.played));
    assert(seconds > 0.5 && seconds < 2.4, `one sentence of the session's 2.4 s, not ${seconds}`);
    assert.match(marked, /图书馆/);
    await page.locator(".playing").waitFor({ state: "detached" });

    rmSync(dump);
    await shows(page, "#hint", /has expired/);
    await shows(page, "#list small", /Recording expired/);
    assert.equal(await page.locator(".row button").count(), 0);
  });

  test("finds a session by its title, and a search survives a reload, ignores accents and plays at one click", async (t) => {
    const { page } = await afterTalks(t, [[["去咖啡馆。", "To the café."]], WEATHER]);
    await page.click("#rename");
    await page.keyboard.type("Monday briefing\n");
    await shows(page, "#title", /Monday/);
    await page.fill("#query", "briefing");
    await shows(page, "#list mark", /^briefing$/);

    await page.fill("#query", "cafe");
    await shows(page, "#list mark", /^café$/);
    await page.reload();
    await shows(page, "#list mark", /^café$/);
    assert.equal(await page.inputValue("#query"), "cafe");
    await page.click("#list a");
    await shows(page, ".playing", /café/);
  });

  test("text that is deleted elsewhere leaves the screen", async (t) => {
    const { server, page } = await afterTalks(t, [BUDGET, WEATHER]);
    await page.fill("#query", "library");
    await shows(page, "#list mark", /library/);
    const id = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("session");
    assert((await fetch(`${server.url}/api/sessions/${id}`, { method: "DELETE" })).ok);
    await shows(page, "#no-session", /not in the history/);
    assert.doesNotMatch(await page.innerText("main"), /图书馆/);
  });

  test("lists a recording that has no text, and deletes it", async (t) => {
    const { server, page, dump } = await afterTalks(t, [WEATHER]);
    const stray = join(server.data, "dumps", "20200101T120000Z-0000abcd.wav");
    copyFileSync(dump, stray);
    await page.getByText("Recording only").click();
    await shows(page, "#hint", /no text/);
    assert.equal(await page.isVisible("#rename"), false);
    await page.click("#delete");
    await page.click("#deleting .primary");
    await shows(page, "#list strong", /^今天天气很好。$/);
    assert(!existsSync(stray));
  });

  test("says which part of a session a damaged file has lost", async (t) => {
    const { server, page } = await afterTalks(t, [WEATHER], { locale: "zh-CN" });
    const database = join(server.data, "history.sqlite");
    const bytes = readFileSync(database);
    const sentence = bytes.indexOf("图书馆。 We go");
    writeFileSync(database, bytes.fill(0, sentence, sentence + 40));
    await page.reload();
    await shows(page, "#damage", /已损坏.*缺失：0:0\d–0:0\d/);
    await shows(page, ".row .src", /^今天天气很好。$/);
  });

  test("keeps up with a running session, will not delete it, and has it after a kill", async (t) => {
    const server = await serveScripted(t);
    const page = await visit.address(t, `${server.url}/history`);
    await shows(page, "#scene", /Nothing here yet/);
    const talker = await speaker(t, visit, server);
    for (const sentence of WEATHER) await talker.say(...sentence);
    await page.click("#list a");
    await shows(page, "#facts", /Running/);
    await page.click("#delete");
    await page.click("#deleting .primary");
    await shows(page, "#deleting .notice", /still running/);
    await page.keyboard.press("Escape");
    for (const sentence of BUDGET) await talker.say(...sentence);
    await shows(page, ".row", /weather.*library.*budget/s);

    await server.kill();
    await shows(page, "#offline", /does not answer/);
    await shows(page, ".row", /budget/);
    await serveScripted(t, { port: server.port, data: server.data });
    await shows(page, "#facts", /Cut short/);
    assert.equal(await page.innerText("#offline"), "");
    await page.goto(`${server.url}/history#session=gone`);
    await shows(page, "#no-session", /not in the history/);
  });

  test("shows older sessions on request", async (t) => {
    const { page } = await afterTalks(t, [WEATHER, BUDGET]);
    // A page of one, which stands for fifty.
    await page.route(/\/api\/sessions\?/, async (route) => {
      const response = await route.fetch({ url: route.request().url().replace("limit=50", "limit=1") });
      const { sessions, more } = await response.json();
      const older = more ? Array.from({ length: 49 }, (_, at) => ({ ...sessions[0], id: `copy${at}` })) : [];
      await route.fulfill({ response, json: { sessions: [...older, ...sessions], more } });
    });
    await page.reload();
    await shows(page, "#list strong", /^(预算已经通过。 ?){50}$/);
    await page.click("#more");
    await shows(page, "#list strong", /预算.*天气/);
    await page.waitForResponse(/\/api\/sessions\?/);
    await page.click("#list li:last-child a");
    await shows(page, "#title", /天气/);
    assert.deepEqual([await page.locator("#list a").count(), await page.isVisible("#more")], [51, false]);
  });

  test("says when it is off, and when the database cannot be read", async (t) => {
    const off = await serveScripted(t, { args: ["--no-history"] });
    await shows(await visit.address(t, `${off.url}/history`, { locale: "zh-CN" }), "#scene", /已关闭.*--no-history/s);
    const data = scratch();
    writeFileSync(join(data, "history.sqlite"), "This is not a database. ".repeat(100));
    const broken = await serveScripted(t, { data });
    await shows(await visit.address(t, `${broken.url}/history`), "#scene", /cannot be read.*history\.sqlite/s);
  });

  for (const [colorScheme, locale, width] of [["light", "en", 1200], ["dark", "zh", 320]]) {
    test(`fits, and axe finds nothing: ${colorScheme}, ${locale}, ${width} px`, async (t) => {
      const { page } = await afterTalks(t, [BUDGET], { colorScheme, locale, viewport: { width, height: 800 } });
      await checkAccess(page);
      assert.deepEqual(await page.$$eval("html, #sentences", (all) => all.map((box) => box.scrollWidth - box.clientWidth)), [0, 0]);
      for (const button of ["#rename", "#export", "#delete"]) {
        await page.press(button, "Enter");
        await checkAccess(page);
        await page.keyboard.press("Escape");
      }
      if (await page.isVisible("#back")) await page.click("#back");
      await page.fill("#query", "预算");
      await page.locator("mark").waitFor();
      await checkAccess(page);
    });
  }
});
