import { setChildren } from "../shared/dom.js";

/**
 * Some lines of the overlay. They move up one at a time, each when a reader would have finished it, and so nothing
 * leaves unseen. Lengths are in ems, in which a Chinese character takes about as long to read as two letters.
 */
export class Column {
  /** 20 letters a second, which is faster than speech. Each line that waits adds to it, up to a limit. */
  static EMS_A_SECOND = 10;
  static HURRY = 0.25;
  static MOST_HURRY = 2.5;
  /** What the eye needs to get to the next line. */
  static LINGER_EMS = 3;

  /** How many lines have left at the top, and how far the reader has come, both from the first paragraph. */
  #top = 0;
  #read = 0;
  #box;
  #lines;

  /** @param {HTMLElement} box @param {number} lines */
  constructor(box, lines) {
    this.#box = box;
    this.#lines = lines;
  }

  /** @param {HTMLElement[]} paragraphs */
  set(paragraphs) {
    setChildren(this.#box, paragraphs);
    this.#scrollTo(Math.min(this.#top, this.#hidden(0)));
  }

  /** The reader has had this long. Says whether all has been read. @param {number} seconds */
  advance(seconds) {
    const lengths = this.#lengths();
    const upTo = (/** @type {number} */ line) => lengths.slice(0, line).reduce((sum, length) => sum + length, 0);
    const waiting = this.#hidden(this.#top);
    const pace = Column.EMS_A_SECOND * Math.min(Column.MOST_HURRY, 1 + Column.HURRY * waiting);
    this.#read = Math.min(this.#read + pace * seconds, upTo(this.#top + this.#lines));
    if (waiting && this.#read >= upTo(this.#top + 1)) this.#scrollTo(this.#top + 1);
    return !waiting && this.#read >= upTo(lengths.length);
  }

  skipToEnd() {
    this.#scrollTo(this.#hidden(0));
  }

  /** Whether the first paragraph has left at the top. */
  get hasSpentFirst() {
    return this.#box.children.length > 1 && this.#lengths(1).length <= this.#top;
  }

  /** To be called before a `set` that leaves the first paragraph out. */
  forgetFirst() {
    const lengths = this.#lengths(1);
    this.#top = Math.max(0, this.#top - lengths.length);
    this.#read = Math.max(0, lengths.reduce((read, length) => read - length, this.#read));
  }

  /** How many lines lie below the box, with this one at its top. @param {number} top */
  #hidden(top) {
    return Math.max(0, this.#lengths().length - this.#lines - top);
  }

  /** Of each line of the first so many paragraphs. */
  #lengths(paragraphs = Infinity) {
    const em = parseFloat(getComputedStyle(this.#box).fontSize);
    const lines = [...this.#box.children].slice(0, paragraphs).flatMap((paragraph) => [...paragraph.children[0].getClientRects()]);
    return lines.map(({ width }) => width / em + Column.LINGER_EMS);
  }

  /** @param {number} top */
  #scrollTo(top) {
    this.#top = top;
    this.#box.scrollTop = top * parseFloat(getComputedStyle(this.#box).lineHeight);
  }
}
