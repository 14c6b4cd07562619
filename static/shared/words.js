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
