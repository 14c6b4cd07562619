import { languagesOf } from "../shared/direction.js";
import { $, element } from "../shared/dom.js";
import { applyLook, speakersLook } from "../shared/look.js";
import { lookUp, t } from "../shared/words.js";
import { Column } from "./column.js";
import { Feed } from "./feed.js";
import { ListenerLink } from "./listener-link.js";
import { hasText, paragraph, sideIn } from "./sentence.js";

/** @import { Texts } from "../shared/protocol.js" */
/** @import { Sentence } from "./sentence.js" */

/** One language's sentences, from the first that has not left the screen. */
class Track {
  /** More than this wait only after a long cut, and the stream has moved on by then. */
  static MOST_SENTENCES = 30;

  /** @type {Sentence[]} */
  sentences = [];
  #sideOf;

  /** @param {HTMLElement} box @param {number} lines @param {(sentence: Sentence) => keyof Texts | null} sideOf */
  constructor(box, lines, sideOf) {
    this.column = new Column(box, lines);
    this.#sideOf = sideOf;
  }

  /** @param {Sentence} sentence */
  show(sentence) {
    const side = this.#sideOf(sentence);
    this.sentences = this.sentences.filter((other) => other !== sentence);
    if (side && hasText(sentence, [side])) this.sentences.push(sentence);
    if (this.sentences.length > Track.MOST_SENTENCES) this.sentences.splice(1, Track.MOST_SENTENCES / 2, gapSentence());
    this.#render();
  }

  /** Says whether all has been read. @param {number} seconds */
  advance(seconds) {
    const isRead = this.column.advance(seconds);
    if (this.column.hasSpentFirst) this.#dropFirst();
    return isRead;
  }

  dropFinished() {
    while (this.sentences[0]?.isFinished) this.#dropFirst();
  }

  #dropFirst() {
    this.column.forgetFirst();
    this.sentences.shift();
    this.#render();
  }

  #render() {
    this.column.set(this.sentences.map((sentence) => paragraph(sentence, this.#sideOf(sentence) ?? "src")));
  }
}

/** As subtitles mark it, in no language, since viewers may not read the interface's. @returns {Sentence} */
function gapSentence() {
  return { text: { src: "[…]", tgt: "[…]" }, tail: { src: "", tgt: "" }, languages: languagesOf("en-en"), turns: [], isFinished: true };
}

/** The newest lines over a video. It shows no notices, since they would go out in the stream. */
class Overlay {
  /** Each number of the query: its least, its default and its most. */
  static NUMBERS = { size: [12, 40, 200], lines: [1, 2, 10], hold: [0, 8, 3600] };
  static TICK_MS = 100;

  #box = $("#overlay");
  #tracks;
  #holdMs;
  /** Until the server has said all that it repeats to a newcomer. */
  #isJoining = true;
  #tickedAt = performance.now();
  #busyAt = performance.now();

  /** Throws words for the user if the query is wrong. @param {URLSearchParams} query */
  constructor(query) {
    const known = [...Object.keys(Overlay.NUMBERS), "text"];
    const unknown = [...query.keys()].find((name) => !known.includes(name));
    if (unknown !== undefined) throw new Error(t("badOption", unknown, known.join(", ")));
    const [size, lines, hold] = Object.entries(Overlay.NUMBERS).map(([name, [least, usual, most]]) => {
      const value = Number(query.get(name) || usual);
      if (!Number.isInteger(value) || value < least || value > most) throw new Error(t("badNumber", name, least, most));
      return value;
    });
    const text = query.get("text") || "translation";
    const language = lookUp("languages", text) ? text : "";
    if (!language && !["translation", "source", "both"].includes(text)) throw new Error(t("badText"));
    this.#holdMs = hold * 1000 || Infinity;
    this.#box.style.cssText = `--size: ${size}px; --lines: ${lines}; visibility: hidden`;
    $(".src", this.#box).hidden = text !== "both";
    const mainSide = (/** @type {Sentence} */ sentence) => (text === "source" ? "src" : sideIn(sentence, language));
    this.#tracks = [
      new Track($(".tgt", this.#box), lines, mainSide),
      new Track($(".src", this.#box), lines, (sentence) => (text === "both" && mainSide(sentence) === "tgt" ? "src" : null)),
    ];
    setInterval(() => this.#tick(), Overlay.TICK_MS);
  }

  /** @param {Sentence} sentence */
  show(sentence) {
    if (!hasText(sentence) && !this.#tracks.some((track) => track.sentences.includes(sentence))) return;
    for (const track of this.#tracks) track.show(sentence);
    if (!this.#isJoining) this.#wake();
  }

  showGap() {
    const open = new Set(this.#tracks.flatMap((track) => track.sentences).filter(({ isFinished }) => !isFinished));
    for (const sentence of [gapSentence(), ...open]) this.show(sentence);
  }

  /** What was said before the overlay came has been on the screen already, and may have cleared long ago. */
  handleCaughtUp() {
    if (!this.#isJoining) return;
    this.#isJoining = false;
    for (const track of this.#tracks) {
      if (this.#holdMs < Infinity) track.dropFinished();
      track.column.skipToEnd();
    }
    if (this.#holdMs === Infinity) this.#wake();
  }

  #wake() {
    this.#busyAt = performance.now();
    this.#box.style.visibility = "";
  }

  #tick() {
    const [before, now] = [this.#tickedAt, (this.#tickedAt = performance.now())];
    if (this.#box.style.visibility) return;
    const areRead = this.#tracks.map((track) => track.advance((now - before) / 1000));
    if (!areRead.every(Boolean)) this.#busyAt = Math.max(this.#busyAt, now + Overlay.TICK_MS * 2 - this.#holdMs);
    if (now - this.#busyAt < this.#holdMs) return;
    this.#box.style.visibility = "hidden";
    for (const track of this.#tracks) track.dropFinished();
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
    new ListenerLink({
      query: () => ({ ...feed.bookmark, overlay: "1" }),
      onEvent: (event) => {
        feed.handle(event);
        if (event.type === "pong") overlay.handleCaughtUp();
      },
      onChange: () => feed.handleLink(),
    });
  } catch (error) {
    $("#overlay").replaceChildren(element("p", { className: "notice" }, /** @type {Error} */ (error).message));
  }
}
