import { $, fromTemplate, setText } from "../shared/dom.js";
import { lookUp, t } from "../shared/words.js";
import { NOTICES, NOTICES_BY_SOURCE } from "./notice-kinds.js";

/** @import { Source } from "../shared/protocol.js" */
/** @import { NoticeKind } from "./notice-kinds.js" */

/** The conditions that hold now, each with what to do about it. */
export class Notices {
  static BRIEF_MS = 6000;

  /** @type {Source} */
  source = "mic";
  /** @type {Map<string, { node: HTMLElement, message: string, trouble: string, fromServer: boolean, until: number }>} */
  #shown = new Map();
  #actions;

  /** @param {Record<NonNullable<NoticeKind["action"]>, () => void>} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  get codes() {
    return [...this.#shown.keys()];
  }

  /** @param {string} code @param {{ message?: string, trouble?: string, fromServer?: boolean, until?: number }} [details] */
  raise(code, { message = "", trouble = "", fromServer = false, until = Infinity } = {}) {
    const node = this.#shown.get(code)?.node ?? fromTemplate("#notice-template");
    this.#shown.set(code, { node, message, trouble, fromServer, until });
    this.render();
    if (!node.isConnected) $("#notices")[this.#kindOf(code)?.grave ? "prepend" : "append"](node);
  }

  /** For something that happened, as opposed to something that holds. @param {string} code @param {string} [message] */
  raiseBriefly(code, message) {
    if (!this.#shown.get(code)?.fromServer) this.raise(code, { message, until: performance.now() + Notices.BRIEF_MS });
  }

  /** @param {...string} codes */
  clear(...codes) {
    for (const code of codes) {
      this.#shown.get(code)?.node.remove();
      this.#shown.delete(code);
    }
  }

  /** The server cannot end its notices once the link is down. It repeats those that hold when the link is back. */
  clearServers() {
    for (const [code, { fromServer }] of this.#shown) if (fromServer) this.clear(code);
  }

  /** @param {number} now */
  tick(now) {
    for (const [code, { until }] of this.#shown) if (now >= until) this.clear(code);
  }

  render() {
    for (const [code, { node, message, trouble }] of this.#shown) {
      const kind = this.#kindOf(code);
      const words = kind && lookUp("speakerNotices", kind.troubles?.includes(trouble) ? `${code}_${trouble}` : (kind.words ?? code));
      const [title, advice] = words ?? ["", message];
      node.dataset.code = code;
      node.classList.toggle("grave", kind?.grave ?? false);
      node.classList.toggle("calm", kind?.calm ?? false);
      setText($("strong", node), title);
      setText($(".advice", node), advice);
      setText($(".detail", node), kind?.detailed ? message : "");
      setText($("button", node), kind?.action ? t(kind.action) : "");
      $("button", node).onclick = kind?.action ? this.#actions[kind.action] : null;
    }
  }

  /** @param {string} code */
  #kindOf(code) {
    return [NOTICES_BY_SOURCE[this.source], NOTICES].find((kinds) => Object.hasOwn(kinds, code))?.[code];
  }
}
