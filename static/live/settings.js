import { remember, remembered, SPEAKER_SETTINGS_KEY } from "../shared/storage.js";

/** What is remembered between visits. An empty string leaves the choice to the server or the system. */
const DEFAULT_SETTINGS = {
  source: "mic",
  direction: "",
  latency: "",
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

/** @param {Settings} settings */
export function saveSettings(settings) {
  remember(SPEAKER_SETTINGS_KEY, settings);
}
