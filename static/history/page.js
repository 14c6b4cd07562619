import { parseDirection } from "../shared/direction.js";
import { $, $$, element, setText } from "../shared/dom.js";
import { applyLook, speakersLook, watchLook } from "../shared/look.js";
import { languageName, t } from "../shared/words.js";
import { ask, Failure, pathOf } from "./api.js";
import { List } from "./list.js";
import { addressOf, place } from "./place.js";
import { Transcript } from "./transcript.js";
import { nameOf } from "./wording.js";

/** @import { Session } from "./api.js" */

/** Follows the address, and keeps up with sessions that run in another tab. */
export class HistoryPage {
  static REFRESH_MS = 3000;
  static LONGEST_FILE_NAME = 60;

  #list = new List();
  #transcript = new Transcript();
  #isLoaded = false;
  /** A hit that is clicked is heard, and one that Back or a reload comes to is not. */
  #playsOnOpening = false;
  /** @type {Failure | null} Why the list could not be read. */
  #failure = null;
  /** @type {Failure | null} Likewise for the session in the address. */
  #unopened = null;

  constructor() {
    $("#more").onclick = () => this.#read(() => this.#list.loadOlder());
    this.#offer("#rename", "#renaming", (session, fields) => this.#rename(session, fields.name));
    this.#offer("#export", "#exporting", HistoryPage.#download);
    this.#offer("#delete", "#deleting", (session) => this.#delete(session));
    addEventListener("hashchange", () => this.#open());
    $("#list").addEventListener("click", ({ target }) => {
      const href = /** @type {Element} */ (target).closest("a")?.getAttribute("href");
      this.#playsOnOpening = Boolean(href);
      if (href === location.hash) void this.#open();
    });
    addEventListener("visibilitychange", () => document.hidden || this.#refresh());
    watchLook(() => {
      applyLook(speakersLook());
      this.#transcript.render();
      this.#render();
    });
    void this.#keepFresh();
  }

  async #keepFresh() {
    await this.#refresh();
    for (;;) {
      await new Promise((done) => setTimeout(done, HistoryPage.REFRESH_MS));
      if (!document.hidden) await this.#refresh();
    }
  }

  async #refresh() {
    await this.#read(() => this.#list.refresh());
    const { session } = this.#transcript;
    if (!session) await this.#open();
    else if (!this.#failure && this.#list.contradicts(session)) await this.#load();
  }

  /** @param {() => Promise<void>} request */
  async #read(request) {
    this.#failure = await request().then(() => null, Failure.from);
    this.#isLoaded = true;
    this.#render();
  }

  async #open() {
    const plays = this.#playsOnOpening;
    this.#playsOnOpening = false;
    await this.#load();
    this.#transcript.seek(place().get("sentence"), plays);
    // On a narrow screen the list has gone, and the focus with it.
    if (this.#transcript.session && !$("#finder").offsetParent) $("#title").focus();
  }

  async #load() {
    const id = place().get("session");
    const result = id ? await ask(pathOf(id)).catch(Failure.from) : null;
    if (id !== place().get("session")) return;
    this.#unopened = result instanceof Failure ? result : null;
    this.#transcript.set(this.#unopened ? null : result);
    this.#render();
  }

  /**
   * Has a button open a dialog about the session on show. It closes once `act` has worked, and otherwise says why not.
   * @param {string} button @param {string} selector @param {(session: Session, fields: Record<string, string>) => Promise<void>} act
   */
  #offer(button, selector, act) {
    const dialog = /** @type {HTMLDialogElement} */ ($(selector));
    const form = /** @type {HTMLFormElement} */ ($("form", dialog));
    $("button[type=button]", form).onclick = () => dialog.close();
    $(button).onclick = () => {
      const { session } = this.#transcript;
      if (!session) return;
      Object.assign($("#renaming input"), { value: session.title ?? "", placeholder: session.preview.trim() });
      HistoryPage.#offerLanguages(session);
      setText($("#deleting-text"), t("deleteText", nameOf(session)));
      setText($(".notice", form), "");
      form.onsubmit = (event) => {
        event.preventDefault();
        const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
        act(session, fields).then(() => dialog.close(), (error) => setText($(".notice", form), String(Failure.from(error))));
      };
      dialog.showModal();
    };
  }

  /** A conversation can be exported all in one of its languages. @param {Session} session */
  static #offerLanguages({ direction }) {
    const { source, target, isBothWays } = parseDirection(direction);
    for (const old of $$("#exporting [name=text] option:not([data-text])")) old.remove();
    if (isBothWays) $("#exporting [name=text]").append(...[source, target].map((code) => new Option(t("allIn", languageName(code)), code)));
  }

  /** @param {Session} session @param {string} title */
  async #rename({ id }, title) {
    const body = JSON.stringify({ title });
    this.#list.replace(id, await ask(pathOf(id), { method: "PATCH", headers: { "Content-Type": "application/json" }, body }));
    await this.#load();
  }

  /** @param {Session} session */
  async #delete({ id }) {
    await ask(pathOf(id), { method: "DELETE" }, "blob");
    this.#list.replace(id, null);
    location.replace(addressOf());
  }

  /** @param {Session} session @param {Record<string, string>} fields */
  static async #download({ id, title }, fields) {
    const href = URL.createObjectURL(await ask(`${pathOf(id)}/export?${new URLSearchParams(fields)}`, {}, "blob"));
    // The browser replaces what a file's name cannot have.
    const name = title ? [...title].slice(0, HistoryPage.LONGEST_FILE_NAME).join("") : `booth-${id}`;
    element("a", { href, download: `${name}.${fields.format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  #render() {
    if (!this.#isLoaded) return;
    const [failure, isOpen] = [this.#failure, place().has("session")];
    const isOff = failure?.code === "history_off";
    // What has been read stays on show through a fault.
    const isBlank = isOff || !this.#list.sessions.length;
    $("#scene").hidden = !isBlank;
    $("#halves").hidden = isBlank;
    $("#scene").toggleAttribute("data-fault", failure !== null && !isOff);
    setText($("#scene h2"), t(isOff ? "offTitle" : failure ? "failedTitle" : "emptyTitle"));
    setText($("#scene p"), failure?.words ?? t("empty"));
    setText($("#scene .detail"), failure?.detail ?? "");
    setText($("#offline"), failure && !isBlank ? String(failure) : "");

    $("#halves").classList.toggle("open", isOpen);
    $("#no-session").hidden = this.#transcript.session !== null;
    for (const link of $$("#back, #no-session a")) link.setAttribute("href", addressOf());
    $("#no-session a").hidden = !this.#unopened;
    setText($("#no-session p"), String(this.#unopened ?? (isOpen ? "" : t("choose"))));
    this.#list.render();
  }
}
