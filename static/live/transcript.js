import { languagesOf, parseDirection, turnOf } from "../shared/direction.js";
import { $, $$, element, fromTemplate, setText } from "../shared/dom.js";
import { gapMark, MISSED, ownWords, restOfTail, SIDES } from "../shared/text.js";
import { languageName, t } from "../shared/words.js";

/** @import { Gap, Texts } from "../shared/protocol.js" */

/** @typedef {{ gap: Gap } | (Texts & { talk: string, direction: string, untranslated: boolean, isOpen: boolean })} KeptRow */

/** The text: one row for each sentence. Everything from the server goes in as text, never as markup. */
export class Transcript {
  /** Rows are grouped in sheets, and the browser skips full sheets that are out of sight. */
  static ROWS_IN_SHEET = 50;
  static REMEMBERED_TURNS = 512;
  static ANNOUNCED = 5;
  static NEAR_END_PX = 24;
  /** Some hours of talk, and well within what a browser stores. */
  static KEPT_ROWS = 5000;

  rows = 0;
  rowsWithAudio = 0;
  /** @type {HTMLElement[]} */
  playing = [];
  #reader = $("#reader");
  #list = $("#rows");
  /** The session's direction, and the way that its open sentence goes. */
  #talk = "auto";
  #way = "auto";
  /** The direction that the columns are headed with, and the language in which that is said. */
  #headings = { direction: "", lang: "" };
  /** @type {HTMLElement | null} The sentence that is still being spoken. */
  #open = null;
  #tail = { src: "", tgt: "" };
  /** @type {Map<number, HTMLElement>} */
  #rowOfTurn = new Map();
  #following = true;
  #scrollTop = 0;
  #scrollDue = false;

  constructor() {
    this.#reader.addEventListener("scroll", () => this.#handleScroll());
    new ResizeObserver(() => this.reflow()).observe(this.#reader);
    $("#latest").onclick = () => {
      this.#setFollowing(true);
      this.#reader.focus();
      this.#follow();
    };
  }

  /** The languages of the rows that follow. @param {string} direction */
  setDirection(direction) {
    this.#talk = direction;
    if (!(this.#open && this.#committed(this.#open))) this.#turnTo(direction.replace("+", "-"));
  }

  /** @param {string} way */
  #turnTo(way) {
    this.#way = way;
    if (this.#open && (this.#open.dataset.direction !== way || this.#open.dataset.talk !== this.#talk)) this.#label(this.#open);
  }

  /** @param {string} direction */
  setHeadings(direction) {
    const { lang } = document.documentElement;
    if (direction === this.#headings.direction && lang === this.#headings.lang) return;
    this.#headings = { direction, lang };
    for (const row of $$("#rows [data-direction]")) this.#name(row);
  }

  /** @returns {KeptRow[]} */
  pack() {
    return $$("#rows .row").slice(-Transcript.KEPT_ROWS).map((row) => {
      if (row.dataset.gap) return { gap: JSON.parse(row.dataset.gap) };
      const [src, tgt] = SIDES.map((side) => $(`.${side} span`, row).textContent);
      const { talk = "auto", direction = "auto" } = row.dataset;
      return { src, tgt, talk, direction, untranslated: $(".missing", row) !== null, isOpen: row === this.#open };
    });
  }

  /** @param {KeptRow[]} rows */
  unpack(rows) {
    for (const row of rows) {
      if ("gap" in row) this.addGap(row.gap);
      else {
        this.setDirection(row.talk);
        if (row.isOpen) this.addTurn({ ...row, i: -1 });
        else this.endSentence(row);
      }
    }
    $("#announcer").replaceChildren();
  }

  /** @param {Texts & { i: number, direction: string }} turn */
  addTurn(turn) {
    this.#turnTo(turn.direction);
    const row = this.#openRow();
    for (const side of SIDES.filter((side) => turn[side])) {
      $(`.${side} span`, row).append(turn[side]);
      this.#tail[side] = restOfTail(this.#tail[side], turn[side]);
    }
    this.#rowOfTurn.set(turn.i, row);
    this.#rowOfTurn.delete(turn.i - Transcript.REMEMBERED_TURNS);
    this.setTail(this.#tail);
  }

  /** @param {Texts & { direction?: string }} tail */
  setTail({ src, tgt, direction }) {
    if (direction && !(this.#open && this.#committed(this.#open))) this.#turnTo(direction);
    this.#tail = { src, tgt };
    const row = src || tgt ? this.#openRow() : this.#open;
    if (!row) return;
    for (const side of SIDES) setText($(`.${side} .tail`, row), this.#tail[side]);
    if (!row.textContent) {
      row.remove();
      this.#open = null;
      if (--this.rows === 0) this.#list.replaceChildren();
    }
    this.#follow();
  }

  /** @param {Texts & { direction: string, untranslated: boolean }} segment */
  endSentence(segment) {
    this.#turnTo(segment.direction);
    const [row, tail] = [this.#openRow(), this.#tail];
    // The translations differ only if a long cut lost some of the turns.
    for (const side of SIDES) setText($(`.${side} span`, row), segment[side]);
    this.#closeRow();
    this.setTail(tail);

    const spoken = $(segment.tgt ? ".tgt" : ".src", row);
    if (segment.untranslated) $(".tgt", row).append(ownWords("notTranslated", "missing"));
    Transcript.#announce(spoken);
  }

  /** It goes in front of the open sentence, which is later. @param {Gap} gap */
  addGap(gap) {
    const row = element("div", { className: "row" }, gapMark(gap));
    row.dataset.gap = JSON.stringify(gap);
    if (this.#open) this.#open.before(row);
    else this.#sheetWithRoom().append(row);
    this.rows++;
    Transcript.#announce($("span", row));
    this.#follow();
  }

  /** @param {HTMLElement} words */
  static #announce({ textContent, lang }) {
    const announcer = $("#announcer");
    announcer.append(element("p", { lang }, textContent));
    if (announcer.children.length > Transcript.ANNOUNCED) announcer.children[0].remove();
  }

  /** The text stays, and the next session begins a row of its own. */
  endSession() {
    this.#closeRow();
    this.#rowOfTurn.clear();
  }

  /** The session is over for this page, and what it has last said may not be all. */
  markCut() {
    this.endSession();
    if (this.rows) this.addGap(MISSED);
  }

  /** @param {number[]} turns */
  rowsOf(turns) {
    return [...new Set(turns.flatMap((turn) => this.#rowOfTurn.get(turn) ?? []))];
  }

  /** The last few rows. @param {number} count */
  newest(count) {
    const sheet = this.#list.lastElementChild;
    return [...(sheet?.previousElementSibling?.children ?? []), ...(sheet?.children ?? [])].slice(-count);
  }

  /** @param {HTMLElement[]} rows */
  markVoiced(rows) {
    this.rowsWithAudio += rows.filter((row) => !row.classList.contains("voiced")).length;
    for (const row of rows) row.classList.add("voiced");
  }

  /** @param {HTMLElement[]} rows */
  markSkipped(rows) {
    for (const row of rows) row.dataset.note = t("notSpoken");
  }

  /** @param {HTMLElement[]} rows */
  markPlaying(rows) {
    for (const row of [...this.playing, ...rows]) row.classList.toggle("playing", rows.includes(row));
    this.playing = rows;
  }

  /** The size, the width or the interface's language has changed. */
  reflow() {
    this.#list.style.minHeight = "";
    // If that scrolls the text, it is not the reader's doing.
    this.#scrollTop = this.#reader.scrollTop;
    this.#follow();
  }

  #openRow() {
    if (this.#open) return this.#open;
    this.rows++;
    this.#open = this.#sheetWithRoom().appendChild(fromTemplate("#row-template"));
    this.#label(this.#open);
    return this.#open;
  }

  #sheetWithRoom() {
    const last = this.#list.lastElementChild;
    if (last && last.children.length < Transcript.ROWS_IN_SHEET) return last;
    last?.classList.add("full");
    return this.#list.appendChild(element("div", { className: "sheet" }));
  }

  #closeRow() {
    this.setTail({ src: "", tgt: "" });
    this.#open?.normalize();
    this.#open = null;
  }

  /** @param {HTMLElement} row */
  #label(row) {
    const [languages, turn] = [languagesOf(this.#way), turnOf(this.#talk, this.#way)];
    Object.assign(row.dataset, { talk: this.#talk, direction: this.#way }, turn && { turn });
    for (const side of SIDES) $(`.${side}`, row).lang = languages[side];
    row.classList.toggle("captions", languages.isCaptions);
    this.#name(row);
  }

  /** @param {HTMLElement} row */
  #name(row) {
    const { direction = "" } = row.dataset;
    const { source, target } = parseDirection(direction);
    for (const [side, code] of [["src", source], ["tgt", target]]) {
      if (direction === this.#headings.direction || row.dataset.turn || !code) delete $(`.${side}`, row).dataset.name;
      else $(`.${side}`, row).dataset.name = languageName(code);
    }
  }

  /** @param {HTMLElement} row */
  #committed(row) {
    return SIDES.some((side) => $(`.${side} span`, row).textContent);
  }

  #follow() {
    if (this.#scrollDue) return;
    this.#scrollDue = true;
    requestAnimationFrame(() => {
      this.#scrollDue = false;
      this.#handleScroll();
      // The list never gets shorter, or a tail that shrinks would pull the text above it back down.
      this.#list.style.minHeight = `${this.#list.offsetHeight}px`;
      if (this.#following && this.rows) this.#reader.scrollTop = this.#reader.scrollHeight;
      this.#scrollTop = this.#reader.scrollTop;
    });
  }

  #handleScroll() {
    const { scrollTop, scrollHeight, clientHeight } = this.#reader;
    if (scrollHeight - scrollTop - clientHeight < Transcript.NEAR_END_PX) this.#setFollowing(true);
    else if (scrollTop < this.#scrollTop && this.rows) this.#setFollowing(false);
    this.#scrollTop = scrollTop;
  }

  /** @param {boolean} following */
  #setFollowing(following) {
    this.#following = following;
    $("#latest").hidden = following;
  }
}
