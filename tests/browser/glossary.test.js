// The glossary's editor, and what the page says of the engine that was chosen.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { scratch, serveScripted } from "./support/booth.js";
import { sharedBrowser, until } from "./support/browser.js";
import { ROOT } from "./support/page-source.js";
import { visitStandIn } from "./support/stand-in.js";

const MARKUP = "<img src=x onerror=window.ran=1>";
const GOOD = `ledger\t账本\n${MARKUP}\t图`;

function says({ page }, pattern) {
  const verdict = () => page.textContent("#verdict");
  return until(async () => pattern.test(await verdict()), async () => `${pattern}\n${await verdict()}`);
}

describe("the glossary and the engine's choice", () => {
  const visit = sharedBrowser();

  /** Opens the editor on a real server. `starts` gathers each `start` that the page sends. */
  async function openEditor(t, options) {
    const [server, starts] = [await serveScripted(t, options), []];
    const note = ({ payload }) => typeof payload === "string" && JSON.parse(payload).type === "start" && starts.push(JSON.parse(payload));
    const tab = await visit(t, server, { prepare: (page) => page.on("websocket", (socket) => socket.on("framesent", note)) });
    await tab.page.press("#open-glossary", "Enter");
    return { tab, page: tab.page, server, starts };
  }

  test("a fault is shown as text with its line, nothing typed is lost, and the last good version starts the session", async (t) => {
    const { tab, page, starts } = await openEditor(t);
    await page.keyboard.insertText(GOOD);
    await says(tab, /^2 terms/);
    const bad = `${GOOD}\n${MARKUP}\t画`;
    await page.fill("#terms", bad);
    await says(tab, /Line 3.*<img src=x.*last good version holds: 2 terms/);
    await page.click("#go-to-line");
    assert.equal(await page.$eval("#terms", (area) => area.value.slice(area.selectionStart, area.selectionEnd)), `${MARKUP}\t画`);
    assert.deepEqual(await page.evaluate(() => [document.images.length, window.ran]), [0, undefined]);

    await page.reload();
    await says(tab, /Line 3.*2 terms/);
    assert.equal(await page.inputValue("#terms"), bad);
    await tab.start();
    assert.deepEqual(starts.map(({ glossary }) => glossary), [GOOD]);
  });

  test("the terms of --glossary are shown, and those that are typed add to them", async (t) => {
    const file = join(scratch(), "terms.csv");
    writeFileSync(file, "ledger,账本\n");
    const { tab, page, starts } = await openEditor(t, { args: ["--glossary", file] });
    await page.getByText("cannot use a glossary").waitFor();
    await tab.start();
    assert(!("glossary" in starts[0]));
    assert.match(await tab.raised("glossary_unused"), /cannot use the glossary/);
    await page.click("#open-glossary");
    await page.fill("#terms", "booth");
    await says(tab, /^1 term\./);
    await page.click("#file-terms summary");
    assert.equal(await page.innerText("#file-terms"), "1 from --glossary, which yours add to\nledger → 账本");
    await page.fill("#terms", "");
    await says(tab, /^$/);
    assert.equal(await tab.notice("glossary_unused").count(), 1, "the file's terms still hold");
  });

  test("no glossary keeps a session from starting: too large, remembered but refused, or refused while the engine loads", async (t) => {
    const { tab, page, server } = await openEditor(t, { script: { loading: true } });
    await page.evaluate((text) => (localStorage["booth.glossary.v1.typed"] = localStorage["booth.glossary.v1.accepted"] = text), "a,b\na,c");
    await page.reload();
    await page.click("#start");
    await tab.until(({ running }) => running);
    await page.click("#open-glossary");
    await page.fill("#terms", "a,b\nc,d\na,e");
    await says(tab, /Line 3/);
    await page.fill("#terms", "语".repeat(22_000));
    await says(tab, /64 kB/);
    server.direct({});
    assert.equal((await tab.until(({ rows }) => rows > 0)).glossaryTerms, 0);
  });

  test("a file loads as Excel saves it and can be undone, and one in another encoding changes nothing", async (t) => {
    const { tab, page } = await openEditor(t);
    const load = (buffer) => page.setInputFiles("#terms-file", { name: "terms.csv", mimeType: "text/csv", buffer });
    await page.fill("#terms", "typed");
    await load(Buffer.from("6c65646765722cd5cbb1be", "hex"));
    await says(tab, /Load the \.xlsx workbook itself/);
    for (const [encoding, rows, count] of [["utf16le", "a\t甲\r\nb\t乙\r\n", /^2 terms/], ["utf8", "a\t甲\r\nb\t乙\r\nc\t丙", /^3 terms/]]) {
      await load(Buffer.from(`\ufeff术语\t译文\r\n${rows}`, encoding));
      await says(tab, count);
      await page.click("#undo-load");
      await says(tab, /^1 term\./);
      assert.equal(await page.inputValue("#terms"), "typed");
    }
  });

  test("a workbook loads, and a file whose Chinese has become question marks says so", async (t) => {
    const { tab, page } = await openEditor(t);
    await page.setInputFiles("#terms-file", join(ROOT, "tests/data/terms.xlsx"));
    await says(tab, /^2 terms/);
    await page.setInputFiles("#terms-file", { name: "terms.csv", mimeType: "text/csv", buffer: Buffer.from("harbour,??\r\ntide,??\r\n") });
    await says(tab, /question marks.*workbook itself/);
    await page.click("#undo-load");
    assert.match(await page.inputValue("#terms"), /harbour.港口\ntide.潮汐/);
  });

  test("a second tab follows what is typed in the first", async (t) => {
    const { page, server } = await openEditor(t);
    const other = await page.context().newPage();
    await other.goto(server.url);
    await page.fill("#terms", GOOD);
    await says({ page: other }, /^2 terms/);
    assert.equal(await other.inputValue("#terms"), GOOD);
  });

  test("terms that the engine has no room for yet are sent again", async (t) => {
    const [tab, server] = await visitStandIn(t, visit);
    const asked = (times) => until(() => server.requests.filter(({ terms }) => terms === "booth").length === times);
    await tab.page.click("#open-glossary");
    await tab.page.fill("#terms", "booth");
    await asked(1);
    server.send({ type: "error", code: "too_many_changes", message: "Wait." });
    await says(tab, /Trying again/);
    await asked(2);
    server.send({ type: "glossary", terms: 1 });
    await says(tab, /^1 term\./);
  });

  test("the choice of engine is shown as text and reported, the terms are not, and the session follows the new offer", async (t) => {
    const permissions = ["microphone", "clipboard-read", "clipboard-write"];
    const [tab, server] = await visitStandIn(t, visit, { permissions, settings: { direction: "de-zh" } });
    const { page } = tab;
    await page.click("#open-glossary");
    await page.fill("#terms", "Confidential");
    await until(() => server.requests.some(({ terms }) => terms));
    server.send({ type: "glossary", terms: 1 });
    await tab.start();
    assert(await page.isHidden("#why-engine"));

    const choices = ["Using the cascade of xasr and hymt2", `Not ${MARKUP}, because it is not installed`];
    const reasons = [{ part: "xasr" }, { part: "hymt2" }, { part: MARKUP, cause: "it is not installed", why: { kind: "model_missing", model: "x" } }];
    server.setStatus({ engine: "cascade", glossary: true, choices, reasons, directions: ["zh-en", "de-zh"] });
    await until(() => server.requests.some(({ type, direction }) => type === "direction" && direction === "de-zh"));
    await page.getByRole("button", { name: "Why the cascade engine?" }).click();
    assert.deepEqual(await page.locator("#choices li").allInnerTexts(), ["In use: xasr + hymt2", `Not ${MARKUP}. It is not installed. “booth models fetch x” gets it.`]);
    assert.equal(await page.textContent("#glossary-unused"), "");
    await page.click("#copy-report");
    const report = await until(() => page.evaluate(() => navigator.clipboard.readText()));
    assert.deepEqual(JSON.parse(report).choices, choices);
    assert.doesNotMatch(report, /Confidential/);
  });

  test("the cascade's notices have Chinese words, and keep the cause where only the server knows it", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { locale: "zh-CN" });
    const detailed = ["engine_down", "no_rescoring", "translator_down", "untranslated"];
    for (const code of [...detailed, "glossary_unused", "no_partials", "no_translator"]) {
      server.send({ type: "notice", code, message: "The cause.", active: true });
      const words = await tab.raised(code);
      assert.match(words, /\p{Script=Han}/u, code);
      assert.equal(words.includes("The cause."), detailed.includes(code), code);
    }
  });
});
