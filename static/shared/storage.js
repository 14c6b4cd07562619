export const SPEAKER_SETTINGS_KEY = "booth.settings.v1";

/** What is stored under `key`, where it has the type of its default. @template {object} T @param {string} key @param {T} defaults @returns {T} */
export function remembered(key, defaults) {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "{}");
    const pairs = Object.entries(defaults).map(([name, value]) => [name, typeof stored[name] === typeof value ? stored[name] : value]);
    return Object.fromEntries(pairs);
  } catch {
    return defaults;
  }
}

/** @param {string} key @param {object} settings */
export function remember(key, settings) {
  try {
    localStorage.setItem(key, JSON.stringify(settings));
  } catch {
    // Where storage is blocked, the settings last for this visit.
  }
}
