import { Player } from "../shared/player.js";

/** The speaker's player. Its output can be chosen, and listened in on. */
export class Playback extends Player {
  static canChooseOutput = "setSinkId" in AudioContext.prototype || "setSinkId" in HTMLMediaElement.prototype;

  /** Carries what is played, for the echo watch. */
  monitor = this.context.createMediaStreamDestination();
  #element = new Audio();

  /** @param {(rows: HTMLElement[]) => void} onSkip */
  constructor(onSkip) {
    super(onSkip);
    this.bus.connect(this.monitor);
    // A source that never ends keeps the monitor's delay steady between phrases.
    const silence = new ConstantSourceNode(this.context, { offset: 0 });
    silence.connect(this.bus);
    silence.start();
  }

  /** @param {string} deviceId Empty for the default. */
  async setOutput(deviceId) {
    if (this.context.setSinkId) return this.context.setSinkId(deviceId);
    this.bus.disconnect();
    this.bus.connect(this.monitor);
    this.#element.srcObject = deviceId ? this.monitor.stream : null;
    if (!deviceId) return void this.bus.connect(this.context.destination);
    await this.#element.setSinkId(deviceId);
    await this.#element.play();
  }
}
