import { languagesOf } from "../shared/direction.js";
import { $, element, setChildren } from "../shared/dom.js";
import { applyLook, speakersLook } from "../shared/look.js";
import { t } from "../shared/words.js";
import { Feed } from "./feed.js";
import { ListenerLink } from "./listener-link.js";
import { hasText, paragraph } from "./sentence.js";

/** @import { Sentence } from "./sentence.js" */

/** The newest lines over a video. It shows no notices, since they would go out in the stream. */
class Overlay {
  /** Each number of the query: its least, its default and its most. */
  static NUMBERS = { size: [12, 40, 200], lines: [1, 2, 10], hold: [0, 8, 3600] };

  #box = $("#overlay");
  /** @type {Sentence[]} */
  #recent = [];
  #clearing = 0;

  /** Throws words for the user if the query is wrong. @param {URLSearchParams} query */
  constructor(query) {
    const [size, lines, hold] = Object.entries(Overlay.NUMBERS).map(([name, [least, usual, most]]) => {
      const value = Number(query.get(name) || usual);
      if (!Number.isInteger(value) || value < least || value > most) throw new Error(t("badNumber", name, least, most));
      return value;
    });
    this.lines = lines;
    this.holdMs = hold * 1000;
    this.text = query.get("text") || "translation";
    if (!["translation", "source", "both"].includes(this.text)) throw new Error(t("badText"));
    this.#box.style.cssText = `--size: ${size}px; --lines: ${lines}`;
    $(".src", this.#box).hidden = this.text !== "both";
  }

  /** @param {Sentence} sentence */
  show(sentence) {
    const earlier = this.#recent.filter((other) => other !== sentence);
    if (!hasText(sentence) && earlier.length === this.#recent.length) return;
    this.#recent = [...earlier.slice(-this.lines), sentence].filter((recent) => hasText(recent));
    this.#render();
    clearTimeout(this.#clearing);
    if (!this.holdMs) return;
    this.#clearing = setTimeout(() => {
      this.#recent = [];
      this.#render();
    }, this.holdMs);
  }

  /** As subtitles mark it, in no language, since viewers may not read the interface's. */
  showGap() {
    const open = this.#recent.filter(({ isFinished }) => !isFinished);
    this.show({ text: { src: "[…]", tgt: "[…]" }, tail: { src: "", tgt: "" }, languages: languagesOf("en-en"), turns: [], isFinished: true });
    for (const sentence of open) this.show(sentence);
  }

  #render() {
    /** @type {Element[][]} */
    const [main, beneath] = [[], []];
    for (const sentence of this.#recent) {
      const side = this.text === "source" || sentence.languages.isCaptions ? "src" : "tgt";
      if (hasText(sentence, [side])) main.push(paragraph(sentence, side));
      if (this.text === "both" && side === "tgt" && hasText(sentence, ["src"])) beneath.push(paragraph(sentence, "src"));
    }
    setChildren(this.#box.children[0], main);
    setChildren(this.#box.children[1], beneath);
  }
}

/** The page at /overlay. */
export function startOverlay() {
  document.documentElement.classList.add("overlay");
  applyLook(speakersLook());
  $("#overlay").hidden = false;
  try {
    const overlay = new Overlay(new URLSearchParams(location.search));
    const feed = new Feed((sentence) => overlay.show(sentence), () => overlay.showGap());
    new ListenerLink({ onEvent: (event) => feed.handle(event), onChange: () => {} });
  } catch (error) {
    $("#overlay").replaceChildren(element("p", { className: "notice" }, /** @type {Error} */ (error).message));
  }
}
