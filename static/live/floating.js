import { $, $$, element, setAttribute } from "../shared/dom.js";

/** @import { Transcript } from "./transcript.js" */

/** The newest rows again, in a small window that stays over other programs. */
export class FloatingCaptions {
  static ROWS = 6;
  static isPossible = "documentPictureInPicture" in window;

  /** @type {Window | undefined} */
  #window;
  /** This page is likely to be hidden meanwhile, and then gets no frames and few timers. */
  #observer = new MutationObserver(() => this.#render());
  #transcript;

  /** @param {Transcript} transcript */
  constructor(transcript) {
    this.#transcript = transcript;
  }

  get isOpen() {
    return this.#window?.closed === false;
  }

  async toggle() {
    if (this.isOpen) return this.#window?.close();
    this.#window = await window.documentPictureInPicture.requestWindow({ width: 720, height: 180 });
    this.#window.document.head.append(...$$("style").map((style) => style.cloneNode(true)));
    this.#window.document.body.className = "floating";
    this.#window.addEventListener("pagehide", () => this.#observer.disconnect());
    this.#observer.observe(document.documentElement, { attributes: true });
    for (const part of $$("#rows, #notices, #state")) {
      this.#observer.observe(part, { subtree: true, childList: true, attributeFilter: ["class"] });
    }
    this.#render();
  }

  #render() {
    if (!this.#window) return;
    const { documentElement: root, body } = this.#window.document;
    for (const { name, value } of document.documentElement.attributes) setAttribute(root, name, value);
    const rows = this.#transcript.newest(FloatingCaptions.ROWS).map((row) => row.cloneNode(true));
    // Whoever reads here cannot see the page, and still has to learn why it has gone quiet.
    const fault = document.querySelector(".notice:not(.calm) strong")?.textContent;
    const state = element("p", { className: fault ? "fault" : "" }, fault || $("#state").textContent);
    state.hidden = !fault && rows.length > 0 && $("#state").dataset.state === "listening";
    body.replaceChildren(...rows, state);
  }
}
