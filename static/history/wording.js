import { languagesOf } from "../shared/direction.js";
import { element } from "../shared/dom.js";
import { t } from "../shared/words.js";

/** @import { Session } from "./api.js" */

/** As 4:07 or 1:04:07. @param {number} ms */
export function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (/** @type {number} */ part) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

/** @param {string} timestamp */
export function dateOf(timestamp) {
  const { lang } = document.documentElement;
  const locale = navigator.language.startsWith(lang) ? navigator.language : lang;
  return new Date(timestamp).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

/** @param {Session} session */
export function nameOf({ title, preview, started_at }) {
  return title ?? (preview.trim() || dateOf(started_at));
}

/** @param {string} direction */
export function directionName(direction) {
  const names = new Intl.DisplayNames(document.documentElement.lang, { type: "language" });
  const { src, tgt, isCaptions } = languagesOf(direction);
  const source = src ? names.of(src) : t("detected");
  return isCaptions || !tgt ? source : `${source} → ${names.of(tgt)}`;
}

/** Its date and length, then `more`, then what is unusual about it. @param {Session} session @param {...unknown} more */
export function factsOf({ started_at, duration_ms, state, sentences, has_audio, audio_expired }, ...more) {
  const sound = audio_expired ? t("expired") : has_audio && !sentences && state !== "running" && t("soundOnly");
  const facts = [dateOf(started_at), clock(duration_ms), ...more, sound].filter(Boolean).join(" · ");
  if (state === "finished") return [facts];
  return [`${facts} `, element("span", { className: `badge ${state}` }, t(state === "running" ? "stateRunning" : "stateInterrupted"))];
}

/** What there is to hear. @param {Session} session */
export function hintOf({ sentences, state, has_audio, audio_expired }) {
  if (has_audio) return t(sentences || state === "running" ? "canPlay" : "soundOnlyHint");
  return t(audio_expired ? "expiredHint" : "cannotPlay");
}

/** @param {Session} session */
export function damageOf({ damage }) {
  const missing = damage?.stretches.map((stretch) => stretch.map(clock).join("–")).join(", ");
  return [damage && t("damaged"), missing && t("damagedAt", missing)].filter(Boolean).join(" ");
}

/** The text, with the words of a search marked. The server also ignores accents and spacing. @param {string} text @param {string} query */
export function marked(text, query) {
  const words = query.split(/\s+/).filter(Boolean).sort((a, b) => b.length - a.length);
  // As in the search, a word of an alphabet matches only at the beginning of one.
  const patterns = words.map((word) => (/^\w/.test(word) ? "\\b" : "") + word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!patterns.length) return [text];
  return text.split(new RegExp(`(${patterns.join("|")})`, "i")).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
}
