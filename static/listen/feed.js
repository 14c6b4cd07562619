import { languagesOf } from "../shared/direction.js";
import { restOfTail, SIDES } from "../shared/text.js";

/** @import { Gap, ServerEvent, Texts } from "../shared/protocol.js" */
/** @import { Sentence } from "./sentence.js" */

/** Makes sentences of the events. After a cut the server repeats the last twenty, and each is taken only once. */
export class Feed {
  languages = languagesOf("auto");
  #session = "";
  #nextTurn = 0;
  #nextGap = 0;
  /** @type {number | null} Unknown until the first, for one who joins late. */
  #nextSegment = null;
  /** @type {Sentence | null} */
  #open = null;
  /** @type {Sentence["after"]} */
  #break;
  #isUntranslated = false;
  #onChange;
  #onGap;

  /**
   * @param {(sentence: Sentence) => void} onChange It is always the newest that changes. One with no text is gone.
   * @param {(gap: Gap) => void} onGap It lies before the sentence that is open.
   */
  constructor(onChange, onGap) {
    this.#onChange = onChange;
    this.#onGap = onGap;
  }

  /** @param {ServerEvent} event */
  handle(event) {
    if ("direction" in event) this.languages = languagesOf(event.direction);
    switch (event.type) {
      case "started":
        this.#isUntranslated = false;
        if (event.session === this.#session) return;
        this.#close();
        if (this.#session) this.#break = "newTalk";
        [this.#session, this.#nextTurn, this.#nextGap, this.#nextSegment] = [event.session, 0, 0, null];
        return;
      case "turn":
        if (event.i < this.#nextTurn) return;
        this.#nextTurn = event.i + 1;
        return this.#change(({ text, tail, turns }) => {
          turns.push(event.i);
          for (const side of SIDES.filter((side) => event[side])) {
            text[side] += event[side];
            tail[side] = restOfTail(tail[side], event[side]);
          }
        });
      case "partial":
        return this.#change((sentence) => (sentence.tail = { src: event.src, tgt: event.tgt }));
      case "segment":
        return this.#finish(event);
      case "gap":
        if (event.id < this.#nextGap) return;
        this.#nextGap = event.id + 1;
        return this.#onGap(event);
      case "notice":
        if (event.code === "no_translator") this.#isUntranslated = event.active;
        return;
      case "stopped":
        return this.#close();
    }
  }

  /** @param {Texts & { id: number, untranslated: boolean }} segment */
  #finish({ id, src, tgt, untranslated }) {
    const expected = this.#nextSegment ?? id;
    if (id < expected) return;
    this.#nextSegment = id + 1;
    if (id > expected) this.#break = "missed";
    const tail = this.#open?.tail;
    this.#change((sentence) => Object.assign(sentence, { text: { src, tgt }, tail: { src: "", tgt: "" }, isFinished: true, untranslated }));
    if (tail) this.#change((next) => (next.tail = tail));
  }

  #close() {
    if (this.#open) this.#change((sentence) => Object.assign(sentence, { tail: { src: "", tgt: "" }, isFinished: true }));
  }

  /** @param {(sentence: Sentence) => unknown} edit */
  #change(edit) {
    const blank = () => ({ src: "", tgt: "" });
    const sentence = this.#open ?? { text: blank(), tail: blank(), languages: this.languages, turns: [], isFinished: false };
    if (!sentence.turns.length) sentence.languages = this.languages;
    edit(sentence);
    if (this.#break) sentence.after = this.#break;
    if (sentence.isFinished) this.#break = undefined;
    // With no translation to come, the spoken words take its place.
    const isBare = !sentence.text.tgt.trim() && !sentence.tail.tgt && (sentence.isFinished || this.#isUntranslated);
    if (isBare) sentence.languages = { ...sentence.languages, isCaptions: true };
    this.#open = sentence.isFinished ? null : sentence;
    this.#onChange(sentence);
  }
}
