import { explain } from "../shared/cause.js";
import { $, fromTemplate, setText } from "../shared/dom.js";
import { fill, lookUp, t } from "../shared/words.js";
import { NOTICES, NOTICES_BY_SOURCE } from "./notice-kinds.js";

/** @import { Fault, Source } from "../shared/protocol.js" */
/** @import { NoticeKind } from "./notice-kinds.js" */

/** @typedef {Fault & { trouble?: string, better?: string }} Fields Those of its event. */

/** The conditions that hold now, each with what to do about it. */
export class Notices {
  static BRIEF_MS = 6000;

  /** @type {Source} */
  source = "mic";
  /** @type {Map<string, { node: HTMLElement, fields: Fields, fromServer: boolean, until: number }>} */
  #shown = new Map();
  #actions;

  /** @param {Record<NonNullable<NoticeKind["action"]>, (fields: Fields) => void>} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  get codes() {
    return [...this.#shown.keys()];
  }

  /** Whether no sound is coming in, where there should be some. */
  get isDeaf() {
    return ["input_silent", "capture_stalled", "capture_failed"].some((code) => this.#shown.has(code) && this.#kindOf(code)?.grave);
  }

  /** @param {string} code @param {Fields} [fields] */
  raise(code, fields = {}, { fromServer = false, until = Infinity } = {}) {
    const node = this.#shown.get(code)?.node ?? fromTemplate("#notice-template");
    this.#shown.set(code, { node, fields, fromServer, until });
    this.render();
    if (!node.isConnected) $("#notices")[this.#kindOf(code)?.grave ? "prepend" : "append"](node);
  }

  /** For something that happened, as opposed to something that holds. @param {string} code @param {Fields} [fields] */
  raiseBriefly(code, fields) {
    if (!this.#shown.get(code)?.fromServer) this.raise(code, fields, { until: performance.now() + Notices.BRIEF_MS });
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
    for (const [code, { node, fields }] of this.#shown) {
      const kind = this.#kindOf(code);
      const [title, advice] = (kind && lookUp("speakerNotices", Notices.#keyOf(code, kind, fields))) ?? ["", fields.message ?? ""];
      // With values of any kind it is booth's own, and its message only says the same in English.
      const quoted = fields.cause ?? (fields.trouble ? "" : (fields.message ?? ""));
      const { words, said } = explain(fields.why, kind?.detailed ? quoted : "");
      const action = kind?.action === "takeBetter" && !fields.better ? undefined : kind?.action;
      node.dataset.code = code;
      node.classList.toggle("grave", kind?.grave ?? false);
      node.classList.toggle("calm", kind?.calm ?? false);
      setText($("strong", node), fill(title, fields));
      setText($(".advice", node), kind ? fill(advice, fields) : advice);
      setText($(".cause", node), words);
      setText($(".detail", node), said);
      setText($("button", node), action ? t(fields.better?.includes("+") ? "goBothWays" : action) : "");
      $("button", node).onclick = action ? () => this.#actions[action](fields) : null;
    }
  }

  /** @param {string} code @param {NoticeKind} kind @param {Fields} fields */
  static #keyOf(code, { troubles = [], field, words }, fields) {
    if (troubles.includes(fields.trouble ?? "")) return `${code}_${fields.trouble}`;
    return Object.entries(fields).some(([name, value]) => name === field && value) ? `${code}_${field}` : (words ?? code);
  }

  /** @param {string} code */
  #kindOf(code) {
    return [NOTICES_BY_SOURCE[this.source], NOTICES].find((kinds) => Object.hasOwn(kinds, code))?.[code];
  }
}
