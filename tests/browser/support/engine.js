// A raw engine that does as a JSON file says, and reads that file again for each block.
//
//   loading   it is not ready yet           mute      it answers with no text
//   crash     it exits with this message    stepMs    each answer takes this long
//   src, tgt  what it says; by default turn 7 is " s7" and " t7."
//   every     it speaks only at each nth turn

import { readFileSync, readSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const BLOCK_BYTES = 25_600;

const say = (line) => writeSync(1, `${JSON.stringify(line)}\n`);

function script() {
  const script = JSON.parse(readFileSync(process.argv[2], "utf8"));
  if (script.crash) {
    writeSync(2, `${script.crash}\n`);
    process.exit(1);
  }
  return script;
}

/** How many of `bytes` came before the end of the input. */
function read(bytes) {
  const buffer = Buffer.alloc(bytes);
  let filled = 0;
  for (let got = -1; got && filled < bytes; filled += got) got = readSync(0, buffer, filled, bytes - filled);
  return filled;
}

while (script().loading) await sleep(50);
say({ type: "ready" });
let i = 0;
for (let bytes = read(2 * BLOCK_BYTES); bytes; bytes = read(BLOCK_BYTES), i++) {
  const { mute, every = 1, stepMs = 0, src = ` s${i}`, tgt = ` t${i}.` } = script();
  await sleep(stepMs);
  const texts = mute || i % every ? { src: "", tgt: "" } : { src: src.replace("DIRECTION", process.env.BOOTH_DIRECTION), tgt };
  say({ type: "turn", i, ms: bytes / 32, ...texts, n_gen: 1, gen_ms: 12, pos: i });
}
say({ type: "done", turns: i });
