import { Capture } from "./capture.js";

/** @import { CaptureWishes, PageSource } from "./capture.js" */

/** Keeps a capture open for as long as one is wanted: a microphone through changes of device, unplugging and stalls. */
export class Input {
  /** The server reports a stall after 3 s, and many pass by themselves. */
  static REOPEN_AFTER_MS = 5000;

  /** @type {Capture | null} */
  capture = null;
  /** @type {{ source: PageSource } | null} The opening under way. One that has been overtaken closes what it gets. */
  opening = null;
  #triedAt = 0;
  #changes = Promise.resolve();
  #owner;

  /**
   * @param {object} owner
   * @param {() => CaptureWishes} owner.wishes
   * @param {Capture["onFrame"]} owner.onFrame
   * @param {(capture: Capture) => void} owner.onOpen
   * @param {(code: string, message: string) => void} owner.onFault
   * @param {() => void} owner.onTabEnded
   */
  constructor(owner) {
    this.#owner = owner;
  }

  get isWanted() {
    return this.capture !== null || this.opening !== null;
  }

  /** The old capture goes on until the new one is open. @param {PageSource} source */
  async open(source) {
    const opening = (this.opening = { source });
    const result = await Capture.open(source, this.#owner.wishes()).catch((/** @type {Error} */ error) => error);
    if (opening !== this.opening) return result instanceof Capture ? result.close() : undefined;
    this.opening = null;
    this.#triedAt = performance.now();
    if (!(result instanceof Capture)) return this.#owner.onFault(Capture.faultOf(source, result), result.message);

    if (this.capture?.source === source) result.gain = this.capture.gain;
    this.capture?.close();
    this.capture = result;
    result.onFrame = this.#owner.onFrame;
    this.#adopt(result);
  }

  /** @param {Capture} capture */
  #adopt(capture) {
    capture.track.onended = () => {
      capture.nodes[0].disconnect();
      if (capture.source === "tab") this.#owner.onTabEnded();
      else this.reopenMicrophone();
    };
    this.#owner.onOpen(capture);
  }

  /** The wishes have changed. A microphone that works is replaced with no sample lost, one change after another. */
  changeMicrophone() {
    this.#changes = this.#changes.then(async () => {
      const { capture } = this;
      if (capture?.source !== "mic" || this.opening || capture.track.readyState === "ended") return this.reopenMicrophone();
      const hasChanged = await capture.changeMicrophone(this.#owner.wishes()).then(() => true, () => false);
      if (capture !== this.capture) return;
      if (hasChanged) this.#adopt(capture);
      else this.reopenMicrophone();
    });
  }

  /** A tab cannot be opened again without asking the user. */
  reopenMicrophone() {
    if ((this.opening ?? this.capture)?.source === "mic") void this.open("mic");
  }

  /** @param {number} now */
  tick(now) {
    if (!this.capture || this.opening) return;
    if (now - Math.max(this.capture.lastFrameAt, this.#triedAt) > Input.REOPEN_AFTER_MS) this.reopenMicrophone();
  }

  close() {
    this.capture?.close();
    this.capture = this.opening = null;
  }
}
