// Runs the server's build script by itself, which takes a second where building booth takes far longer.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { scratch } from "./booth.js";
import { PAGES, ROOT, STATIC } from "./page-source.js";

let program, unchanged;

/** Joins a copy of static/ that has these files, by path, as well or instead. Returns each page, or throws. */
export function joinWith(files) {
  if (!program) {
    program = join(scratch(), "join");
    execFileSync("rustc", ["--edition", "2024", "-o", program, "crates/server/build.rs"], { cwd: ROOT });
  }
  const root = scratch();
  const crate = join(root, "crates/server");
  mkdirSync(crate, { recursive: true });
  cpSync(STATIC, join(root, "static"), { recursive: true });
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, "static", path), text);
  execFileSync(program, { env: { CARGO_MANIFEST_DIR: crate, OUT_DIR: root }, stdio: "pipe" });
  return Object.fromEntries(PAGES.map((page) => [page, readFileSync(join(root, `${page}.html`), "utf8")]));
}

/** As the server would give it, if it were built now. */
export const joined = (page) => (unchanged ??= joinWith({}))[page];
