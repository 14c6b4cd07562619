import { languagesOf, turnOf } from "../shared/direction.js";
import { $, $$, element, setChildren, setText } from "../shared/dom.js";
import { gapMark, ownWords, SIDES } from "../shared/text.js";
import { seconds, t } from "../shared/words.js";
import { ask, Failure, pathOf } from "./api.js";
import { clock, damageOf, directionName, factsOf, hintOf, nameOf } from "./wording.js";

/** @import { Gap } from "../shared/protocol.js" */
/** @import { Sentence, Session } from "./api.js" */

/** One session's sentences, each of which can be heard again. */
export class Transcript {
  /** @type {Session | null} */
  session = null;
  /** @type {(Sentence | Gap)[]} In order of time. */
  #stretches = [];
  #list = $("#sentences");
  /** What the rows were made for. While it holds, a running session only adds to them. */
  #madeFor = "";
  #audio = new Audio();
  /** @type {HTMLElement | null} */
  #playing = null;

  constructor() {
    this.#audio.onended = () => this.#stop();
    this.#list.onclick = ({ target }) => {
      const row = /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest(".row[data-id]"));
      // Dragging across words to copy them ends in a click too.
      const isSelecting = getSelection()?.isCollapsed === false && !(target instanceof HTMLButtonElement);
      if (row && this.session?.has_audio && !isSelecting) void this.#toggle(this.session, row);
    };
  }

  /** @param {{ session: Session, segments: Sentence[], gaps: Gap[] } | null} transcript */
  set(transcript) {
    this.session = transcript?.session ?? null;
    this.#stretches = transcript ? [...transcript.segments, ...transcript.gaps].sort((a, b) => a.start_ms - b.start_ms) : [];
    this.render();
  }

  /** Scrolls to a sentence that a search has found. @param {string | null} id @param {boolean} plays */
  seek(id, plays) {
    for (const row of $$(".row")) row.classList.toggle("sought", row.dataset.id === id);
    const [row] = $$(".sought");
    row?.scrollIntoView({ block: "center" });
    if (row && plays && this.session?.has_audio) void this.#toggle(this.session, row);
  }

  render() {
    const { session } = this;
    $("#session").hidden = !session;
    const madeFor = [session?.id, session?.has_audio, document.documentElement.lang].join();
    if (madeFor !== this.#madeFor) {
      this.#madeFor = madeFor;
      this.#stop();
      this.#list.replaceChildren();
    }
    if (!session) return;
    // A gap is stored when it is known, which may be after a sentence that follows it.
    for (const [index, stretch] of this.#stretches.entries()) {
      const key = `${"reason" in stretch ? "gap" : "sentence"} ${stretch.id}`;
      const present = /** @type {HTMLElement | undefined} */ (this.#list.children[index]);
      if (present?.dataset.key === key) continue;
      const row = "reason" in stretch ? Transcript.#gapRow(stretch) : Transcript.#row(stretch, session);
      row.dataset.key = key;
      this.#list.insertBefore(row, present ?? null);
    }
    this.#list.classList.toggle("audible", session.has_audio);

    const count = t(session.sentences === 1 ? "oneSentence" : "sentences", session.sentences);
    const droppedMs = session.ledger?.dropped_ms;
    const dropped = droppedMs && t("lostAudio", seconds(droppedMs));
    setText($("#title"), nameOf(session));
    // A recording that was made with the history off has no direction, and no place for a title.
    const more = session.direction ? [directionName(session.direction), count, session.engine, dropped] : [];
    $("#rename").hidden = $("#export").hidden = !session.direction;
    setChildren($("#facts"), [element("span", {}, ...factsOf(session, ...more))]);
    setText($("#hint"), hintOf(session));
    setText($("#damage"), damageOf(session));
  }

  /** @param {Gap} gap */
  static #gapRow(gap) {
    return element("li", { className: "row" }, element("span", { className: "when" }, clock(gap.start_ms)), gapMark(gap));
  }

  /** @param {Sentence} sentence @param {Session} session */
  static #row(sentence, { has_audio, direction }) {
    const [languages, time] = [languagesOf(sentence.direction), clock(sentence.start_ms)];
    const when = element(has_audio ? "button" : "span", { className: "when" }, time);
    if (has_audio) Object.assign(when, { ariaLabel: t("play", time), ariaPressed: "false" });
    const sides = SIDES.map((side) => element("p", { className: side, lang: languages[side], dir: "auto" }, sentence[side]));
    if (sentence.untranslated) sides[1].append(ownWords("notTranslated", "missing"));
    const texts = element("div", { className: "texts" }, ...sides);
    texts.classList.toggle("captions", languages.isCaptions);
    const turn = turnOf(direction, sentence.direction);
    if (turn) texts.dataset.turn = sentence.side ? { you: "first", them: "second" }[sentence.side] : turn;
    if (sentence.side) texts.append(element("small", {}, t(sentence.side)));
    const row = element("li", { className: "row" }, when, texts);
    row.dataset.id = String(sentence.id);
    return row;
  }

  /** @param {Session} session @param {HTMLElement} row */
  async #toggle(session, row) {
    const wasPlaying = row === this.#playing;
    this.#stop();
    if (wasPlaying) return;
    this.#mark(row);
    try {
      const wav = await ask(`${pathOf(session.id)}/segments/${row.dataset.id}/audio`, {}, "blob");
      if (row !== this.#playing) return;
      URL.revokeObjectURL(this.#audio.src);
      this.#audio.src = URL.createObjectURL(wav);
      await this.#audio.play();
    } catch (error) {
      if (row !== this.#playing) return;
      this.#stop();
      row.append(element("p", { className: "notice", role: "alert" }, String(error instanceof Failure ? error : new Failure("unplayable"))));
    }
  }

  #stop() {
    this.#audio.pause();
    this.#mark(null);
    this.#list.querySelector(".notice")?.remove();
  }

  /** @param {HTMLElement | null} playing */
  #mark(playing) {
    for (const row of [this.#playing, playing]) {
      row?.classList.toggle("playing", row === playing);
      row?.querySelector("button")?.setAttribute("aria-pressed", String(row === playing));
    }
    this.#playing = playing;
  }
}
