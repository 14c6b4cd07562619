export const RATE = 16000;
export const BYTES_PER_MS = 32;
/** Samples in one frame: 64 ms. */
export const FRAME = 1024;

/** The page's own gain control. A built-in microphone can sit at -60 dBFS, which the browser's does not lift enough. */
export class Gain {
  static TARGET_PEAK = 0.22;
  static MOST = 150;
  /** Under this there is no microphone to speak of, and silence must stay silence. */
  static FLOOR = 8e-5;
  static DECAY = 0.995;
  static FOLLOW = 0.08;
  static KNEE = 0.6;
  static LIMIT = 0.95;

  value = 1;
  #envelope = 0;

  /** @param {Float32Array} frame */
  apply(frame) {
    const peak = frame.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    this.#envelope = Math.max(peak, this.#envelope * Gain.DECAY);
    const wanted = this.#envelope < Gain.FLOOR ? 1 : Math.min(Gain.MOST, Gain.TARGET_PEAK / this.#envelope);
    // A quiet room winds the gain up. Following alone would take seconds to undo that, and flatten the first words.
    const from = Math.min(this.value, Gain.LIMIT / peak);
    this.value = from + (wanted - from) * Gain.FOLLOW;
    const slope = (this.value - from) / frame.length;
    return frame.map((sample, at) => Gain.limit(sample * (from + slope * at)));
  }

  /** @param {number} sample */
  static limit(sample) {
    const [over, room] = [Math.abs(sample) - Gain.KNEE, Gain.LIMIT - Gain.KNEE];
    return over <= 0 ? sample : Math.sign(sample) * (Gain.KNEE + room * Math.tanh(over / room));
  }
}

/** Turns any rate into 16 kHz frames, for browsers that will not. A windowed sinc keeps what is over 8 kHz out. */
export class Resampler {
  static CUTOFF_HZ = 7200;
  /** Half the filter's length. Longer is steeper. */
  static REACH_SECONDS = 0.002;

  #rate;
  #reach;
  /** @type {Map<number, Float32Array>} */
  #kernels = new Map();
  #input;
  /** Where the next output's filter begins in the input, in 16,000ths of a sample, so that no error builds up. */
  #position = 0;
  /** @type {number[]} */
  #output = [];

  /** @param {number} rate */
  constructor(rate) {
    this.#rate = rate;
    this.#reach = Math.ceil(rate * Resampler.REACH_SECONDS);
    this.#input = new Float32Array(this.#reach);
  }

  /** The frames that `samples` complete. @param {Float32Array} samples */
  push(samples) {
    const input = new Float32Array(this.#input.length + samples.length);
    input.set(this.#input);
    input.set(samples, this.#input.length);
    let first = 0;
    while (first + 2 * this.#reach < input.length) {
      const kernel = this.#kernel(this.#position % RATE);
      let sum = 0;
      for (let at = 0; at < kernel.length; at++) sum += kernel[at] * input[first + at];
      this.#output.push(sum);
      this.#position += this.#rate;
      first = Math.floor(this.#position / RATE);
    }
    this.#input = input.subarray(first);
    this.#position %= RATE;

    const frames = [];
    while (this.#output.length >= FRAME) frames.push(Float32Array.from(this.#output.splice(0, FRAME)));
    return frames;
  }

  /** @param {number} phase */
  #kernel(phase) {
    let kernel = this.#kernels.get(phase);
    if (!kernel) {
      const band = Math.min(0.9, (2 * Resampler.CUTOFF_HZ) / this.#rate);
      kernel = Float32Array.from({ length: 2 * this.#reach + 1 }, (_, at) => {
        const x = Math.PI * (at - this.#reach - phase / RATE);
        const blackman = 0.42 + 0.5 * Math.cos(x / (this.#reach + 1)) + 0.08 * Math.cos((2 * x) / (this.#reach + 1));
        return blackman * (x === 0 ? band : Math.sin(band * x) / x);
      });
      this.#kernels.set(phase, kernel);
    }
    return kernel;
  }
}

/** @param {Float32Array} samples */
export function meanSquare(samples) {
  return samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
}

/** @param {Float32Array} samples */
export function toPcm(samples) {
  return new Uint8Array(Int16Array.from(samples, (sample) => Math.round(Math.max(-1, Math.min(1, sample)) * 32767)).buffer);
}
