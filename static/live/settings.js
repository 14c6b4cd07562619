import { remember, remembered, SPEAKER_SETTINGS_KEY } from "../shared/storage.js";

/** @import { Status } from "../shared/protocol.js" */

/** What is remembered between visits. An empty string leaves the choice to the server or the system. */
const DEFAULT_SETTINGS = {
  source: "mic",
  direction: "",
  latency: "",
  /** The run of the server in which those two were chosen. */
  run: "",
  microphone: "",
  output: "",
  voice: true,
  cutIn: false,
  textSize: 22,
  theme: "",
  language: "",
};

/** @typedef {typeof DEFAULT_SETTINGS} Settings */

/** @returns {Settings} */
export function loadSettings() {
  return remembered(SPEAKER_SETTINGS_KEY, DEFAULT_SETTINGS);
}

/** @param {Partial<Settings>} changes */
export function saveSettings(changes) {
  remember(SPEAKER_SETTINGS_KEY, changes);
}

/**
 * What the user has given a new run of the server wins over what they chose here before it, unless it is only the same
 * server again in mid-talk.
 * @param {Settings} settings @param {Status} status @param {Status | null} inTalk The last status, if a talk is running.
 * @returns {Partial<Settings> | null}
 */
export function overruled(settings, status, inTalk) {
  const { given } = status;
  if (!given || given.run === settings.run) return null;
  const names = /** @type {const} */ (["direction", "latency"]).filter((name) => given[name] && status[name] !== inTalk?.[name]);
  return { run: given.run, ...Object.fromEntries(names.map((name) => [name, ""])) };
}
