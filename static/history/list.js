import { languagesOf } from "../shared/direction.js";
import { $, $$, element, setChildren, setText } from "../shared/dom.js";
import { SIDES } from "../shared/text.js";
import { t } from "../shared/words.js";
import { ask, Failure } from "./api.js";
import { addressOf, noteSearch, place } from "./place.js";
import { clock, dateOf, factsOf, marked, nameOf } from "./wording.js";

/** @import { Hit, Session } from "./api.js" */

/** The sessions, newest first, or else what a search has found. */
export class List {
  static MOST_HITS = 200;
  static PAGE = 50;
  static SETTLE_MS = 200;

  /** @type {Session[]} */
  sessions = [];
  #hasOlder = false;
  #wanted = List.PAGE;
  /** @type {{ query: string, sessions: Session[], hits: Hit[], more: boolean, damaged?: boolean, failure?: Failure } | null} */
  #found = null;
  #box = /** @type {HTMLInputElement} */ ($("#query"));
  #typing = 0;

  constructor() {
    const settle = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => {
        noteSearch(this.#box.value.trim());
        void this.search();
      }, List.SETTLE_MS);
    };
    // Pinyin on its way to becoming Chinese is not a query.
    this.#box.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || settle());
    this.#box.addEventListener("compositionend", settle);
    const followAddress = () => (this.#box.value = place().get("q") ?? "");
    addEventListener("hashchange", () => {
      if (followAddress() !== (this.#found?.query ?? "")) void this.search();
    });
    followAddress();
  }

  /** Reads all that is on show again, as any of it may have been deleted elsewhere. */
  async refresh() {
    const [sessions, wanted] = [/** @type {Session[]} */ ([]), this.#wanted];
    let more = true;
    while (more && sessions.length < wanted) {
      const page = await ask(`sessions?${new URLSearchParams({ limit: String(List.PAGE), before: sessions.at(-1)?.id ?? "" })}`);
      sessions.push(...page.sessions);
      more = page.more;
    }
    if (wanted !== this.#wanted) return;
    [this.sessions, this.#hasOlder] = [sessions, more];
    await this.search();
  }

  loadOlder() {
    this.#wanted += List.PAGE;
    return this.refresh();
  }

  /** Whether the session may have changed or gone. @param {Session} session */
  contradicts(session) {
    return JSON.stringify(this.sessions.find(({ id }) => id === session.id)) !== JSON.stringify({ ...session, damage: undefined });
  }

  /** @param {string} id @param {Session | null} session Null if it is gone. */
  replace(id, session) {
    this.sessions = this.sessions.flatMap((old) => (old.id === id ? (session ?? []) : old));
    void this.search();
  }

  async search() {
    const query = place().get("q") ?? "";
    const failed = (/** @type {unknown} */ error) => ({ sessions: [], hits: [], more: false, failure: Failure.from(error) });
    const found = query && (await ask(`search?${new URLSearchParams({ q: query, limit: String(List.MOST_HITS) })}`).catch(failed));
    if (query !== (place().get("q") ?? "")) return;
    if (query !== (this.#found?.query ?? "")) $("#entries").scrollTop = 0;
    this.#found = found ? { query, ...found } : null;
    this.render();
  }

  render() {
    const found = this.#found;
    const titled = (found?.sessions ?? this.sessions).map((session) => List.#linkToSession(session, found?.query));
    const links = [...titled, ...(found?.hits.map((hit) => List.#linkToHit(hit, found.query)) ?? [])];
    const current = found ? location.hash : addressOf({ session: place().get("session") ?? "" });
    for (const link of links) if (link.getAttribute("href") === current) link.setAttribute("aria-current", "true");
    const focused = document.activeElement?.closest("#list a")?.getAttribute("href");
    setChildren($("#list"), links.map((link) => element("li", {}, link)));
    $$("#list a").find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });

    this.#box.placeholder = t("search");
    $("#more").hidden = !this.#hasOlder || found !== null;
    const count = found?.hits.length ?? 0;
    const words = found?.more ? "manyHits" : (/** @type {const} */ (["noHits", "oneHit"])[count] ?? "hits");
    const tally = [found?.sessions.length && t("titlesFound", titled.length), (count || !titled.length) && t(words, count)];
    setText($("#found"), found ? String(found.failure ?? (found.damaged ? t("searchDamaged") : tally.filter(Boolean).join(" "))) : "");
  }

  /** @param {Session} session */
  static #linkToSession(session, query = "") {
    const href = addressOf({ session: session.id });
    return element("a", { href }, element("strong", { dir: "auto" }, ...marked(nameOf(session), query)), element("small", {}, ...factsOf(session)));
  }

  /** @param {Hit} hit @param {string} query */
  static #linkToHit({ session, title, started_at, segment }, query) {
    const languages = languagesOf(segment.direction);
    const sides = SIDES.filter((side) => segment[side].trim() && (side === "src" || segment.tgt !== segment.src));
    const texts = sides.map((side) => element("span", { lang: languages[side], dir: "auto" }, ...marked(segment[side], query)));
    const where = element("small", {}, [title, dateOf(started_at), clock(segment.start_ms)].filter(Boolean).join(" · "));
    return element("a", { href: addressOf({ session, sentence: String(segment.id) }) }, ...texts, where);
  }
}
