// Runs the real server for one test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { ROOT } from "./page-source.js";

const PROGRAM = process.env.TEST_BOOTH ?? join(ROOT, "target/debug/booth");

/** A folder that goes when the test ends. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "booth-page-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The command line that runs one of this folder's scripts. */
export function command(script, ...args) {
  return [process.execPath, join(ROOT, "tests/browser/support", script), ...args].map((word) => JSON.stringify(word)).join(" ");
}

export async function serve(t, args, { port = 0, env = {} } = {}) {
  const data = mkdtempSync(join(tmpdir(), "booth-data-"));
  // An empty file, so that the developer's own settings play no part.
  writeFileSync(join(data, "config.toml"), "");
  const options = ["--port", String(port), "--data-dir", data, "--config", join(data, "config.toml"), ...args];
  const child = spawn(PROGRAM, ["serve", ...options], { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const exited = once(child, "exit");
  const kill = (signal = "SIGKILL") => (child.kill(signal), exited);
  t.after(() => kill().then(() => rmSync(data, { recursive: true, force: true, maxRetries: 5 })));

  for await (const line of createInterface(child.stdout)) {
    const [url, bound] = line.match(/http:\/\/127\.0\.0\.1:(\d+)/) ?? [];
    if (url) return { url, port: Number(bound), kill, signal: (name) => child.kill(name) };
  }
  await exited;
  throw new Error(`booth did not start: ${log}`);
}
