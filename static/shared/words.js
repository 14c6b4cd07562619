/** @typedef {typeof import("../strings/en.js")} Strings */
/** @typedef {keyof Strings["words"]} Words */

/** The interface's languages, by tag. @type {Map<string, Strings>} */
const LANGUAGES = new Map(
  Object.entries(import.meta.glob("../strings/*.js", { eager: true })).map(([path, strings]) => [path.replace(/^.*\/|\.js$/g, ""), strings]),
);

/** The nearest of the interface's languages. @param {string} tag */
export function nearestLanguage(tag) {
  return [tag, tag.split("-")[0]].find((known) => LANGUAGES.has(known)) ?? "en";
}

/** An option for each language, under its own name. */
export function languageOptions() {
  return [...LANGUAGES].map(([tag, { name }]) => Object.assign(new Option(name, tag), { lang: tag }));
}

/**
 * An entry of a table, in the interface's language or else in English. A code from the server may have none.
 * @template {Exclude<keyof Strings, "name">} Table
 * @param {Table} table @param {string} key @returns {Strings[Table][keyof Strings[Table]] | undefined}
 */
export function lookUp(table, key) {
  const tables = [document.documentElement.lang, "en"].map((tag) => LANGUAGES.get(tag)?.[table]);
  return tables.find((entries) => entries && Object.hasOwn(entries, key))?.[/** @type {keyof Strings[Table]} */ (key)];
}

/** Words in the interface's language, with `{0}` and `{1}` filled in. @param {Words} key @param {...(string | number)} values */
export function t(key, ...values) {
  return (lookUp("words", key) ?? key).replace(/\{(\d)\}/g, (_, at) => String(values[at]));
}

/** @param {number} ms */
export function seconds(ms) {
  return t("seconds", (ms / 1000).toFixed(1));
}

/** @param {number} count */
export function bytes(count) {
  return count >= 1e9 ? `${(count / 1e9).toFixed(1)} GB` : `${(count / 1e6).toFixed(count < 1e7 ? 1 : 0)} MB`;
}

/** A browser knows only the commoner names, so they are among the strings. @param {string} code */
export function languageName(code) {
  return lookUp("languages", code) ?? code;
}

/** How the fields of an event are written, where that is not as they come. @type {Record<string, (value: never) => string>} */
const FORMATS = { language: languageName, heard: languageName, chosen: languageName, target: languageName, needed: bytes, present: bytes };

/** Words with each `{name}` filled in from the fields of an event. @param {string} words @param {object} fields */
export function fill(words, fields) {
  const values = /** @type {Record<string, never>} */ (fields);
  return words.replace(/\{([a-z]+)\}/g, (_, name) => (FORMATS[name] ?? String)(values[name]));
}
