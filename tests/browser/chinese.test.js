// All that a reader of Chinese needs to put something right is in Chinese.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { NOTICES } from "../../static/live/notice-kinds.js";
import { causes } from "../../static/strings/zh.js";
import { serveScripted } from "./support/booth.js";
import { sharedBrowser, shows } from "./support/browser.js";
import { visitStandIn } from "./support/stand-in.js";

const ENGLISH = "these words are English";
const TEXTS = Object.fromEntries("program path model flag url variable device term translation first second".split(" ").map((name) => [name, "值"]));
const VALUES = { ...TEXTS, needed: 2e9, present: 1e9, language: "bo", line: 3 };

describe("in Chinese", () => {
  const visit = sharedBrowser();

  test("no notice and no cause falls back on the server's English", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { locale: "zh-CN" });
    const cases = [...Object.keys(NOTICES).map((code) => [code, "ended"]), ...Object.keys(causes).map((kind) => ["translator_down", kind])];
    for (const [code, kind] of cases) {
      server.send({ type: "notice", code, message: ENGLISH, cause: ENGLISH, why: { kind, ...VALUES }, better: "melo", sentences: 2, active: true });
      assert.doesNotMatch(await tab.raised(code), /English|undefined|[{}]/, `${code}, ${kind}`);
      server.send({ type: "notice", code, active: false });
      await tab.cleared(code);
    }
  });

  test("a translator's 401 gets the cure for a key, and the language heard is named and can be taken", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { locale: "zh-CN" });
    const why = { kind: "server_wants_key", url: "http://127.0.0.1:1", variable: "BOOTH_TRANSLATOR_KEY" };
    server.send({ type: "notice", code: "translator_down", message: ENGLISH, cause: ENGLISH, why, active: true });
    assert.match(await tab.raised("translator_down"), /密钥.*BOOTH_TRANSLATOR_KEY/s);

    server.send({ type: "notice", code: "wrong_language", message: "Use en-en.", heard: "en", chosen: "zh", better: "en-en", active: true });
    assert.match(await tab.raised("wrong_language"), /^[^a-z]*英[语文][^a-z]*$/);
    await tab.notice("wrong_language").getByRole("button").click();
    assert.equal((await tab.diag()).direction, "en-en");
  });

  test("every language that a browser does not know has a name", async (t) => {
    const [tab] = await visitStandIn(t, visit, { locale: "zh-CN", status: { directions: ["ba-en", "bo-en", "jw-en", "zh-en"] } });
    await shows(tab.page, "#source", /^[^a-z]*藏语[^a-z]*$/);
  });

  test("a glossary's fault and an engine's crash come from the real server", async (t) => {
    const server = await serveScripted(t);
    const tab = await visit(t, server, { locale: "zh-CN" });
    await tab.page.click("#open-glossary");
    await tab.page.fill("#terms", "港口,甲\n港口,乙");
    await shows(tab.page, "#verdict", /^[^a-z]*第 2 行[^a-z]*甲[^a-z]*乙[^a-z]*$/);
    await tab.page.keyboard.press("Escape");
    await tab.start();
    server.direct({ crash: "its own words" });
    await shows(tab.page, ".notice .detail", /its own words/);
    await shows(tab.page, ".notice .cause", /\p{Script=Han}/u);
  });
});
