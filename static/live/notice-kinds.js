/** @import { Source } from "../shared/protocol.js" */
/** @import { Strings } from "../shared/words.js" */

/**
 * @typedef {object} NoticeKind
 * @property {boolean} [grave] Nothing is being interpreted.
 * @property {boolean} [calm] Nothing need be wrong.
 * @property {"rebuild" | "chooseMicrophone" | "chooseTab" | "resumeVoice" | "muteVoice" | "takeBetter" | "openAudience"} [action]
 * @property {boolean} [detailed] Where there is no `why`, another program's words say more than these can.
 * @property {boolean} [mended] The page puts it right by itself, or has a better way to tell of it.
 * @property {string[]} [troubles] Those that have words of their own, as `CODE_TROUBLE`.
 * @property {string} [field] With this field it has other words, as `CODE_FIELD`.
 * @property {keyof Strings["speakerNotices"]} [words] Where they are not those of its code.
 */

/** @type {NoticeKind} Only a fault in the page itself, or a page from another version of booth, is refused so. */
const NOT_UNDERSTOOD = { words: "not_understood" };

/** @type {Record<string, NoticeKind>} By code: the six causes of silence, the server's others, refusals, the page's own. */
export const NOTICES = {
  input_silent: { grave: true, action: "chooseMicrophone" },
  capture_stalled: { grave: true, action: "chooseMicrophone" },
  link_lost: { grave: true },
  engine_down: { grave: true, detailed: true, troubles: ["waiting"] },
  engine_mute: { grave: true, action: "rebuild" },
  falling_behind: { field: "lighter" },

  wrong_language: { field: "heard", action: "takeBetter" },
  own_voice: {},
  no_translator: {},
  translator_down: { detailed: true },
  untranslated: { detailed: true },
  glossary_unused: {},
  no_partials: {},
  no_rescoring: { detailed: true },
  voice_down: { detailed: true, troubles: ["off", "downloading", "loading"], action: "muteVoice" },
  voice_behind: {},
  lesser_voice: { calm: true, troubles: ["slow", "missing"] },
  dump_failed: { troubles: ["disk", "titled", "long"] },
  history_failed: { detailed: true },
  capture_failed: { grave: true, detailed: true },
  capture_overrun: {},
  no_output: { detailed: true },
  original_ducked: { calm: true },
  unknown_fields: NOT_UNDERSTOOD,

  engine_failed: { grave: true, detailed: true, action: "rebuild", mended: true },
  busy: { grave: true },
  unknown_direction: {},
  bad_glossary: { detailed: true },
  too_many_changes: {},
  shutting_down: {},
  no_session: { ...NOT_UNDERSTOOD, mended: true },
  unknown_session: { ...NOT_UNDERSTOOD, mended: true },
  bad_json: NOT_UNDERSTOOD,
  bad_request: NOT_UNDERSTOOD,
  unknown_type: NOT_UNDERSTOOD,
  read_only: NOT_UNDERSTOOD,
  control_too_large: NOT_UNDERSTOOD,
  frame_too_large: NOT_UNDERSTOOD,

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
  one_way_only: {},
  stale_overlay: { action: "openAudience" },
  paused_by_reload: { action: "chooseTab" },
  feedback: { action: "resumeVoice" },
};

/** @type {NoticeKind} */
const NO_WORDS_IN_PLAYBACK = { words: "engine_mute_in_playback", calm: true, action: "rebuild" };

/** @type {Record<Source, Record<string, NoticeKind>>} What is said instead where there is no microphone to blame. */
export const NOTICES_BY_SOURCE = {
  mic: {},
  system: {
    input_silent: { words: "input_silent_on_system", calm: true },
    link_lost: { words: "link_lost_on_system", grave: true },
    engine_mute: NO_WORDS_IN_PLAYBACK,
  },
  tab: {
    input_silent: { words: "input_silent_in_tab", calm: true, action: "chooseTab" },
    capture_stalled: { words: "capture_stalled_in_tab", grave: true, action: "chooseTab" },
    engine_mute: NO_WORDS_IN_PLAYBACK,
  },
};
