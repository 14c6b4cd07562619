import { Link } from "../shared/link.js";
import { BYTES_PER_MS } from "./signal.js";

/** @import { Patience } from "../shared/link.js" */

/** The link to /ws. It goes by the page's ticks too, since a hidden tab's timers are slowed and its microphone is not. */
export class SpeakerLink extends Link {
  /** @type {Patience} */
  static PATIENCE = {
    // A ping goes each second, so a live server is never quiet for this long.
    quietBeats: 5,
    // After many failures a browser holds each new attempt back, by up to 5 s.
    connectBeats: 10,
    retryMs: (failures) => Math.min(1000, 200 * 2 ** failures),
  };
  static MOST_BUFFERED = 1000 * BYTES_PER_MS;

  #beatAt = 0;

  /** @param {ConstructorParameters<typeof Link>[2]} owner */
  constructor(owner) {
    super("/ws", SpeakerLink.PATIENCE, owner);
  }

  get hasRoom() {
    return this.bufferedBytes < SpeakerLink.MOST_BUFFERED;
  }

  /** @param {number} now */
  tick(now) {
    if (this.state === "closed") {
      if (now >= this.retryAt) this.connect();
    } else if (now - this.#beatAt >= 1000) {
      this.#beatAt = now;
      this.beat();
    }
  }
}
