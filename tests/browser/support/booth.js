// Runs the real server for one test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { ROOT } from "./page-source.js";

const PROGRAM = process.env.TEST_BOOTH ?? join(ROOT, "target/debug/booth");

const folders = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A folder that goes when the tests end. */
export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), "booth-page-")));
  return folders.at(-1);
}

export const ESPEAK = ["--voice-cmd", "espeak-ng --stdout"];

/** Serves with support/engine.js. `direct` tells that engine how to behave from then on. */
export async function serveScripted(t, { script = {}, voice = ["--no-voice"], args = [], port, data } = {}) {
  const file = join(scratch(), "script.json");
  const direct = (script) => {
    writeFileSync(`${file}.new`, JSON.stringify(script));
    renameSync(`${file}.new`, file);
  };
  direct(script);
  const engine = [process.execPath, join(ROOT, "tests/browser/support/engine.js"), file].map((word) => JSON.stringify(word));
  return { ...(await serve(t, ["--engine-cmd", engine.join(" "), ...voice, ...args], { port, data })), direct };
}

export async function serve(t, args, { port = 0, data = scratch(), env } = {}) {
  // An empty file, so that the developer's own settings play no part.
  writeFileSync(join(data, "config.toml"), "");
  const options = ["--port", String(port), "--data-dir", data, "--config", join(data, "config.toml"), ...args];
  const child = spawn(PROGRAM, ["serve", ...options], { stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, ...env } });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const exited = once(child, "close");
  const kill = (signal = "SIGKILL") => (child.kill(signal), exited);
  t.after(() => kill());

  for await (const line of createInterface(child.stdout)) {
    const [url, bound] = line.match(/http:\/\/127\.0\.0\.1:(\d+)/) ?? [];
    if (url) return { url, port: Number(bound), data, kill };
  }
  await exited;
  throw new Error(`booth did not start: ${log}`);
}
