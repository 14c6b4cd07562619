import { isCaptions, parseDirection } from "../shared/direction.js";
import { $, $$, $select, element, fillSelect, setChildren, setText } from "../shared/dom.js";
import { applyLook, speakersLook, watchLook } from "../shared/look.js";
import { acrossReloads, remember, remembered } from "../shared/storage.js";
import { languageName, languageOptions, lookUp, t } from "../shared/words.js";
import { Feed } from "./feed.js";
import { ListenerLink } from "./listener-link.js";
import { Reader } from "./reader.js";
import { Voice } from "./voice.js";

/** @import { ServerEvent } from "../shared/protocol.js" */

/** The page at /listen. */
export class Listener {
  static KEY = "booth.listener.v1";

  #settings = remembered(Listener.KEY, { show: "both", textSize: "22", readIn: "", ...speakersLook() });
  #reader = new Reader();
  #voice = new Voice();
  #feed = new Feed((sentence) => this.#reader.show(sentence), (gap) => this.#reader.showGap(gap));
  /** @type {ListenerLink} */
  #link;
  #isLive = false;
  /** @type {Map<string, string>} The server's words, by code. */
  #notices = new Map();

  constructor() {
    const kept = acrossReloads(Listener.KEY, () => ({ rows: this.#reader.pack(), place: this.#feed.place }));
    if (kept) this.#feed.resume(kept.place, this.#reader.unpack(kept.rows));
    this.#link = new ListenerLink({ query: () => this.#feed.bookmark, onEvent: (event) => this.#handleEvent(event), onChange: () => this.#handleLink() });
    $("#open-settings").onclick = () => /** @type {HTMLDialogElement} */ ($("#settings")).showModal();
    $("#voice").onclick = () => {
      this.#voice.toggle();
      this.#link.send({ type: "tts", on: this.#voice.isOn });
      this.#render();
    };
    $('#settings [name="language"]').append(...languageOptions());
    for (const [name, value] of Object.entries(this.#settings)) {
      const input = /** @type {HTMLInputElement} */ ($(`[name="${name}"]`));
      input.value = value;
      input.oninput = () => this.#change({ [name]: input.value });
    }
    // Someone who is reading touches nothing. Browsers offer this only on localhost and https.
    const keepScreenOn = () => navigator.wakeLock?.request().catch(() => {});
    addEventListener("visibilitychange", keepScreenOn);
    void keepScreenOn();
    watchLook(() => this.#renderSettings());
  }

  /** @param {Record<string, string>} changes */
  #change(changes) {
    this.#settings = { ...this.#settings, ...changes };
    this.#renderSettings();
    remember(Listener.KEY, changes);
  }

  /** The server says all of this afresh on each connection. */
  #handleLink() {
    this.#isLive = false;
    this.#feed.handleLink();
    this.#notices.clear();
    if (this.#voice.isOn) this.#link.send({ type: "tts", on: true });
    if (!this.#link.isUp) this.#render();
  }

  /** @param {ServerEvent} event */
  #handleEvent(event) {
    this.#feed.handle(event);
    if (event.type === "speech" && [parseDirection(event.direction).target, ""].includes(this.#language)) this.#voice.add(event, this.#reader.rowsOf(event.turns));
    if (event.type === "skipped") this.#voice.handleSkipped(event, this.#reader.rowsOf(event.turns));
    if (event.type === "started") this.#isLive = true;
    if (event.type === "stopped") {
      this.#isLive = false;
      this.#notices.clear();
    }
    if (event.type === "notice") {
      if (event.active) this.#notices.set(event.code, event.message);
      else this.#notices.delete(event.code);
      if (this.#notices.has("voice_withheld")) this.#voice.silence();
    }
    // The status that opens a connection says that a talk is running just before `started` does.
    if (event.type !== "status" || event.state !== "running") this.#render();
  }

  /** The two languages of a talk that goes both ways. */
  get #pair() {
    const { source, target, isBothWays } = parseDirection(this.#feed.talk);
    return isBothWays ? [source, target] : [];
  }

  /** Which of them this listener reads and hears, if only one. */
  get #language() {
    return this.#pair.find((language) => language === this.#settings.readIn) ?? "";
  }

  get #state() {
    if (this.#link.fault === "link_expired") return "outdated";
    if (!this.#link.isUp) return this.#link.fault ? "offline" : "connecting";
    if (this.#isLive) return "live";
    return this.#feed.place.session ? "ended" : "waiting";
  }

  #renderSettings() {
    applyLook(this.#settings);
    $("#rows").dataset.show = this.#settings.show;
    $("#rows").style.setProperty("--text", `${Number(this.#settings.textSize) / 16}rem`);
    for (const row of $$("[data-note]")) row.dataset.note = t("notSpoken");
    this.#render();
  }

  #render() {
    const state = this.#state;
    const { isOn, skipped } = this.#voice;
    setText($("#state"), t(state));
    $("#state").dataset.state = state;
    setText($("#welcome h2"), t(`${state}Title`));
    setText($("#welcome p"), t(`${state}Text`));

    const codes = [...this.#notices.keys()].filter((code) => isOn || !code.startsWith("voice_"));
    if (this.#link.fault && !(state === "outdated" && this.#reader.isEmpty)) codes.push(this.#link.fault);
    if (state === "ended" && !this.#reader.isEmpty) codes.push("speaker_stopped");
    // Several codes share their words.
    const reasons = new Set(codes.map((code) => lookUp("listenerNotices", code) ?? this.#notices.get(code) ?? ""));
    setChildren($("#notices"), [...reasons].map((reason) => element("p", { className: "notice" }, reason)));

    $("#read-in").hidden = !this.#pair.length;
    fillSelect($select("#read-in"), [new Option(t("both"), ""), ...this.#pair.map((code) => new Option(languageName(code), code))], this.#language);
    this.#reader.readIn(this.#settings.readIn);

    $("#voice").setAttribute("aria-pressed", String(isOn));
    $("#voice use").setAttribute("href", isOn ? "#i-voice" : "#i-mute");
    const note = skipped ? t("lostPhrases", skipped) : t("voiceHint");
    setText($("#voice-note"), this.#isLive && isCaptions(parseDirection(this.#feed.talk)) ? t("nothingToSpeak") : note);
  }
}
