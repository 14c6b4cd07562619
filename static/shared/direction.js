/** @typedef {{ source: string, target: string, isBothWays?: boolean }} Direction */

/** Events spell a direction `zh-en`, `zh-TW-en`, `en-zh-TW` or `zh+en`: only a region is in capitals. @param {string} text */
export function parseDirection(text) {
  const [source, target = ""] = text.split(/[-+](?=[a-z])/);
  return { source, target, isBothWays: text.includes("+") };
}

/** @param {Direction} direction */
export function spellDirection({ source, target, isBothWays }) {
  return `${source}${isBothWays ? "+" : "-"}${target}`;
}

/** The one or two ways that it goes. @param {string} direction */
export function waysOf(direction) {
  const { source, target, isBothWays } = parseDirection(direction);
  return isBothWays ? [`${source}-${target}`, `${target}-${source}`] : [direction];
}

/** In a talk that goes both ways, whose turn a sentence is. @param {string} talk @param {string} way */
export function turnOf(talk, way) {
  if (!parseDirection(talk).isBothWays) return "";
  return isCaptions({ source: parseDirection(way).source, target: parseDirection(talk).source }) ? "first" : "second";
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
