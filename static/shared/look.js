import { $$, setText } from "./dom.js";
import { remembered, SPEAKER_SETTINGS_KEY } from "./storage.js";
import { nearestLanguage, t } from "./words.js";

/** @import { Words } from "./words.js" */

/** @typedef {{ theme: string, language: string }} Look An empty string leaves the choice to the system. */

export const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

/** As it was chosen on the speaker's page, if that is this browser. @returns {Look} */
export function speakersLook() {
  return remembered(SPEAKER_SETTINGS_KEY, { theme: "", language: "" });
}

/**
 * data-text names an element's words, and data-value fills their blank. data-label names those of one that shows none.
 * @param {Look} look
 */
export function applyLook({ theme, language }) {
  const root = document.documentElement;
  root.lang = nearestLanguage(language || navigator.language);
  root.dataset.theme = theme || (SYSTEM_IS_DARK.matches ? "dark" : "light");
  for (const node of $$("[data-text]")) setText(node, t(/** @type {Words} */ (node.dataset.text), node.dataset.value ?? ""));
  for (const node of $$("[data-label]")) {
    node.title = t(/** @type {Words} */ (node.dataset.label));
    node.setAttribute("aria-label", node.title);
  }
}

/** Calls `render` now, and whenever the look may have changed. @param {() => void} render */
export function watchLook(render) {
  SYSTEM_IS_DARK.addEventListener("change", render);
  addEventListener("storage", render);
  render();
}
