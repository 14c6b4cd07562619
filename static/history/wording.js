import { languagesOf } from "../shared/direction.js";
import { element } from "../shared/dom.js";
import { languageName, t } from "../shared/words.js";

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
  const { src, tgt, isCaptions } = languagesOf(direction);
  const source = src ? languageName(src) : t("detected");
  return isCaptions || !tgt ? source : `${source} ${direction.includes("+") ? "⇄" : "→"} ${languageName(tgt)}`;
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

/** As the server's search folds it: without case, accents, width or spacing. @param {string} letter */
function fold(letter) {
  const bare = letter.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\s]/g, "");
  return bare.replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace("ς", "σ").replace("ß", "ss");
}

/** The text, with the words of a search marked. @param {string} text @param {string} query */
export function marked(text, query) {
  const letters = [...text];
  const folded = letters.map(fold);
  const [whole, owners] = [folded.join(""), folded.flatMap((part, at) => Array(part.length).fill(at))];
  const isSpaced = (letter = "") => letter < "\u0530" && /[\p{L}\p{N}]/u.test(letter);
  const isMarked = letters.map(() => false);
  for (const word of query.split(/\s+/).map((word) => [...word].map(fold).join("")).filter(Boolean)) {
    for (let at = whole.indexOf(word); at >= 0; at = whole.indexOf(word, at + 1)) {
      // A word of an alphabet matches only at the beginning of one.
      if (!isSpaced(word[0]) || !isSpaced(letters[owners[at] - 1])) isMarked.fill(true, owners[at], owners[at + word.length - 1] + 1);
    }
  }
  const starts = letters.map((_, at) => at).filter((at) => at === 0 || isMarked[at] !== isMarked[at - 1]);
  return starts.map((start, run) => {
    const part = letters.slice(start, starts[run + 1]).join("");
    return isMarked[start] ? element("mark", {}, part) : part;
  });
}
