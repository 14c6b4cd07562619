// The build script that makes one file of each page.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { serveScripted } from "./support/booth.js";
import { sharedBrowser, shows } from "./support/browser.js";
import { joinWith } from "./support/joiner.js";
import { source } from "./support/page-source.js";

test("what cannot be joined stops the build, with its place and its cause", () => {
  for (const [code, message] of [
    ['import { $ } from "./nowhere.js";', "cannot read static/live/nowhere.js"],
    ['import {\n  $,\n  nothing,\n} from "../shared/dom.js";', "static/shared/dom.js does not export `nothing`"],
    ['import { app } from "./main.js";', "static/live/main.js is imported in a circle"],
    ['import * as dom from "../shared/dom.js";', "write an import as"],
    ['import { $ as find } from "../shared/dom.js";', "write an import as"],
    ['import { html } from "lit";', "write an import as"],
    ['const later = import("./app.js");', "of `import()` and `import.meta`, only"],
    ["export default 1;", "start the line with `export function`"],
    ["export let count = 0;", "start the line with `export function`"],
    ["export const { a } = window;", "start the line with `export function`"],
    ['const tag = "</SCRIPT>";', "`</script` would be read as the page's own markup"],
  ]) {
    const names = (error) => error.message.includes(`static/live/main.js:2: ${message}`);
    assert.throws(() => joinWith({ "live/main.js": `// The first line.\n${code}\n` }), names, code);
  }
  assert.throws(() => joinWith({ "live.html": "<script src='live/main.js'></script>" }), /static\/live\.html:1: write <script/);
});

describe("another interface language", () => {
  const visit = sharedBrowser();

  test("is one new file, which the menus offer and a browser in that language gets", async (t) => {
    const pages = joinWith({
      "strings/eo.js": source("strings/en.js")
        .replace('"English"', '"Esperanto"')
        .replace('"Settings"', '"Agordoj"')
        .replace(/ {2}textSize: .*\n/, ""),
    });
    const { url } = await serveScripted(t);
    for (const [path, body] of [["/", pages.live], ["/listen", pages.listen]]) {
      const prepare = (page) => page.route(url + path, async (route) => route.fulfill({ response: await route.fetch(), body }));
      const page = await visit.address(t, url + path, { locale: "eo", prepare });
      await page.click("#open-settings");
      // What it has no words for is in English.
      await shows(page, "#settings", /^Agordoj.*Text size/s);
      assert.equal(await page.textContent("#settings option[value=eo][lang=eo]"), "Esperanto");
    }
  });
});
