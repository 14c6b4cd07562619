/** @import { ServerEvent, Speech } from "./protocol.js" */

/**
 * @typedef {object} Patience
 * @property {number} quietBeats How many beats may pass with nothing heard, once it is up.
 * @property {number} connectBeats Likewise before that.
 * @property {(failures: number) => number} retryMs
 */

/** The socket. It reconnects for ever, and gives up on a connection that has gone quiet. */
export class Link {
  /** The server has sent its status on this connection. */
  isUp = false;
  connections = 0;
  sendFailures = 0;
  heardAt = performance.now();
  /** When the next attempt is due, while there is no socket. */
  retryAt = 0;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {Speech | null} It waits for its WAV. */
  #speech = null;
  #failures = 0;
  #quietBeats = 0;
  #patience;
  #owner;

  /**
   * @param {string} path Relative to the page, which may lie under a secret path.
   * @param {Patience} patience
   * @param {object} owner
   * @param {(event: ServerEvent) => void} owner.onEvent
   * @param {() => void} owner.onUp Called after the event of the first status.
   * @param {(wasUp: boolean) => void} owner.onDown
   */
  constructor(path, patience, owner) {
    this.address = new URL(path, location.href);
    this.#patience = patience;
    this.#owner = owner;
  }

  get state() {
    if (!this.#socket) return "closed";
    return this.isUp ? "open" : "connecting";
  }

  get bufferedBytes() {
    return this.#socket?.bufferedAmount ?? Infinity;
  }

  /** Does nothing if there is a socket already. */
  connect() {
    if (this.#socket) return;
    this.#socket = new WebSocket(this.address.href.replace("http", "ws"));
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#lose();
    this.#quietBeats = 0;
  }

  /** To be called as often as a ping goes. Counted rather than timed: a page that was asleep has not heard silence. */
  beat() {
    const { quietBeats, connectBeats } = this.#patience;
    if (this.#socket && ++this.#quietBeats > (this.isUp ? quietBeats : connectBeats)) this.#lose();
  }

  /** Whether it was sent. @param {Uint8Array<ArrayBuffer> | { type: string, [field: string]: unknown }} message */
  send(message) {
    if (!this.isUp || !this.#socket) return false;
    try {
      // A closing socket would discard it without a word.
      if (this.#socket.readyState !== WebSocket.OPEN) throw new Error("closed");
      this.#socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
      return true;
    } catch {
      this.sendFailures++;
      this.#lose();
      return false;
    }
  }

  /** Changes to a new connection, so that nothing more comes of what was asked on this one. */
  renew() {
    this.#close();
    this.connect();
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    this.heardAt = performance.now();
    this.#quietBeats = this.#failures = 0;
    if (typeof data !== "string") {
      if (this.#speech) this.#owner.onEvent({ ...this.#speech, wav: data });
      this.#speech = null;
      return;
    }
    /** @type {ServerEvent} */
    const event = JSON.parse(data);
    const comesUp = event.type === "status" && !this.isUp;
    if (comesUp) {
      this.isUp = true;
      this.connections++;
    }
    if (event.type === "speech") this.#speech = event;
    else this.#owner.onEvent(event);
    if (comesUp) this.#owner.onUp();
  }

  #close() {
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.#socket = this.#speech = null;
    this.isUp = false;
  }

  #lose() {
    const [wasUp, wait] = [this.isUp, this.#patience.retryMs(this.#failures++)];
    this.#close();
    this.retryAt = performance.now() + wait;
    setTimeout(() => this.connect(), wait);
    this.#owner.onDown(wasUp);
  }
}
