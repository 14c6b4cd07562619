import { BYTES_PER_MS } from "./signal.js";

/**
 * The send buffer. It holds what has not been sent, and what was sent but may have to be sent again.
 * Counts are in bytes, and at every instant captured = sent + held + dropped.
 */
export class Outbox {
  static MOST = 10_000 * BYTES_PER_MS;

  captured = 0;
  /** Also the place in the server's session that the next byte will have. */
  sent = 0;
  held = 0;
  dropped = 0;
  /** The server is done with everything before this place. */
  settled = 0;
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #unsent = [];
  /** @type {Uint8Array<ArrayBuffer>[]} The bytes from `settled` to `sent`. */
  #unsettled = [];

  /** @param {number} sent What an earlier page has sent in the same session. */
  constructor(sent = 0) {
    this.captured = this.sent = this.settled = sent;
  }

  /** @param {Uint8Array<ArrayBuffer>} pcm */
  push(pcm) {
    this.#unsent.push(pcm);
    this.captured += pcm.length;
    this.held += pcm.length;
    this.#dropOldest(this.held - Outbox.MOST);
  }

  /** @returns {Uint8Array<ArrayBuffer> | undefined} */
  get next() {
    return this.#unsent[0];
  }

  /** `next` has been sent. */
  advance() {
    const [pcm] = this.#unsent.splice(0, 1);
    this.#unsettled.push(pcm);
    this.held -= pcm.length;
    this.sent += pcm.length;
    // The server's own backlog is at most 15 s, so anything older has been interpreted or dropped there.
    this.settle(this.sent - 2 * Outbox.MOST);
  }

  /** @param {number} place */
  settle(place) {
    const bytes = Math.min(place, this.sent) - this.settled;
    if (bytes <= 0) return;
    Outbox.#take(this.#unsettled, bytes);
    this.settled += bytes;
  }

  /** The server has only what came before `place`, so the rest goes again. @param {number} place */
  rewind(place) {
    const from = Math.min(place, this.sent);
    const arrived = Outbox.#take(this.#unsettled, from - this.settled);
    const gone = Math.max(0, this.settled - from);
    this.#unsent.unshift(...this.#unsettled);
    this.#unsettled = arrived;
    this.held += this.sent - from - gone;
    this.dropped += gone;
    this.settled -= gone;
    this.sent = from;
    this.#dropOldest(this.held - Outbox.MOST);
  }

  /** The server's session is gone. What it had not finished with opens the next one. */
  rebase() {
    this.rewind(this.settled);
    this.captured -= this.sent;
    this.sent = this.settled = 0;
  }

  dropHeld() {
    this.#dropOldest(this.held);
  }

  /** @param {number} bytes */
  #dropOldest(bytes) {
    if (bytes <= 0) return;
    Outbox.#take(this.#unsent, bytes);
    this.held -= bytes;
    this.dropped += bytes;
  }

  /** Removes the first `bytes` of `chunks`, and returns them. @param {Uint8Array<ArrayBuffer>[]} chunks @param {number} bytes */
  static #take(chunks, bytes) {
    const taken = [];
    for (let left = bytes; left > 0; ) {
      const head = chunks[0].subarray(0, left);
      if (head.length === chunks[0].length) chunks.shift();
      else chunks[0] = chunks[0].subarray(left);
      taken.push(head);
      left -= head.length;
    }
    return taken;
  }
}
