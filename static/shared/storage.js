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

/** Only what has changed is written, as another tab may have changed the rest. @param {string} key @param {object} changes */
export function remember(key, changes) {
  try {
    const stored = localStorage.getItem(key) ?? "";
    localStorage.setItem(key, JSON.stringify({ ...(stored.startsWith("{") ? JSON.parse(stored) : {}), ...changes }));
  } catch {
    // Where storage is blocked, the settings last for this visit.
  }
}

/**
 * Keeps what `pack` gives when this tab leaves the page, and returns what was kept the last time. That is taken out, so
 * that a copy of the tab gets none.
 * @template T @param {string} key @param {() => T} pack @returns {T | null}
 */
export function acrossReloads(key, pack) {
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem(key, JSON.stringify(pack()));
    } catch {
      // The history has the text.
    }
  });
  // A page that the browser has kept frozen has lost its socket and its microphone all the same.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  try {
    const kept = sessionStorage.getItem(key);
    sessionStorage.removeItem(key);
    return JSON.parse(kept ?? "null");
  } catch {
    return null;
  }
}
