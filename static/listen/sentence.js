import { isCaptions } from "../shared/direction.js";
import { element } from "../shared/dom.js";
import { ownWords, SIDES } from "../shared/text.js";

/** @import { languagesOf } from "../shared/direction.js" */
/** @import { Texts } from "../shared/protocol.js" */

/**
 * @typedef {object} Sentence
 * @property {Texts} text What is committed.
 * @property {Texts} tail
 * @property {ReturnType<typeof languagesOf>} languages
 * @property {string} [turn] Whose it is, in a talk that goes both ways.
 * @property {number[]} turns
 * @property {boolean} isFinished
 * @property {boolean} [untranslated]
 * @property {"newTalk" | "missed"} [after] The break that comes before it.
 */

/** @param {Sentence} sentence @param {readonly (keyof Texts)[]} sides */
export function hasText({ text, tail }, sides = SIDES) {
  return sides.some((side) => (text[side] + tail[side]).trim());
}

/** The side to read for someone who wants this language, or else the translation. @param {Sentence} sentence @returns {keyof Texts} */
export function sideIn({ languages }, language = "") {
  return languages.isCaptions || (language && isCaptions({ source: languages.src, target: language })) ? "src" : "tgt";
}

/** One side of a sentence. @param {Sentence} sentence @param {keyof Texts} side */
export function paragraph({ text, tail, languages, untranslated }, side) {
  const words = element("span", {}, text[side], element("span", { className: "tail" }, tail[side]));
  const mark = untranslated && side === (languages.isCaptions ? "src" : "tgt") ? [ownWords("notTranslated", "missing")] : [];
  return element("p", { className: side, lang: languages[side], dir: "auto" }, words, ...mark);
}
