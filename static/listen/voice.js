import { Player } from "../shared/player.js";
import { t } from "../shared/words.js";

/** @import { Skipped, Speech } from "../shared/protocol.js" */

/** A listener's voice. It is off until they ask for it, and marks the rows that it speaks or leaves out. */
export class Voice {
  static MARK_MS = 50;

  isOn = false;
  skipped = 0;
  /** @type {Player | null} */
  #player = null;
  /** @type {HTMLElement[]} */
  #marked = [];
  #marking = 0;

  /** Must be called from a click, or a phone stays silent. */
  toggle() {
    this.isOn = !this.isOn;
    this.silence();
    // Or an iPhone's ring switch would mute it.
    if (navigator.audioSession) navigator.audioSession.type = "playback";
    this.#player ??= new Player((rows) => this.#count(rows));
    void this.#player.context[this.isOn ? "resume" : "suspend"]();
    clearInterval(this.#marking);
    if (this.isOn) this.#marking = setInterval(() => this.#mark(), Voice.MARK_MS);
  }

  /** @param {Speech} speech @param {HTMLElement[]} rows */
  add(speech, rows) {
    if (this.isOn) this.#player?.add(speech, rows);
  }

  /** The server has given a phrase up. @param {Skipped} skipped @param {HTMLElement[]} rows */
  handleSkipped(skipped, rows) {
    // One that is `behind` was sent, perhaps before this listener asked for the voice.
    if (this.isOn && (skipped.reason !== "behind" || this.#player?.wasGiven(skipped))) this.#player?.handleSkipped(skipped, rows);
  }

  silence() {
    this.#player?.silence();
    this.#mark();
  }

  #mark() {
    const rows = this.#player?.playing?.rows ?? [];
    for (const row of [...this.#marked, ...rows]) row.classList.toggle("playing", rows.includes(row));
    this.#marked = rows;
  }

  /** @param {HTMLElement[]} rows */
  #count(rows) {
    this.skipped++;
    for (const row of rows) row.dataset.note = t("notSpoken");
  }
}
