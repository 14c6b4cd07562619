import { Link } from "../shared/link.js";

/** @import { Patience } from "../shared/link.js" */
/** @import { ServerEvent } from "../shared/protocol.js" */
/** @import { Strings } from "../shared/words.js" */

/** @typedef {keyof Strings["listenerNotices"]} Fault */

/** The link to ws/listen. It finds out why, when it cannot come back. */
export class ListenerLink extends Link {
  static PING_MS = 2000;
  /** @type {Patience} */
  static PATIENCE = {
    // A phone that has changed networks is never told that its socket is dead.
    quietBeats: 4,
    connectBeats: 4,
    // At random, so that a room full of phones does not come back at one instant.
    retryMs: (failures) => Math.min(4000, 250 * 2 ** failures) * (0.5 + Math.random() / 2),
  };
  /** @type {Record<number, Fault | undefined>} By the HTTP status. */
  static REFUSALS = { 404: "link_expired", 503: "link_full" };

  /** @type {Fault | null} Why it is down. */
  fault = null;
  #onChange;
  #query;

  /** @param {{ query: () => Record<string, string>, onEvent: (event: ServerEvent) => void, onChange: () => void }} owner */
  constructor({ query, onEvent, onChange }) {
    super("ws/listen", ListenerLink.PATIENCE, {
      onEvent: (event) => {
        this.fault = null;
        onEvent(event);
      },
      onUp: () => {
        onChange();
        // Its answer comes after all that the server repeats.
        this.send({ type: "ping" });
      },
      onDown: (wasUp) => {
        if (!wasUp) void this.#askWhy();
        this.fault ??= "link_lost";
        onChange();
      },
    });
    this.#onChange = onChange;
    this.#query = query;
    this.connect();
    setInterval(() => {
      this.beat();
      this.send({ type: "ping" });
    }, ListenerLink.PING_MS);
    for (const moment of ["online", "visibilitychange"]) addEventListener(moment, () => this.connect());
  }

  connect() {
    this.address.search = String(new URLSearchParams(this.#query()));
    super.connect();
  }

  /** A browser does not say why a socket was refused, but a plain request is refused in the same way. */
  async #askWhy() {
    const reply = await fetch(this.address, { method: "HEAD" }).catch(() => null);
    if (this.isUp) return;
    this.fault = ListenerLink.REFUSALS[reply?.status ?? 0] ?? "link_lost";
    this.#onChange();
  }
}
