import { isCaptions, parseDirection, spellDirection } from "../shared/direction.js";
import { $, $select, element, fillSelect, setAttribute, setText } from "../shared/dom.js";
import { languageName, t } from "../shared/words.js";

/** @import { Direction } from "../shared/direction.js" */

/** Offers hundreds of directions as two short questions: from what, and into what. */
export class LanguagePicker {
  static FIRST = ["zh", "zh-TW", "en", "auto"];

  #source = $select("#source");
  #target = $select("#target");
  #swap = /** @type {HTMLButtonElement} */ ($("#swap"));
  /** @type {Direction[]} */
  #offered = [];
  #isBothWays = false;

  /** @param {(direction: string) => void} onChoose */
  constructor(onChoose) {
    const choose = (/** @type {Direction} */ way) => onChoose(spellDirection({ ...way, isBothWays: this.#isBothWays && LanguagePicker.#canReturn(way) }));
    $("#both-ways").onclick = () => onChoose(spellDirection({ ...this.#pair, isBothWays: !this.#isBothWays }));
    this.#source.onchange = () => choose(this.#bestFrom(this.#source.value));
    this.#target.onchange = () => choose({ source: this.#source.value, target: this.#target.value });
    this.#swap.onclick = () => choose({ source: this.#target.value, target: this.#source.value });
  }

  /** @param {string[]} directions @param {string} chosen */
  render(directions, chosen) {
    this.#offered = directions.map(parseDirection);
    const { source, target, isBothWays } = parseDirection(chosen);
    this.#isBothWays = isBothWays;
    setAttribute($("#both-ways"), "aria-pressed", isBothWays);
    setAttribute($("#both-ways"), "title", t("bothWays"));
    setText($("#source-name"), t(isBothWays ? "between" : "from"));
    setText($("#target-name"), t(isBothWays ? "and" : "into"));
    const targetName = (/** @type {string} */ code) => (code === source ? t("captionsOnly") : languageName(code));
    LanguagePicker.#fill(this.#source, this.#offered.map((offer) => offer.source), source, languageName);
    LanguagePicker.#fill(this.#target, this.#targetsOf(source), target, targetName);
    this.#swap.disabled = source === target || !this.#targetsOf(target).includes(source);
  }

  /** The two languages on show, or if they are not two, Chinese and English. */
  get #pair() {
    const way = { source: this.#source.value, target: this.#target.value };
    return LanguagePicker.#canReturn(way) ? way : { source: "zh", target: "en" };
  }

  /** @param {Direction} way */
  static #canReturn(way) {
    return way.source !== "auto" && !isCaptions(way);
  }

  /** @param {string} source */
  #targetsOf(source) {
    return this.#offered.filter((offer) => offer.source === source).map((offer) => offer.target);
  }

  /** Keeps the target where it can, and prefers a translation to captions. @param {string} source */
  #bestFrom(source) {
    const targets = this.#targetsOf(source);
    const liked = [this.#target.value, ...LanguagePicker.FIRST, ...targets];
    return { source, target: liked.find((target) => targets.includes(target) && !isCaptions({ source, target })) ?? targets[0] };
  }

  /** @param {HTMLSelectElement} select @param {string[]} offered @param {string} chosen @param {(code: string) => string} nameOf */
  static #fill(select, offered, chosen, nameOf) {
    const codes = [...new Set([...offered, chosen])];
    const option = (/** @type {string} */ code) => new Option(nameOf(code), code);
    const first = LanguagePicker.FIRST.filter((code) => codes.includes(code)).map(option);
    const rest = codes.filter((code) => !LanguagePicker.FIRST.includes(code)).map(option);
    const { compare } = new Intl.Collator(document.documentElement.lang);
    rest.sort((a, b) => compare(a.text, b.text));
    const grouped = rest.length > 1 ? [element("optgroup", { label: t("allLanguages") }, ...rest)] : rest;
    fillSelect(select, [...first, ...grouped], chosen);
  }
}
