/** @typedef {{ source: string, target: string }} Direction */

/** Events spell a direction `zh-en`, `zh-TW-en` or `en-zh-TW`: only a region is in capitals. @param {string} text */
export function parseDirection(text) {
  const [source, target = ""] = text.split(/-(?=[a-z])/);
  return { source, target };
}

/** @param {Direction} direction */
export function isCaptions({ source, target }) {
  return source.split("-")[0] === target.split("-")[0];
}

/** Each side's `lang`, and whether nothing is translated. @param {string} direction */
export function languagesOf(direction) {
  const { source, target } = parseDirection(direction);
  return { src: source === "auto" ? "" : source, tgt: target, isCaptions: isCaptions({ source, target }) };
}
