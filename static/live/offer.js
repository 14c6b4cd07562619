import { isCaptions, parseDirection, waysOf } from "../shared/direction.js";

/** @import { Status } from "../shared/protocol.js" */

/** What the picker shows. English into Chinese is half of what booth is for, so it is there with its reason. @param {Status | null} status */
export function directionsOnShow(status) {
  const { directions = [], translator } = status ?? {};
  return [...new Set([...directions, ...(translator?.directions ?? []), ...(directions.includes("en-en") ? ["en-zh"] : [])])];
}

/** @param {Status | null} status @param {string} direction */
export function isOnShow(status, direction) {
  return directionsOnShow(status).includes(waysOf(direction)[0]) && (Boolean(status?.both_ways) || !parseDirection(direction).isBothWays);
}

/** What stands between a one-way `direction` and its translation, if anything. @param {Status} status @param {string} direction */
export function obstacleTo(status, direction) {
  if (status.translator?.directions.includes(direction)) return "download";
  return status.directions.includes(direction) || isCaptions(parseDirection(direction)) ? null : "engine";
}

/** Whether any way of it is. @param {Status | null} status @param {string} direction */
export function isTranslated(status, direction) {
  return !isCaptions(parseDirection(direction)) && waysOf(direction).some((way) => !(status && obstacleTo(status, way)));
}
