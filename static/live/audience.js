import { $, $$, setText } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { copyFrom } from "./clipboard.js";

/** The panel that says who is following, and where others can. */
export class Audience {
  /** @type {"shared" | "notShared" | "shareUnknown" | null} */
  #sharing = null;
  #connection = 0;

  constructor() {
    for (const address of $$(".address")) {
      const link = /** @type {HTMLAnchorElement} */ ($("a", address));
      link.textContent = link.href;
      $("button", address).onclick = () => copyFrom($("button", address), link.href);
    }
  }

  /** @param {number} listeners @param {number} connection Counts them, and is 0 while there is none. */
  render(listeners, connection) {
    // Each run of booth has another link.
    if (connection !== this.#connection) {
      [this.#connection, this.#sharing] = [connection, connection ? null : "shareUnknown"];
      if (connection) void this.#askForLink();
    }
    setText($("#listeners"), t(/** @type {const} */ (["noListeners", "oneListener"])[listeners] ?? "listeners", listeners));
    setText($("#open-audience span"), listeners ? String(listeners) : "");
    setText($("#share-text"), this.#sharing ? t(this.#sharing) : "");
    for (const part of $$("#qr, #share-address, #shared-overlay-name, #shared-overlay")) part.hidden = this.#sharing !== "shared";
  }

  async #askForLink() {
    try {
      const reply = await fetch("/api/share");
      if (!reply.ok) return void (this.#sharing = reply.status === 404 ? "notShared" : "shareUnknown");
      const { url, qr } = await reply.json();
      Object.assign($("#share-address a"), { href: url, textContent: url });
      const overlay = url.replace(/listen$/, "overlay");
      Object.assign($("#shared-overlay a"), { href: overlay, textContent: overlay });
      $("#qr").replaceChildren(Object.assign(new Image(), { alt: t("qr"), src: `data:image/svg+xml,${encodeURIComponent(qr)}` }));
      this.#sharing = "shared";
    } catch {
      this.#sharing = "shareUnknown";
    }
  }
}
