// The pages' sources, for whatever reads them outside a browser.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const PAGES = ["live", "listen", "history"];

export const source = (file) => readFileSync(join(ROOT, "static", file), "utf8");

/** As the server gives it. */
export const composed = (page) => source(`${page}.html`).replace(/\/\* (common\.\w+) \*\//g, (_, file) => source(file));

export function scriptsOf(html) {
  return [...html.matchAll(/<script id="js-(\w+)"[^>]*>(.*?)<\/script>/gs)].map((match) => ({
    name: match[1],
    code: match[2],
    line: html.slice(0, match.index).split("\n").length,
  }));
}

/** Runs the scripts called `names`, and returns what they declare as `wanted`. */
export function load(names, wanted, page = "live") {
  const code = scriptsOf(composed(page)).filter(({ name }) => names.includes(name)).map(({ code }) => code);
  return runInThisContext(`(() => { ${code.join("")}; return { ${wanted} }; })()`);
}
