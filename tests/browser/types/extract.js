// tsc cannot read HTML. This writes the page's scripts out for it, each on the lines that it has in the page.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { ROOT, scripts } from "../support/page-source.js";

const lines = [];
for (const { code, line } of scripts) {
  code.split("\n").forEach((text, at) => (lines[line - 1 + at] = text));
}
mkdirSync(join(ROOT, "target/page"), { recursive: true });
writeFileSync(join(ROOT, "target/page/live.html.js"), lines.join("\n"));
