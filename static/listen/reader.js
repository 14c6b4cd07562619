import { $, element, setChildren } from "../shared/dom.js";
import { gapMark, SIDES } from "../shared/text.js";
import { t } from "../shared/words.js";
import { hasText, paragraph, sideIn } from "./sentence.js";

/** @import { Gap } from "../shared/protocol.js" */
/** @import { Sentence } from "./sentence.js" */

/** The captions as rows to read, and to scroll back through. */
export class Reader {
  /** A page may be left open for days. */
  static MOST_ROWS = 1000;
  static NEAR_END_PX = 24;
  /** A screen reader is not read the sentences that come in a burst on joining. */
  static ANNOUNCE_AFTER_MS = 150;

  #box = $("#reader");
  #list = $("#rows");
  /** @type {{ sentence: Sentence, block: HTMLElement, row: HTMLElement }[]} */
  #shown = [];
  /** @type {WeakMap<Element, Sentence | Gap>} What each child of the list shows. */
  #contents = new WeakMap();
  #following = true;
  #scrollTop = 0;
  #announcement = 0;
  /** The one language in which a talk that goes both ways is read, if one is chosen. */
  #language = "";

  constructor() {
    this.#box.addEventListener("scroll", () => this.#handleScroll());
    const observer = new ResizeObserver(() => this.#follow());
    for (const part of [this.#box, this.#list]) observer.observe(part);
    $("#latest").onclick = () => {
      this.#box.focus();
      this.#box.scrollTop = this.#box.scrollHeight;
    };
  }

  get isEmpty() {
    return !this.#list.children.length;
  }

  pack() {
    return [...this.#list.children].flatMap((child) => this.#contents.get(child) ?? []);
  }

  /** Returns the newest sentence. @param {(Sentence | Gap)[]} contents */
  unpack(contents) {
    for (const content of contents) this["reason" in content ? "showGap" : "show"](/** @type {Sentence & Gap} */ (content));
    return this.#shown.at(-1)?.sentence;
  }

  /** @param {Sentence} sentence */
  show(sentence) {
    let newest = this.#shown.at(-1);
    if (newest?.sentence !== sentence) {
      if (!hasText(sentence)) return;
      const row = element("div", { className: "row texts" });
      this.#shown.push((newest = { sentence, row, block: this.#list.appendChild(element("div", {}, row)) }));
      this.#contents.set(newest.block, sentence);
      this.#trim();
    }
    const { block, row } = newest;
    if (!hasText(sentence)) return this.#shown.pop()?.block.remove();
    if (sentence.after && block.firstChild === row && this.#shown.length > 1) {
      block.prepend(element("p", { className: "break" }, t(sentence.after)));
      $(".break", block).dataset.text = sentence.after;
    }
    this.#fill(row, sentence);
    if (sentence.isFinished) this.#announce(paragraph(sentence, sideIn(sentence, sentence.turn && this.#language)));
  }

  /** @param {string} language */
  readIn(language) {
    if (language === this.#language) return;
    this.#language = language;
    for (const { row, sentence } of this.#shown) this.#fill(row, sentence);
  }

  /** @param {HTMLElement} row @param {Sentence} sentence */
  #fill(row, sentence) {
    const isInOne = Boolean(sentence.turn && this.#language);
    if (sentence.turn) row.dataset.turn = sentence.turn;
    row.classList.toggle("captions", sentence.languages.isCaptions || isInOne);
    const sides = (isInOne ? [sideIn(sentence, this.#language)] : SIDES).map((side) => paragraph(sentence, side));
    // Whichever side it is, it is styled as the only one of captions.
    setChildren(row, isInOne ? [Object.assign(sides[0], { className: "src" })] : sides);
  }

  /** @param {Gap} gap */
  showGap(gap) {
    const [mark, newest] = [gapMark(gap), this.#shown.at(-1)];
    const row = element("div", { className: "row" }, mark);
    this.#contents.set(row, gap);
    if (newest && !newest.sentence.isFinished) newest.block.before(row);
    else this.#list.append(row);
    this.#trim();
    this.#announce(gapMark(gap));
  }

  #trim() {
    if (this.#list.children.length <= Reader.MOST_ROWS) return;
    if (this.#shown[0]?.block === this.#list.firstChild) this.#shown.shift();
    this.#list.firstChild?.remove();
  }

  /** The rows of the running talk that have any of these turns. @param {number[]} turns */
  rowsOf(turns) {
    const rows = [];
    for (const { sentence, row } of [...this.#shown].reverse()) {
      if (sentence.turns.some((turn) => turns.includes(turn))) rows.push(row);
      if (sentence.after === "newTalk" || sentence.turns[0] <= turns[0]) break;
    }
    return rows;
  }

  /** @param {HTMLElement} words */
  #announce(words) {
    clearTimeout(this.#announcement);
    this.#announcement = setTimeout(() => $("#announcer").replaceChildren(words), Reader.ANNOUNCE_AFTER_MS);
  }

  #follow() {
    if (this.#following && !this.isEmpty) this.#box.scrollTop = this.#box.scrollHeight;
    this.#scrollTop = this.#box.scrollTop;
  }

  #handleScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.#box;
    if (scrollHeight - scrollTop - clientHeight < Reader.NEAR_END_PX) this.#following = true;
    else if (scrollTop < this.#scrollTop && !this.isEmpty) this.#following = false;
    this.#scrollTop = scrollTop;
    $("#latest").hidden = this.#following;
  }
}
