import { execFileSync } from "node:child_process";

/** A clip as 16 kHz samples, through one of ffmpeg's filter chains. */
export function samples(file, filters = "anull") {
  const bytes = execFileSync("ffmpeg", ["-v", "error", "-i", file, "-af", filters, "-ar", "16000", "-f", "f32le", "-"], { maxBuffer: 1e8 });
  return new Float32Array(new Uint8Array(bytes).buffer);
}

export const peak = (samples) => samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);

/** Writes `file` again with its peak at `dbfs`, and a pause after it. */
export function writeAtLevel(file, dbfs, output) {
  const filters = `volume=${10 ** (dbfs / 20) / peak(samples(file))},apad=pad_dur=1.5`;
  execFileSync("ffmpeg", ["-v", "error", "-i", file, "-af", filters, output]);
  return output;
}
