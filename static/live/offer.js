import { isCaptions, parseDirection } from "../shared/direction.js";

/** @import { Status } from "../shared/protocol.js" */

/** What the picker shows. English into Chinese is half of what booth is for, so it is there with its reason. @param {Status | null} status */
export function directionsOnShow(status) {
  const { directions = [], translator } = status ?? {};
  return [...new Set([...directions, ...(translator?.directions ?? []), ...(directions.includes("en-en") ? ["en-zh"] : [])])];
}

/** What stands between `direction` and its translation, if anything. @param {Status} status @param {string} direction */
export function obstacleTo(status, direction) {
  if (status.translator?.directions.includes(direction)) return "download";
  return status.directions.includes(direction) || isCaptions(parseDirection(direction)) ? null : "engine";
}

/** @param {Status | null} status @param {string} direction */
export function isTranslated(status, direction) {
  return !isCaptions(parseDirection(direction)) && !(status && obstacleTo(status, direction));
}
