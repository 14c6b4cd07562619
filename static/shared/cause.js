import { fill, lookUp, t } from "./words.js";

/** @import { Why } from "./protocol.js" */

/**
 * A fault and its cure in the reader's language, and what another program has said of it.
 * @param {Why | null | undefined} why @param {string} text Stands in for a fault that has no kind, or an unknown one.
 */
export function explain(why, text) {
  const words = why && lookUp("causes", why.kind);
  if (!words) return { words: "", said: text };
  const sentence = fill(words, why);
  return { words: why.line ? t("atLine", why.line, sentence) : sentence, said: why.said?.trim() ?? "" };
}
