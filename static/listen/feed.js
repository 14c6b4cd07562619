import { languagesOf, turnOf } from "../shared/direction.js";
import { MISSED, restOfTail, SIDES } from "../shared/text.js";

/** @import { Gap, ServerEvent, Texts } from "../shared/protocol.js" */
/** @import { Sentence } from "./sentence.js" */

/**
 * @typedef {object} Place How far a listener has come.
 * @property {string} session
 * @property {boolean} isOver Whether its end has been seen.
 * @property {string | null} after The last session whose end is known, or "" if none has ended. Unknown at first.
 * @property {number} nextTurn
 * @property {number} nextGap
 * @property {number | null} nextSegment Unknown until the first, for one who joins late.
 */

/** Makes sentences of the events. After a cut the server repeats what it has kept, and each is taken only once. */
export class Feed {
  /** The session's direction. */
  talk = "auto";
  #way = "auto";
  /** @type {Place} */
  place = { session: "", isOver: true, after: null, nextTurn: 0, nextGap: 0, nextSegment: null };
  /** The server has named the session on this connection. */
  #isConfirmed = false;
  /** This connection is the first, and the server is still repeating what came before it. */
  #isJoining = true;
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

  /** What to tell the server on connecting. @returns {Record<string, string>} */
  get bookmark() {
    return this.place.after === null ? {} : { after: this.place.after };
  }

  /** Goes on from before a reload. @param {Place} place @param {Sentence | undefined} newest */
  resume(place, newest) {
    [this.place, this.#open, this.#isJoining] = [place, newest?.isFinished === false ? newest : null, place.after === null];
  }

  handleLink() {
    this.#isConfirmed = false;
  }

  /** @param {ServerEvent} event */
  handle(event) {
    const { place } = this;
    if (event.type === "status" || event.type === "started" || event.type === "direction") this.talk = event.direction;
    if (event.type === "turn" || event.type === "segment" || (event.type === "partial" && !this.#open?.turns.length)) this.#way = event.direction;
    switch (event.type) {
      case "status":
        if (place.after === null || !event.last) place.after = event.last ?? "";
        return event.missed ? this.#markMissed() : undefined;
      case "started":
        [this.#isUntranslated, this.#isConfirmed] = [false, true];
        if (event.session === place.session) return;
        if (!place.isOver) this.#markMissed();
        if (place.session) this.#break = "newTalk";
        this.place = { ...place, session: event.session, isOver: false, nextTurn: 0, nextGap: 0, nextSegment: this.#isJoining ? null : 0 };
        return;
      case "pong":
        this.#isJoining = false;
        return place.isOver || this.#isConfirmed ? undefined : this.#markMissed();
      case "turn":
        if (event.i < place.nextTurn) return;
        place.nextTurn = event.i + 1;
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
        if (event.id < place.nextGap) return;
        place.nextGap = event.id + 1;
        return this.#onGap(event);
      case "notice":
        if (event.code === "no_translator") this.#isUntranslated = event.active;
        return;
      case "stopped":
        [place.isOver, place.after] = [true, place.session];
        return this.#close();
    }
  }

  /** A talk has ended unseen, and the server no longer has it. */
  #markMissed() {
    this.#close();
    this.place.isOver = true;
    this.#onGap(MISSED);
  }

  /** @param {Texts & { id: number, untranslated: boolean }} segment */
  #finish({ id, src, tgt, untranslated }) {
    const expected = this.place.nextSegment ?? id;
    if (id < expected) return;
    this.place.nextSegment = id + 1;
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
    const sentence = this.#open ?? { text: blank(), tail: blank(), languages: languagesOf(this.#way), turns: [], isFinished: false };
    if (this.#way !== "auto") Object.assign(sentence, { languages: languagesOf(this.#way), turn: turnOf(this.talk, this.#way) });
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
