// What listen.html and history.html share. The server writes it into each, and each has STRINGS of its own.

/* global STRINGS */

"use strict";

/** @typedef {keyof typeof STRINGS} Words */
/** @typedef {{ src: string, tgt: string }} Texts */
/** @typedef {{ id: number, start_ms: number, end_ms: number, reason: string }} Gap */
/** @typedef {{ theme: string, language: string }} Look An empty string leaves the choice to the system. */

const SIDES = /** @type {const} */ (["src", "tgt"]);

/** An element that the markup is known to have. @param {string} selector @param {ParentNode} within */
function $(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** @param {string} selector */
function $$(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} tag @param {object} properties @param {...(Node | string)} children */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves equal text alone, and with it the reader's selection. @param {Element} node @param {string} text */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Likewise for children. @param {Element} parent @param {Element[]} children */
function setChildren(parent, children) {
  for (const extra of [...parent.children].slice(children.length)) extra.remove();
  children.forEach((child, at) => {
    const old = parent.children[at];
    if (!old) parent.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
}

/** Words in the interface's language, with `{0}` and `{1}` filled in. @param {Words} key @param {...(string | number)} values */
function t(key, ...values) {
  const [english, chinese] = STRINGS[key];
  return (document.documentElement.lang === "zh" ? chinese : english).replace(/\{(\d)\}/g, (_, at) => String(values[at]));
}

/** booth's own words among the text. They follow the interface's language. @param {Words} key */
function ownWords(key, className = "") {
  const words = element("span", { className }, t(key));
  words.dataset.text = key;
  return words;
}

/** What stands in the place of speech that has no text. @param {Gap} gap */
function gapMark({ start_ms, end_ms, reason }) {
  const words = ownWords(reason === "unclear" ? "gapUnclear" : "gapDropped");
  return element("p", { className: "gap" }, words, `${((end_ms - start_ms) / 1000).toFixed(1)} s`);
}

/** Whether there are words for a code from the server. @param {string} code @returns {code is Words} */
function hasWords(code) {
  return Object.hasOwn(STRINGS, code);
}

/** What is stored under `key`, where it has the type of its default. @template {object} T @param {string} key @param {T} defaults @returns {T} */
function remembered(key, defaults) {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "{}");
    const pairs = Object.entries(defaults).map(([name, value]) => [name, typeof stored[name] === typeof value ? stored[name] : value]);
    return Object.fromEntries(pairs);
  } catch {
    return defaults;
  }
}

/** As it was chosen on the speaker's page, if that is this browser. @returns {Look} */
function speakersLook() {
  return remembered("booth.settings.v1", { theme: "", language: "" });
}

/** data-text names an element's words, and data-label those of one that shows none. @param {Look} look */
function applyLook({ theme, language }) {
  const root = document.documentElement;
  root.lang = (language || navigator.language).startsWith("zh") ? "zh" : "en";
  root.dataset.theme = theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  for (const node of $$("[data-text]")) setText(node, t(/** @type {Words} */ (node.dataset.text)));
  for (const node of $$("[data-label]")) {
    node.title = t(/** @type {Words} */ (node.dataset.label));
    node.setAttribute("aria-label", node.title);
  }
}

/** Calls `render` now, and whenever the look may have changed. @param {() => void} render */
function watchLook(render) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
  addEventListener("storage", render);
  render();
}

/** Each side's language in `zh-en` or `zh-TW-en`, and whether nothing is translated. @param {string} direction */
function languagesOf(direction) {
  const [source, target = ""] = direction.split(/-(?=[a-z])/);
  return { src: source === "auto" ? "" : source, tgt: target, isCaptions: source.split("-")[0] === target.split("-")[0] };
}
