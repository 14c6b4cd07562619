/** What the address says is open: `q`, `session` and `sentence`. */
export function place() {
  return new URLSearchParams(location.hash.slice(1));
}

/** The address of something else, with the same search. @param {Record<string, string>} what */
export function addressOf(what = {}) {
  const q = place().get("q");
  return `#${new URLSearchParams({ ...(q && { q }), ...what })}`;
}

/** Typing is no step for Back to undo. @param {string} query */
export function noteSearch(query) {
  const rest = [...place()].filter(([name]) => name !== "q");
  history.replaceState(null, "", `#${new URLSearchParams(query ? [["q", query], ...rest] : rest)}`);
}
