import { element } from "./dom.js";
import { t } from "./words.js";

/** @import { Gap } from "./protocol.js" */
/** @import { Words } from "./words.js" */

export const SIDES = /** @type {const} */ (["src", "tgt"]);

/**
 * What is left of a tail once a turn has settled its first words. The next tail may be 150 ms away, and until then
 * those words would stand twice.
 * @param {string} tail @param {string} settled
 */
export function restOfTail(tail, settled) {
  const [all, first] = [tail.trimStart(), settled.trimStart()];
  return all.startsWith(first) ? all.slice(first.length) : "";
}

/** booth's own words among the text. They follow the interface's language. @param {Words} key */
export function ownWords(key, className = "", value = "") {
  const words = element("span", { className }, t(key, value));
  words.dataset.text = key;
  if (value) words.dataset.value = value;
  return words;
}

/** Text that was made, and never reached this page. @type {Gap} */
export const MISSED = { id: -1, start_ms: 0, end_ms: 0, reason: "missed" };

/** What stands in the place of speech that has no text. @param {Gap} gap */
export function gapMark({ start_ms, end_ms, reason }) {
  if (reason === MISSED.reason) return element("p", { className: "gap" }, ownWords("gapMissed"));
  const words = ownWords(reason === "unclear" ? "gapUnclear" : "gapDropped");
  return element("p", { className: "gap" }, words, ownWords("seconds", "", ((end_ms - start_ms) / 1000).toFixed(1)));
}
