// tsc cannot read HTML. This writes each page's scripts out for it, on the lines that they have in the page.
// common.js comes after the last of them.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { PAGES, ROOT, scriptsOf, source } from "../support/page-source.js";

mkdirSync(join(ROOT, "target/page"), { recursive: true });
for (const page of PAGES) {
  const [scripts, lines] = [scriptsOf(source(`${page}.html`)), []];
  for (const { code, line } of scripts) code.split("\n").forEach((text, at) => (lines[line - 1 + at] = text));
  if (scripts.some(({ name }) => name === "common")) lines.push(source("common.js"));
  writeFileSync(join(ROOT, `target/page/${page}.html.js`), lines.join("\n"));
}
