// The page's scripts, for whatever reads them outside a browser.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const PAGE = readFileSync(join(ROOT, "static/live.html"), "utf8");

export const scripts = [...PAGE.matchAll(/<script id="js-(\w+)"[^>]*>(.*?)<\/script>/gs)].map((match) => ({
  name: match[1],
  code: match[2],
  line: PAGE.slice(0, match.index).split("\n").length,
}));

/** Runs the scripts called `names`, and returns what they declare as `wanted`. */
export function load(names, wanted) {
  const code = scripts.filter(({ name }) => names.includes(name)).map(({ code }) => code);
  return runInThisContext(`(() => { ${code.join("")}; return { ${wanted} }; })()`);
}
