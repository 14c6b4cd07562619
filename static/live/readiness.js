import { $, setAttribute, setText } from "../shared/dom.js";
import { t } from "../shared/words.js";

/** @import { Progress, Source, Status } from "../shared/protocol.js" */
/** @import { Session } from "./session.js" */

/** What stands in for the text until there is some. @param {Status | null} status @param {Session} session @param {Source} source */
export function renderWelcome(status, session, source) {
  /** @type {Source | "firstRun" | "listening" | "playback" | "buffering" | "loading"} */
  let scene = source;
  if (session.isLive) scene = source === "mic" ? "listening" : "playback";
  else if (session.phase !== "idle") scene = source === "system" ? "loading" : "buffering";
  if (status?.state === "downloading") scene = "firstRun";
  setText($("#welcome-title"), t(`${scene}Title`));
  setText($("#welcome-text"), t(`${scene}Text`));
  $("#privacy").hidden = !status?.dump;
  setText($("#dump-folder"), status?.dump ?? "");
  $("#why-engine").hidden = !status?.choices?.length;
  setText($("#why-engine"), t("whyEngine", status?.engine ?? ""));
}

/** @param {HTMLElement} card @param {Progress | null | undefined} progress @param {string[]} [missing] */
export function renderDownload(card, progress, missing = []) {
  card.hidden = progress?.state !== "downloading";
  if (card.hidden) return;
  const { done = 0, total = 0 } = progress ?? {};
  setAttribute($("progress", card), "value", total ? done / total : 0);
  setText($("span", card), total ? t("megabytes", Math.round(done / 1e6), Math.round(total / 1e6)) : "");
  setText($("p", card), missing.length ? t("missing", missing.join(", ")) : "");
}
