import { $ } from "../shared/dom.js";
import { FRAME, Gain, meanSquare, RATE, Resampler } from "./signal.js";

/** @import { Source } from "../shared/protocol.js" */

/** @typedef {Exclude<Source, "system">} PageSource */
/** @typedef {{ deviceId: string, echoCancellation: boolean, monitor: MediaStream }} CaptureWishes */

/** One opening of a microphone or a tab. It gives 16 kHz frames until it is closed. */
export class Capture {
  /** The codes for: refused, nothing to hear, anything else. */
  static FAULTS = { mic: ["mic_denied", "mic_missing", "mic_failed"], tab: ["tab_refused", "tab_without_audio", "tab_failed"] };
  static UNPROCESSED = { autoGainControl: false, noiseSuppression: false, echoCancellation: false };
  /** A stream that has just been connected gives silence at first. */
  static WARM_UP_MS = 300;
  static canOpenTab = "suppressLocalAudioPlayback" in (navigator.mediaDevices?.getSupportedConstraints() ?? {});

  gain = new Gain();
  /** The RMS of the last frame, before the gain. */
  level = 0;
  lastFrameAt = performance.now();
  /** @type {(heard: Float32Array, played: Float32Array) => void} */
  onFrame = () => {};
  #power = { sum: 0, frames: 0 };
  /** Plays a tab that the browser has muted for the capture. */
  #original = Object.assign(new Audio(), { muted: true, autoplay: true });

  /** @param {PageSource} source @param {CaptureWishes} wishes */
  static async open(source, wishes) {
    const stream = await (source === "tab" ? Capture.#askForTab() : Capture.#askForMicrophone(wishes));
    try {
      if (!stream.getAudioTracks().length) throw new DOMException("no audio was shared", "NotFoundError");
      const connect = (/** @type {number | undefined} */ rate) => Capture.#connect(source, stream, wishes.monitor, rate);
      // At 16 kHz the browser does the resampling, but some refuse to connect a microphone at any rate but its own.
      return await connect(RATE).catch(() => connect(undefined));
    } catch (error) {
      for (const track of stream.getTracks()) track.stop();
      throw error;
    }
  }

  /** The code of the notice for an error from `open`. @param {PageSource} source @param {Error} error */
  static faultOf(source, { name }) {
    const [refused, missing, failed] = Capture.FAULTS[source];
    if (name === "NotAllowedError" || name === "SecurityError") return refused;
    return name === "NotFoundError" || name === "OverconstrainedError" ? missing : failed;
  }

  /** @param {CaptureWishes} wishes */
  static #askForMicrophone({ deviceId, echoCancellation }) {
    const audio = { ...Capture.UNPROCESSED, channelCount: 1, echoCancellation };
    const anyMicrophone = () => navigator.mediaDevices.getUserMedia({ audio });
    if (!deviceId) return anyMicrophone();
    return navigator.mediaDevices.getUserMedia({ audio: { ...audio, deviceId: { exact: deviceId } } }).catch((error) => {
      if (Capture.faultOf("mic", error) !== "mic_missing") throw error;
      return anyMicrophone();
    });
  }

  static #askForTab() {
    return navigator.mediaDevices.getDisplayMedia({
      // A picture has to be asked for. Nothing looks at it.
      video: { displaySurface: "browser", width: 320, frameRate: 1 },
      audio: { ...Capture.UNPROCESSED, suppressLocalAudioPlayback: true },
      // Each of these would carry the voice back in.
      selfBrowserSurface: "exclude",
      systemAudio: "exclude",
      windowAudio: "exclude",
      monitorTypeSurfaces: "exclude",
    });
  }

  /** @param {PageSource} source @param {MediaStream} stream @param {MediaStream} monitor @param {number} [sampleRate] */
  static async #connect(source, stream, monitor, sampleRate) {
    const context = new AudioContext({ sampleRate });
    const url = URL.createObjectURL(new Blob([$("#js-tap").textContent], { type: "text/javascript" }));
    try {
      await context.audioWorklet.addModule(url);
      return new Capture(source, context, stream, monitor);
    } catch (error) {
      void context.close();
      throw error;
    } finally {
      URL.revokeObjectURL(url);
    }
  }

  /** @param {PageSource} source @param {AudioContext} context @param {MediaStream} stream @param {MediaStream} monitor */
  constructor(source, context, stream, monitor) {
    this.source = source;
    this.stream = stream;
    this.context = context;
    this.track = stream.getAudioTracks()[0];
    this.tap = new AudioWorkletNode(context, "tap", { numberOfInputs: 2, channelCount: 1, channelCountMode: "explicit" });
    // Kept in a field, or some browsers collect the nodes and the sound stops.
    this.nodes = [stream, monitor].map((input) => context.createMediaStreamSource(input));
    this.nodes.forEach((node, input) => node.connect(this.tap, 0, input));
    // The tap's output is silent, but only a connected node is sure to be run.
    this.tap.connect(context.destination);
    if (source === "tab") {
      // A paused tab may give nothing at all, and has to count as silence.
      const silence = new ConstantSourceNode(context, { offset: 0 });
      silence.connect(this.tap);
      silence.start();
      if (this.track.getSettings().suppressLocalAudioPlayback) this.#original.srcObject = new MediaStream([this.track]);
    }

    const resamplers = context.sampleRate === RATE ? null : this.nodes.map(() => new Resampler(context.sampleRate));
    this.tap.port.onmessage = (/** @type {MessageEvent<Float32Array[]>} */ { data }) => {
      const [heard, played] = data.map((samples, input) => resamplers?.[input].push(samples) ?? [samples]);
      heard.forEach((frame, at) => this.#handleFrame(frame, played[at]));
    };
    void context.resume();
  }

  /** @param {Float32Array} heard @param {Float32Array} played */
  #handleFrame(heard, played) {
    const power = meanSquare(heard);
    this.level = Math.sqrt(power);
    this.#power.sum += power;
    this.#power.frames++;
    this.lastFrameAt = performance.now();
    // A tab is at the level that its maker chose, and the gain would only lift its music and its pauses.
    this.onFrame(this.source === "mic" ? this.gain.apply(heard) : heard, played);
  }

  /** Goes on from one sample to the next, in the frame that is being filled. @param {CaptureWishes} wishes */
  async changeMicrophone(wishes) {
    const stream = await Capture.#askForMicrophone(wishes);
    let unused = stream;
    try {
      const node = this.context.createMediaStreamSource(stream);
      node.connect(new GainNode(this.context, { gain: 0 })).connect(this.context.destination);
      await new Promise((done) => setTimeout(done, Capture.WARM_UP_MS));
      if (!this.tap.port.onmessage) return;
      node.disconnect();
      node.connect(this.tap);
      this.nodes[0].disconnect();
      [unused, this.stream, this.track, this.nodes[0]] = [this.stream, stream, stream.getAudioTracks()[0], node];
    } finally {
      for (const track of unused.getTracks()) track.stop();
    }
  }

  /** Whether a tab's own sound is heard. @param {boolean} audible */
  playOriginal(audible) {
    this.#original.muted = !audible;
  }

  /** The RMS before the gain, once a second's worth has gathered. */
  takeLevel() {
    const { sum, frames } = this.#power;
    if (frames * FRAME < RATE) return null;
    this.#power = { sum: 0, frames: 0 };
    return Math.sqrt(sum / frames);
  }

  get device() {
    return { label: this.track.label, rate: this.track.getSettings().sampleRate ?? this.context.sampleRate };
  }

  close() {
    this.tap.port.onmessage = null;
    this.#original.srcObject = null;
    for (const track of this.stream.getTracks()) track.stop();
    void this.context.close();
  }
}
