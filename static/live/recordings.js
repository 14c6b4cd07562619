import { explain } from "../shared/cause.js";
import { $, fromTemplate, setAttribute, setText } from "../shared/dom.js";
import { bytes, fill, lookUp, t } from "../shared/words.js";

/** @import { Why } from "../shared/protocol.js" */

/**
 * One of the server's, or one that is still being sent, or that it has refused. Only the first kind has an `id`.
 * @typedef {object} Recording
 * @property {number} [id]
 * @property {string} name
 * @property {"sending" | "waiting" | "paused" | "loading" | "running" | "done" | "failed"} state
 * @property {number} [done_ms]
 * @property {number | null} [length_ms]
 * @property {number} [sent] Of the file, from 0 to 1.
 * @property {string | null} [session]
 * @property {{ code: string, message?: string, why?: Why } | null} [failure]
 * @property {{ cause: string, why?: Why } | null} [shortfall]
 * @property {XMLHttpRequest} [request]
 */

const ADDRESS = "/api/recordings";

/** @param {Recording} recording */
function isOver({ state }) {
  return state === "done" || state === "failed";
}

/** Recordings that are dropped on the page: sends them, and shows a card for each until it is dismissed. */
export class Recordings {
  static POLL_MS = 500;

  /** @type {Recording[]} */
  #listed = [];
  /** @type {Recording[]} */
  #unlisted = [];
  /** @type {Map<number | Recording, HTMLElement>} */
  #cards = new Map();
  #largest = Infinity;
  #historyIsOff = false;
  /** One at a time, in the order in which they came. */
  #sending = Promise.resolve();
  #timer = 0;
  #settings;

  /** @param {() => object} settings Those of a `start`. */
  constructor(settings) {
    this.#settings = settings;
    const chooser = /** @type {HTMLInputElement} */ ($("#recording-file"));
    $("#add-recording").onclick = () => chooser.click();
    chooser.onchange = () => {
      $("#sources").hidePopover();
      this.#add([...(chooser.files ?? [])]);
      chooser.value = "";
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, (event) => this.#handleDrag(event));
    addEventListener("beforeunload", (event) => this.#unlisted.every(isOver) || event.preventDefault());
    void this.#poll();
  }

  /** @param {DragEvent} event */
  #handleDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    // A browser would otherwise leave the page, and the talk, to show the file.
    event.preventDefault();
    $("#drop-here").hidden = event.type !== "dragover";
    if (event.type === "drop") this.#add([...event.dataTransfer.files]);
  }

  /** @param {File[]} files */
  #add(files) {
    for (const file of files) {
      /** @type {Recording} */
      const recording = { name: file.name, state: "sending", sent: 0 };
      const form = new FormData();
      form.append("start", JSON.stringify(this.#settings()));
      form.append("file", file);
      this.#unlisted.push(recording);
      // A browser does not show an answer that comes while it is still sending.
      const code = (this.#historyIsOff && "history_off") || (file.size > this.#largest && "too_large");
      if (code) Object.assign(recording, { state: "failed", failure: { code } });
      else this.#sending = this.#sending.then(() => this.#send(recording, form));
    }
    this.render();
  }

  /** @param {Recording} recording @param {FormData} form */
  async #send(recording, form) {
    if (!this.#unlisted.includes(recording)) return;
    // Unlike fetch, it tells how far it has come.
    const request = (recording.request = Object.assign(new XMLHttpRequest(), { responseType: "json" }));
    request.upload.onprogress = ({ loaded, total }) => {
      recording.sent = loaded / total;
      this.render();
    };
    await new Promise((resolve) => {
      request.onloadend = resolve;
      request.open("POST", ADDRESS);
      request.send(form);
    });
    if (request.status === 202) {
      this.#unlisted = this.#unlisted.filter((other) => other !== recording);
      if (!this.#listed.some(({ id }) => id === request.response.id)) this.#listed.push(request.response);
    } else {
      Object.assign(recording, { state: "failed", failure: request.response ?? { code: "unsent" } });
    }
    await this.#poll();
  }

  async #poll() {
    const answer = await fetch(ADDRESS).then((reply) => reply.json()).catch(() => null);
    if (answer?.recordings) {
      // A booth that has been started again knows nothing of them.
      const lost = this.#listed.filter((old) => !isOver(old) && !answer.recordings.some((/** @type {Recording} */ { id }) => id === old.id));
      this.#unlisted.push(...lost.map(({ name }) => /** @type {Recording} */ ({ name, state: "failed", failure: { code: "shutting_down" } })));
      [this.#listed, this.#largest] = [answer.recordings, answer.largest_bytes];
    }
    this.#historyIsOff = answer?.code === "history_off";
    clearTimeout(this.#timer);
    if (!this.#listed.every(isOver)) this.#timer = window.setTimeout(() => this.#poll(), Recordings.POLL_MS);
    this.render();
  }

  /** @param {Recording} recording */
  async #remove(recording) {
    recording.request?.abort();
    this.#unlisted = this.#unlisted.filter((other) => other !== recording);
    if (recording.id) await fetch(`${ADDRESS}/${recording.id}`, { method: "DELETE" }).catch(() => {});
    this.#listed = this.#listed.filter(({ id }) => id !== recording.id);
    this.render();
  }

  render() {
    const shown = new Map([...this.#listed, ...this.#unlisted].map((recording) => [recording.id ?? recording, recording]));
    for (const [key, card] of this.#cards) if (!shown.has(key) && this.#cards.delete(key)) card.remove();
    for (const [key, recording] of shown) {
      if (!this.#cards.has(key)) this.#cards.set(key, $("#recordings").appendChild(fromTemplate("#recording-template")));
      this.#show(/** @type {HTMLElement} */ (this.#cards.get(key)), recording);
    }
  }

  /** @param {HTMLElement} card @param {Recording} recording */
  #show(card, recording) {
    const { name, state, session, failure, shortfall, length_ms: length, done_ms: done = 0, sent } = recording;
    const share = sent ?? (length && done ? Math.min(done / length, 1) : null);
    const { words, said } = explain((failure ?? shortfall)?.why, failure?.message ?? shortfall?.cause ?? "");
    const refusal = !words && failure && (lookUp("recordingErrors", failure.code) ?? lookUp("historyErrors", failure.code));
    setAttribute(card, "data-state", state);
    setText($("strong", card), name);
    setText($(".amount", card), [lookUp("recordingStates", state), !isOver(recording) && share ? `${Math.floor(100 * share)}%` : ""].join(" ").trim());
    setText($(".advice", card), refusal ? fill(refusal, { limit: bytes(this.#largest) }) : words);
    setText($(".detail", card), refusal ? "" : said);
    const [bar, link, button] = [$("progress", card), $("a", card), $("button", card)];
    bar.hidden = isOver(recording);
    setAttribute(bar, "aria-label", name);
    if (share === null) bar.removeAttribute("value");
    else setAttribute(bar, "value", share);
    link.hidden = !(session && state === "done");
    setAttribute(link, "href", `/history#${new URLSearchParams({ session: session ?? "" })}`);
    setText(link, t("openResult"));
    setText(button, t(isOver(recording) ? "close" : "cancel"));
    button.onclick = () => this.#remove(recording);
  }
}
