/** Runs on the audio thread. It posts the microphone and, sample for sample beside it, what the voice is playing. */
class Tap extends AudioWorkletProcessor {
  frames = [new Float32Array(1024), new Float32Array(1024)];
  filled = 0;

  /** @param {Float32Array[][]} inputs */
  process([[microphone], [voice]]) {
    // With no microphone nothing is posted, so that a stall is not mistaken for silence.
    for (let at = 0; at < (microphone?.length ?? 0); at++) {
      this.frames[0][this.filled] = microphone[at];
      this.frames[1][this.filled] = voice?.[at] ?? 0;
      this.filled = (this.filled + 1) % this.frames[0].length;
      if (this.filled === 0) this.port.postMessage(this.frames);
    }
    return true;
  }
}

registerProcessor("tap", Tap);
