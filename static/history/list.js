import { languagesOf } from "../shared/direction.js";
import { $, $$, element, setChildren, setText } from "../shared/dom.js";
import { SIDES } from "../shared/text.js";
import { t } from "../shared/words.js";
import { ask, Failure } from "./api.js";
import { clock, dateOf, factsOf, marked, nameOf } from "./wording.js";

/** @import { Hit, Session } from "./api.js" */

/** The sessions, newest first, or else what a search has found. */
export class List {
  static MOST_HITS = 200;
  static SETTLE_MS = 200;

  /** @type {Session[]} */
  sessions = [];
  #hasOlder = false;
  /** @type {{ query: string, hits: Hit[], more: boolean, damaged?: boolean, failure?: Failure } | null} */
  #found = null;
  #box = /** @type {HTMLInputElement} */ ($("#query"));
  #typing = 0;

  constructor() {
    const settle = () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.search(), List.SETTLE_MS);
    };
    // Pinyin on its way to becoming Chinese is not a query.
    this.#box.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || settle());
    this.#box.addEventListener("compositionend", settle);
  }

  /** Reads the newest page again, and keeps the older ones that were asked for. */
  async refresh() {
    /** @type {{ sessions: Session[], more: boolean }} */
    const { sessions, more } = await ask("sessions");
    const joint = this.sessions.findIndex(({ id }) => id === sessions.at(-1)?.id);
    const older = more && joint >= 0 ? this.sessions.slice(joint + 1) : [];
    this.sessions = [...sessions, ...older];
    if (!older.length) this.#hasOlder = more;
  }

  async loadOlder() {
    const before = this.sessions.at(-1)?.id ?? "";
    const { sessions, more } = await ask(`sessions?${new URLSearchParams({ before })}`);
    if (before === this.sessions.at(-1)?.id) [this.sessions, this.#hasOlder] = [[...this.sessions, ...sessions], more];
  }

  /** Whether the session has changed or gone, as far as the list reaches. @param {Session} session */
  contradicts(session) {
    const listed = this.sessions.find(({ id }) => id === session.id);
    return listed ? JSON.stringify(listed) !== JSON.stringify({ ...session, damage: undefined }) : !this.#hasOlder;
  }

  /** @param {string} id @param {Session | null} session Null if it is gone. */
  replace(id, session) {
    this.sessions = this.sessions.flatMap((old) => (old.id === id ? (session ?? []) : old));
    void this.search();
  }

  async search() {
    const query = this.#box.value.trim();
    const failed = (/** @type {unknown} */ error) => ({ hits: [], more: false, failure: Failure.from(error) });
    const found = query && (await ask(`search?${new URLSearchParams({ q: query, limit: String(List.MOST_HITS) })}`).catch(failed));
    if (query !== this.#box.value.trim()) return;
    if (query !== (this.#found?.query ?? "")) $("#entries").scrollTop = 0;
    this.#found = found ? { query, ...found } : null;
    this.render();
  }

  render() {
    const found = this.#found;
    const links = found ? found.hits.map((hit) => List.#linkToHit(hit, found.query)) : this.sessions.map(List.#linkToSession);
    const current = found ? location.hash : location.hash.split("&")[0];
    for (const link of links) if (link.getAttribute("href") === current) link.setAttribute("aria-current", "true");
    const focused = document.activeElement?.closest("#list a")?.getAttribute("href");
    setChildren($("#list"), links.map((link) => element("li", {}, link)));
    $$("#list a").find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });

    this.#box.placeholder = t("search");
    $("#more").hidden = !this.#hasOlder || found !== null;
    const count = found?.hits.length ?? 0;
    const words = found?.more ? "manyHits" : (/** @type {const} */ (["noHits", "oneHit"])[count] ?? "hits");
    setText($("#found"), found ? String(found.failure ?? t(found.damaged ? "searchDamaged" : words, count)) : "");
  }

  /** @param {Session} session */
  static #linkToSession(session) {
    const href = `#${new URLSearchParams({ session: session.id })}`;
    return element("a", { href }, element("strong", { dir: "auto" }, nameOf(session)), element("small", {}, ...factsOf(session)));
  }

  /** @param {Hit} hit @param {string} query */
  static #linkToHit({ session, title, started_at, segment }, query) {
    const languages = languagesOf(segment.direction);
    const sides = SIDES.filter((side) => segment[side].trim() && (side === "src" || segment.tgt !== segment.src));
    const texts = sides.map((side) => element("span", { lang: languages[side], dir: "auto" }, ...marked(segment[side], query)));
    const place = element("small", {}, [title, dateOf(started_at), clock(segment.start_ms)].filter(Boolean).join(" · "));
    return element("a", { href: `#${new URLSearchParams({ session, sentence: String(segment.id) })}` }, ...texts, place);
  }
}
