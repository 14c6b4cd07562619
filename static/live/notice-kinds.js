/** @import { Source } from "../shared/protocol.js" */
/** @import { Strings } from "../shared/words.js" */

/**
 * @typedef {object} NoticeKind
 * @property {boolean} [grave] Nothing is being interpreted.
 * @property {boolean} [calm] Nothing need be wrong.
 * @property {"rebuild" | "chooseMicrophone" | "chooseTab" | "resumeVoice" | "muteVoice"} [action]
 * @property {boolean} [detailed] The server's message says more than these words can.
 * @property {keyof Strings["speakerNotices"]} [words] Where they are not those of its code.
 */

/** @type {Record<string, NoticeKind>} By code: the six causes of silence, the server's others, the page's own. */
export const NOTICES = {
  input_silent: { grave: true, action: "chooseMicrophone" },
  capture_stalled: { grave: true, action: "chooseMicrophone" },
  link_lost: { grave: true },
  engine_down: { grave: true, detailed: true },
  engine_mute: { grave: true, action: "rebuild" },
  falling_behind: { detailed: true },

  wrong_language: { detailed: true },
  no_translator: {},
  translator_down: { detailed: true },
  untranslated: { detailed: true },
  glossary_unused: {},
  no_partials: {},
  no_rescoring: { detailed: true },
  voice_down: { detailed: true, action: "muteVoice" },
  voice_behind: {},
  dump_failed: {},
  history_failed: { detailed: true },
  capture_failed: { grave: true, detailed: true },
  capture_overrun: {},
  no_output: { detailed: true },
  original_muted: { calm: true },
  original_ducked: { calm: true },

  engine_failed: { grave: true, detailed: true, action: "rebuild" },
  busy: { grave: true },
  mic_denied: { grave: true },
  mic_missing: { grave: true },
  mic_failed: { grave: true, detailed: true, action: "chooseMicrophone" },
  tab_refused: { action: "chooseTab" },
  tab_without_audio: { action: "chooseTab" },
  tab_failed: { detailed: true, action: "chooseTab" },
  tab_ended: { action: "chooseTab" },
  float_failed: { detailed: true },
  output_failed: {},
  buffer_full: {},
  feedback: { action: "resumeVoice" },
};

/** @type {NoticeKind} */
const NO_WORDS_IN_PLAYBACK = { words: "engine_mute_in_playback", calm: true, action: "rebuild" };

/** @type {Record<Source, Record<string, NoticeKind>>} What is said instead where there is no microphone to blame. */
export const NOTICES_BY_SOURCE = {
  mic: {},
  system: {
    input_silent: { words: "input_silent_on_system", calm: true, detailed: true },
    link_lost: { words: "link_lost_on_system", grave: true },
    engine_mute: NO_WORDS_IN_PLAYBACK,
  },
  tab: {
    input_silent: { words: "input_silent_in_tab", calm: true, action: "chooseTab" },
    capture_stalled: { words: "capture_stalled_in_tab", grave: true, action: "chooseTab" },
    engine_mute: NO_WORDS_IN_PLAYBACK,
  },
};
