import { meanSquare, RATE } from "./signal.js";

/** Describes sound by how the shape of its spectrum changes, which a loudspeaker and a room leave much as it was. */
class Fingerprint {
  static BANDS = 24;
  static LOWEST_HZ = 250;
  static HIGHEST_HZ = 4000;
  static Q = 12;
  /** 16 ms. */
  static HOP = 256;
  /** Change is measured across this many hops. */
  static SPAN = 3;
  /** A band's power under this counts as none. It is some 25 dB under speech at the level that the gain aims for. */
  static FLOOR = 1e-6;
  /** A quieter hop has no print. Headphones leak, and in a pause that is all there is, but it stays under this. */
  static LEAST_RMS = 0.01;

  /** @type {number[][]} */
  #levels = [];
  #filters = Array.from({ length: Fingerprint.BANDS }, (_, band) => {
    const hz = Fingerprint.LOWEST_HZ * (Fingerprint.HIGHEST_HZ / Fingerprint.LOWEST_HZ) ** (band / (Fingerprint.BANDS - 1));
    const angle = (2 * Math.PI * hz) / RATE;
    const alpha = Math.sin(angle) / (2 * Fingerprint.Q);
    return { b: alpha / (1 + alpha), a1: (-2 * Math.cos(angle)) / (1 + alpha), a2: (1 - alpha) / (1 + alpha), z1: 0, z2: 0 };
  });

  /** The print of the next hop. @param {Float32Array} hop */
  take(hop) {
    const levels = this.#bandLevels(hop);
    this.#levels = [...this.#levels.slice(-Fingerprint.SPAN), levels];
    if (Math.sqrt(meanSquare(hop)) < Fingerprint.LEAST_RMS) return null;
    const changes = levels.map((level, band) => level - this.#levels[0][band]);
    // Any two voices get louder and softer together by chance. Only what differs between bands tells them apart.
    return changes.slice(1).map((change, band) => Math.tanh(change - changes[band]));
  }

  /** @param {Float32Array} hop */
  #bandLevels(hop) {
    return this.#filters.map((filter) => {
      let power = 0;
      for (const sample of hop) {
        const out = filter.b * sample + filter.z1;
        filter.z1 = filter.z2 - filter.a1 * out;
        filter.z2 = -filter.b * sample - filter.a2 * out;
        power += out * out;
      }
      return Math.log(power / hop.length + Fingerprint.FLOOR);
    });
  }
}

/**
 * Notices the voice in the microphone. It goes by the sound, for the text proves nothing: an engine that expects
 * another language writes the voice down as anything, and a listener in headphones may well repeat what they hear.
 */
export class EchoWatch {
  /** The delays to try, in hops: from -0.2 s (the monitor has a delay of its own) to 0.8 s (Bluetooth). */
  static EARLIEST = -12;
  static LATEST = 50;
  /** Evidence fades over this many hops of the voice, about 2 s. Pauses do not count, so short phrases add up. */
  static MEMORY = 128;
  /** Unrelated speech scores up to 0.1, and a loudspeaker across a live room about 0.3. */
  static LIKENESS = 0.2;
  /** Added to each side's energy, so that a scrap of sound cannot score highly. */
  static LEAST_ENERGY = 200;
  /** A true echo keeps its likeness, at one delay, for this many hops of the voice. */
  static PROOF = 48;

  likeness = 0;
  #fingerprints = [new Fingerprint(), new Fingerprint()];
  /** @type {(number[] | null)[][]} The microphone's print and the voice's, for each of the last hops. */
  #recent = [];
  #delays = Array.from({ length: EchoWatch.LATEST - EchoWatch.EARLIEST + 1 }, () => ({ both: 0, heard: 0, played: 0, streak: 0 }));

  /** Whether the microphone is hearing the voice. @param {Float32Array} heard @param {Float32Array} played */
  push(heard, played) {
    for (let at = 0; at < heard.length; at += Fingerprint.HOP) {
      this.#recent.push([heard, played].map((frame, side) => this.#fingerprints[side].take(frame.subarray(at, at + Fingerprint.HOP))));
      if (this.#recent.length < this.#delays.length) continue;
      const voice = this.#recent[-EchoWatch.EARLIEST][1];
      if (voice) this.#weigh(voice);
      this.#recent.shift();
    }
    return this.#delays.some(({ streak }) => streak >= EchoWatch.PROOF);
  }

  /** Adds one hop of the voice to its running correlation with the microphone, at each delay. @param {number[]} voice */
  #weigh(voice) {
    /** @type {(a: number[] | null, b: number[] | null) => number} */
    const dot = (a, b) => (a && b ? a.reduce((sum, value, band) => sum + value * b[band], 0) : 0);
    const [fade, energy] = [1 - 1 / EchoWatch.MEMORY, dot(voice, voice)];
    this.likeness = 0;
    this.#delays.forEach((delay, at) => {
      const [microphone] = this.#recent[at];
      delay.both = delay.both * fade + dot(microphone, voice);
      delay.heard = delay.heard * fade + dot(microphone, microphone);
      delay.played = delay.played * fade + energy;
      const likeness = delay.both / Math.sqrt((delay.heard + EchoWatch.LEAST_ENERGY) * (delay.played + EchoWatch.LEAST_ENERGY));
      delay.streak = likeness >= EchoWatch.LIKENESS ? delay.streak + 1 : 0;
      this.likeness = Math.max(this.likeness, likeness);
    });
  }
}
