/** @import { PhraseName, Skipped, Speech } from "./protocol.js" */

/**
 * @typedef {object} Phrase
 * @property {string} key
 * @property {HTMLElement[]} rows
 * @property {number} seconds
 * @property {AudioBuffer} [buffer] Once it is decoded.
 * @property {{ source: AudioBufferSourceNode, start: number, end: number }} [slot] Its place on the playback clock.
 */

/** Plays phrases back to back. They are laid out on the audio clock, which a hidden tab does not slow. */
export class Player {
  static GAP_SECONDS = 0.015;
  /** A start that is already past when the audio thread sees it would overlap the next phrase. */
  static LEAD_SECONDS = 0.03;
  /** The server applies the same gate to its model of this queue. This one holds where the two differ. */
  static MOST_WAITING = 4;
  static MOST_BEHIND_SECONDS = 6;
  static REMEMBERED = 64;

  context = new AudioContext();
  /** Every phrase goes through it. */
  bus = this.context.createGain();
  scheduled = 0;
  /** @type {Phrase[]} Playing, then waiting. */
  queue = [];
  /** @type {string[]} Phrases that have come. One that has left the queue was heard, or has been counted. */
  #known = [];
  #onSkip;

  /** @param {(rows: HTMLElement[]) => void} onSkip Called once for each phrase that is given up before it begins. */
  constructor(onSkip) {
    this.#onSkip = onSkip;
    this.bus.connect(this.context.destination);
  }

  /** @param {Speech} speech @param {HTMLElement[]} rows */
  add(speech, rows, cutIn = false) {
    /** @type {Phrase} */
    const phrase = { key: Player.#keyOf(speech), rows, seconds: speech.ms / 1000 };
    this.#known = [...this.#known.slice(1 - Player.REMEMBERED), phrase.key];
    this.#retire();
    if (cutIn) this.#skip(this.queue.filter((earlier) => !earlier.rows.some((row) => rows.includes(row))));
    this.queue.push(phrase);
    // The first is as good as begun, though in a burst it has yet to be decoded.
    const waiting = this.waiting.filter((later) => later !== this.queue[0]);
    if (waiting.length >= Player.MOST_WAITING && this.behindSeconds > Player.MOST_BEHIND_SECONDS) {
      this.#skip(waiting.slice(0, -1));
    }
    this.context.decodeAudioData(speech.wav).then(
      (buffer) => {
        phrase.buffer = buffer;
        this.#layOut();
      },
      () => this.#skip(this.queue.filter((queued) => queued === phrase)),
    );
    // A call or a locked screen suspends it.
    if (this.context.state !== "running") void this.context.resume();
  }

  /** The server has given a phrase up. @param {Skipped} skipped @param {HTMLElement[]} rows */
  handleSkipped(skipped, rows) {
    const key = Player.#keyOf(skipped);
    if (skipped.reason !== "behind" || !this.wasGiven(skipped)) return this.#onSkip(rows);
    this.#skip(this.waiting.filter((phrase) => phrase.key === key).slice(0, 1));
  }

  /** @param {PhraseName} phrase */
  wasGiven(phrase) {
    return this.#known.includes(Player.#keyOf(phrase));
  }

  /** Turns are numbered afresh in a new session. */
  forget() {
    this.#known = [];
    for (const phrase of this.queue) phrase.key = "";
  }

  /** Lets the sound card sleep, once the last phrase is over. */
  rest() {
    if (!this.queue.length && this.context.state === "running") void this.context.suspend();
  }

  silence() {
    for (const phrase of this.queue.splice(0)) phrase.slot?.source.stop();
  }

  /** The phrase that is reaching the ear now. */
  get playing() {
    this.#retire();
    // The gap before a phrase counts as part of it, or the mark would flicker within a sentence.
    return this.queue.find(({ slot }) => slot && slot.start - Player.GAP_SECONDS <= this.#heardTime);
  }

  get waiting() {
    return this.queue.filter(({ slot }) => !slot || slot.start > this.context.currentTime);
  }

  /** How long the newest phrase has to wait. */
  get behindSeconds() {
    const now = this.context.currentTime;
    const left = this.queue.map(({ slot, seconds }) => (slot ? Math.max(0, slot.end - Math.max(now, slot.start)) : seconds));
    return left.slice(0, -1).reduce((sum, seconds) => sum + seconds, 0);
  }

  get #heardTime() {
    return this.context.currentTime - (this.context.outputLatency ?? 0);
  }

  #retire() {
    this.queue = this.queue.filter(({ slot }) => !slot || slot.end > this.#heardTime);
  }

  /** @param {Phrase[]} phrases */
  #skip(phrases) {
    if (!phrases.length) return;
    const { waiting } = this;
    // Those that stay are laid out again, to close the gap.
    for (const phrase of [...phrases, ...waiting]) phrase.slot?.source.stop();
    this.scheduled -= waiting.filter(({ slot }) => slot).length;
    for (const phrase of waiting) delete phrase.slot;
    this.queue = this.queue.filter((phrase) => !phrases.includes(phrase));
    for (const phrase of phrases) if (waiting.includes(phrase)) this.#onSkip(phrase.rows);
    this.#layOut();
  }

  /** A queue that has run dry starts again from the clock, so it never lags it. */
  #layOut() {
    let free = 0;
    for (const phrase of this.queue) {
      if (!phrase.buffer) break;
      if (!phrase.slot) {
        const start = Math.max(free, this.context.currentTime + Player.LEAD_SECONDS);
        const source = this.context.createBufferSource();
        source.buffer = phrase.buffer;
        source.connect(this.bus);
        source.start(start);
        phrase.slot = { source, start, end: start + phrase.buffer.duration };
        this.scheduled++;
      }
      free = phrase.slot.end + Player.GAP_SECONDS;
    }
  }

  /** @param {PhraseName} phrase */
  static #keyOf({ turns, text }) {
    return `${turns.join()} ${text}`;
  }
}
