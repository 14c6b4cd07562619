// A private PulseAudio, for the browsers that have no fake sound devices. Its microphone runs at 48 kHz.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

const MODULES = [
  "module-native-protocol-unix",
  "module-null-sink sink_name=speakers norewinds=1",
  "module-null-sink sink_name=room rate=48000 norewinds=1",
  "module-remap-source source_name=microphone master=room.monitor",
];

/** Gives the environment of its clients. `microphone` is a WAV, which plays round and round. */
export async function startSoundServer(home, microphone) {
  const env = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home };
  const start = (program, ...args) => spawn(program, args, { env, stdio: "ignore" });
  const server = start("pulseaudio", "-n", "--exit-idle-time=-1", ...MODULES.flatMap((module) => ["-L", module]));
  while (spawnSync("pactl", ["set-default-source", "microphone"], { env }).status) {
    assert.equal(server.exitCode, null, "PulseAudio did not start");
    await sleep(50);
  }
  execFileSync("pactl", ["set-default-sink", "speakers"], { env });
  // It ends with the server.
  if (microphone) start("sh", "-c", 'while paplay --device=room "$0"; do :; done', microphone);
  return { env, stop: () => server.kill() };
}
