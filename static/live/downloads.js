import { explain } from "../shared/cause.js";
import { parseDirection, waysOf } from "../shared/direction.js";
import { $, setAttribute, setText } from "../shared/dom.js";
import { bytes, languageName, t } from "../shared/words.js";
import { obstacleTo } from "./offer.js";

/** @import { Progress, Status, Why } from "../shared/protocol.js" */
/** @import { Words } from "../shared/words.js" */
/** @import { SpeakerLink } from "./speaker-link.js" */

/** @typedef {{ title: string, amount?: string, share?: number, text?: string, said?: string, go?: Words, canCancel?: boolean }} Card */

const DOWNLOAD_FAULTS = ["download_failed", "download_cancelled", "no_room", "disk_full"];

/** @param {Why | null | undefined} why */
export function isDownloadFault(why) {
  return DOWNLOAD_FAULTS.includes(why?.kind ?? "");
}

/** How fast a download goes, by its last few seconds. */
class Speed {
  static WINDOW_MS = 8000;
  static STALLED_AFTER_MS = 6000;

  /** @type {{ at: number, done: number }[]} One for each change. */
  #samples = [];

  /** Bytes a second: 0 if it has stalled, and `null` if it is too soon to say. @param {number} now @param {number} done */
  measure(now, done) {
    const last = this.#samples.at(-1);
    // The next model starts again from nothing.
    if (last && done < last.done) this.#samples = [];
    if (done !== last?.done) this.#samples.push({ at: now, done });
    else if (now - last.at > Speed.STALLED_AFTER_MS) return 0;
    while (this.#samples.length > 2 && now - this.#samples[1].at > Speed.WINDOW_MS) this.#samples.shift();
    const [first] = this.#samples;
    return now - first.at > 1000 && done > first.done ? (1000 * (done - first.done)) / (now - first.at) : null;
  }
}

/** The cards for the engine's models and for the voice: what is needed, how far it has come, or why it has failed. */
export class Downloads {
  #speeds = { engine: new Speed(), voice: new Speed() };
  /** A stalled download is cancelled first, and asked for again once it has ended. */
  #retriesAfterCancel = false;
  #link;
  #direction = "";

  /** @param {SpeakerLink} link */
  constructor(link) {
    this.#link = link;
    for (const card of [$("#engine-download"), $("#voice-download")]) {
      $(".cancel", card).onclick = () => link.send({ type: "cancel" });
      $(".go", card).onclick = () => {
        this.#retriesAfterCancel = !$(".cancel", card).hidden;
        link.send(this.#retriesAfterCancel ? { type: "cancel" } : { type: "prepare", direction: this.#direction });
      };
    }
  }

  /** @param {Status | null} status @param {string} direction @param {boolean} wantsVoice */
  render(status, direction, wantsVoice) {
    this.#direction = direction;
    if (this.#retriesAfterCancel && [status?.state, status?.voice?.state].includes("failed")) {
      this.#retriesAfterCancel = !this.#link.send({ type: "prepare", direction });
    }
    const engine = status && (this.#cardOf("engine", status, status.models.missing) ?? Downloads.#need(status, direction));
    const voice = status?.voice && this.#cardOf("voice", status.voice, status.voice.missing);
    Downloads.#show($("#engine-download"), engine);
    Downloads.#show($("#voice-download"), voice && (wantsVoice || voice.canCancel) ? voice : null);
  }

  /** @param {"engine" | "voice"} part @param {Progress} progress @param {string[]} missing @returns {Card | null} */
  #cardOf(part, { state, done = 0, total = 0, why }, missing) {
    if (state !== "downloading") {
      this.#speeds[part] = new Speed();
      return isDownloadFault(why) ? Downloads.#failure(`${part}NotDownloaded`, why) : null;
    }
    const speed = this.#speeds[part].measure(performance.now(), done);
    const minutes = speed ? Math.ceil((total - done) / speed / 60) : 0;
    return {
      title: t(`${part}Downloading`),
      amount: [total && t("megabytes", Math.round(done / 1e6), Math.round(total / 1e6)), speed && t("speed", bytes(speed), minutes)].filter(Boolean).join(" · "),
      share: total ? done / total : 0,
      text: speed === 0 ? t("stalled") : missing.length ? t("missing", missing.join(", ")) : "",
      go: speed === 0 ? "retry" : undefined,
      canCancel: true,
    };
  }

  /** @param {Words} title @param {Why | undefined} why @returns {Card} */
  static #failure(title, why) {
    const { words, said } = explain(why, "");
    return { title: t(title), text: words, said, go: "retry" };
  }

  /** @param {Status} status @param {string} direction @returns {Card | null} */
  static #need(status, direction) {
    const way = waysOf(direction).find((way) => obstacleTo(status, way)) ?? "";
    const obstacle = ["ready", "running"].includes(status.state) && way !== "" && obstacleTo(status, way);
    const title = t("needsTranslator", languageName(parseDirection(way).target));
    if (obstacle === "engine") return { title, text: t("ruledOut", status.engine, `booth serve --engine auto --direction ${direction}`) };
    if (!obstacle) return null;
    const failed = status.reasons?.find(({ why }) => isDownloadFault(why));
    if (failed) return { ...Downloads.#failure("engineNotDownloaded", failed.why), title, amount: bytes(status.translator?.bytes ?? 0) };
    return { title, text: t("translatorSize", bytes(status.translator?.bytes ?? 0)), go: "download" };
  }

  /** @param {HTMLElement} node @param {Card | null | undefined} card */
  static #show(node, card) {
    node.hidden = !card;
    if (!card) return;
    setText($("strong", node), card.title);
    setText($(".amount", node), card.amount ?? "");
    setText($(".advice", node), card.text ?? "");
    setText($(".detail", node), card.said ?? "");
    setText($(".go", node), card.go ? t(card.go) : "");
    $(".go", node).hidden = !card.go;
    $(".cancel", node).hidden = !card.canCancel;
    $("progress", node).hidden = card.share === undefined;
    setAttribute($("progress", node), "value", card.share ?? 0);
  }
}
