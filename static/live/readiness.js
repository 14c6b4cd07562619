import { $, setText } from "../shared/dom.js";
import { t } from "../shared/words.js";

/** @import { Source, Status } from "../shared/protocol.js" */
/** @import { Session } from "./session.js" */

/**
 * What stands in for the text until there is some.
 * @param {Status | null} status @param {Session} session @param {Source} source @param {boolean} isTranslated
 */
export function renderWelcome(status, session, source, isTranslated) {
  /** @type {Source | "firstRun" | "listening" | "playback" | "buffering" | "loading"} */
  let scene = source;
  if (session.isLive) scene = source === "mic" ? "listening" : "playback";
  else if (session.phase !== "idle") scene = source === "system" ? "loading" : "buffering";
  if (status?.state === "downloading") scene = "firstRun";
  setText($("#welcome-title"), t(`${scene}Title`));
  setText($("#welcome-text"), t(scene === source && !isTranslated ? "captionsText" : `${scene}Text`));
  $("#privacy").hidden = !status?.dump;
  setText($("#dump-folder"), status?.dump ?? "");
  $("#why-engine").hidden = !status?.reasons?.length;
  setText($("#why-engine"), t("whyEngine", status?.engine ?? ""));
}
