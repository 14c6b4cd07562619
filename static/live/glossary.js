/** @import { Link } from "../shared/link.js" */
/** @import { Fault, ServerEvent } from "../shared/protocol.js" */
/** @import { Words } from "../shared/words.js" */

/** Holds two texts: the one that is typed, and the last that the server accepted. Only the server reads them. */
export class Glossary {
  /** Each text is stored by itself, so that no other tab writes back an older one along with something else. */
  static KEY = "booth.glossary.v1.";
  /** The limit of a control, less room for the other fields of `start`. */
  static MOST_BYTES = 64 * 1024 - 256;
  static SETTLE_MS = 700;
  /** @type {Record<string, Words | undefined>} By the code of the error. */
  static FAULTS = { bad_glossary: "termsRefused", control_too_large: "termsTooLarge", too_many_changes: "termsWaiting" };

  typed = "";
  /** @type {{ term: string, translation?: string }[]} Those of --glossary, to which the typed ones add. */
  fileTerms = [];
  /** How many terms the accepted text has. */
  terms = 0;
  /** @type {(Fault & { words: Words }) | null} Why the typed text is not the accepted one. */
  fault = null;
  /** Empty if it has no terms. */
  #accepted = "";
  /** This connection's server has accepted it too, so it cannot spoil a `start`. */
  #proven = false;
  /** @type {string[]} Sent one at a time, since an answer does not say what it is to. */
  #due = [];
  /** @type {string | null} */
  #asked = null;
  #settlesAt = Infinity;
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
    this.#load();
    addEventListener("storage", ({ key }) => {
      if (key !== `${Glossary.KEY}typed`) return;
      this.#load();
      this.#settlesAt = performance.now() + Glossary.SETTLE_MS;
    });
  }

  /** @param {string} text */
  static fits(text) {
    return new Blob([JSON.stringify(text)]).size <= Glossary.MOST_BYTES;
  }

  /** @param {string} text */
  edit(text) {
    // Half a surrogate pair is not JSON to the server.
    this.typed = text.toWellFormed();
    this.#settlesAt = performance.now() + Glossary.SETTLE_MS;
    Glossary.#save("typed", this.typed);
  }

  /** What a `start` that is sent now should carry. With nothing, the server's own glossary holds. */
  forStart() {
    // A text that is on its way gets there before the session does, so it has to go again.
    if (this.#asked !== null && this.#due[0] !== this.#asked) this.#due.unshift(this.#asked);
    return this.inUse;
  }

  /** The terms, if the server is known to take them. */
  get inUse() {
    return (this.#proven && this.#accepted) || undefined;
  }

  /** @param {number} now */
  tick(now) {
    if (now < this.#settlesAt) return;
    this.#settlesAt = Infinity;
    this.#offer();
  }

  handleDown() {
    this.#proven = false;
    this.#asked = null;
  }

  handleUp() {
    fetch("/api/glossary").then(async (reply) => (this.fileTerms = (await reply.json()).terms)).catch(() => {});
    this.#offer();
  }

  /** Whether the event was the answer to a text. @param {ServerEvent} event */
  handle(event) {
    const text = this.#asked;
    const words = event.type === "error" ? Glossary.FAULTS[event.code] : undefined;
    if (text === null) return false;
    if (event.type === "glossary") {
      this.#accept(event.terms ? text : "", event.terms);
      if (text === this.typed) this.fault = null;
    } else if (event.type === "error" && words) {
      if (words === "termsWaiting") this.#settlesAt = performance.now() + Glossary.SETTLE_MS;
      else if (text === this.#accepted) this.#accept("", 0);
      if (text === this.typed) this.fault = { words, ...(words === "termsRefused" && event) };
    } else return false;
    this.#asked = null;
    this.#sendNext();
    return true;
  }

  #offer() {
    const { typed } = this;
    this.#due = !this.#proven && this.#accepted && this.#accepted !== typed ? [this.#accepted] : [];
    if (!Glossary.fits(typed)) this.fault = { words: "termsTooLarge" };
    else if (typed.trim() || this.#accepted) this.#due.push(typed);
    else this.fault = null;
    this.#sendNext();
  }

  #sendNext() {
    if (this.#asked !== null) return;
    const terms = this.#due.shift();
    if (terms !== undefined && this.#link.send({ type: "glossary", terms, extend: true })) this.#asked = terms;
  }

  /** @param {string} text @param {number} terms */
  #accept(text, terms) {
    [this.#accepted, this.terms, this.#proven] = [text, terms, true];
    Glossary.#save("accepted", text);
  }

  #load() {
    try {
      const [typed, accepted] = ["typed", "accepted"].map((name) => localStorage.getItem(Glossary.KEY + name) ?? "");
      if (accepted && accepted !== this.#accepted && Glossary.fits(accepted)) [this.#accepted, this.#proven] = [accepted, false];
      this.typed = typed;
    } catch {
      // Where storage is blocked, there is nothing to remember.
    }
  }

  /** @param {"typed" | "accepted"} name @param {string} text */
  static #save(name, text) {
    try {
      localStorage.setItem(Glossary.KEY + name, text);
    } catch {
      // The text lasts for this visit.
    }
  }
}
