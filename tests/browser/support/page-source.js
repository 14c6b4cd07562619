// The pages' sources, for whatever reads them outside a browser.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const STATIC = join(ROOT, "static");
export const PAGES = ["live", "listen", "history"];

export const source = (file) => readFileSync(join(STATIC, file), "utf8");
