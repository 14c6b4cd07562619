import { parseDirection } from "../shared/direction.js";
import { $, $$ } from "../shared/dom.js";
import { applyLook, SYSTEM_IS_DARK } from "../shared/look.js";
import { acrossReloads } from "../shared/storage.js";
import { Capture } from "./capture.js";
import { listDevices } from "./devices.js";
import { copyReport, diagnose, renderDiagnostics } from "./diagnostics.js";
import { isDownloadFault } from "./downloads.js";
import { EchoWatch } from "./echo.js";
import { FloatingCaptions } from "./floating.js";
import { Glossary } from "./glossary.js";
import { Input } from "./input.js";
import { NOTICES } from "./notice-kinds.js";
import { Notices } from "./notices.js";
import { isOnShow, isTranslated } from "./offer.js";
import { Playback } from "./playback.js";
import { Session } from "./session.js";
import { loadSettings, overruled, saveSettings } from "./settings.js";
import { toPcm } from "./signal.js";
import { SpeakerLink } from "./speaker-link.js";
import { Transcript } from "./transcript.js";
import { View } from "./view.js";

/** @import { Fault, ServerEvent, Source, Status } from "../shared/protocol.js" */
/** @import { KeptSession, SessionWishes } from "./session.js" */
/** @import { Settings } from "./settings.js" */

/** Wires the parts together: the user's controls one way, and the server's events the other. */
export class App {
  static LATENCIES = ["low", "balanced", "sentence"];
  /** Arrow keys choose each language that they pass, and the engine should not have to follow them all. */
  static SETTLE_MS = 300;
  static INPUT_FAULTS = [...Object.values(Capture.FAULTS).flat(), "tab_ended", "paused_by_reload"];
  /** How long it is said that a change of source failed, while the session goes on with the old one. */
  static FAILED_CHANGE_MS = 20_000;

  settings = loadSettings();
  /** @type {Status | null} */
  status = null;
  /** @type {Playback | null} Made at the first Start, since a browser lets only a click begin sound. */
  playback = null;
  skippedPhrases = 0;
  transcript = new Transcript();
  notices = new Notices({
    rebuild: () => this.link.send({ type: "rebuild" }),
    resumeVoice: () => this.change({ voice: true }),
    muteVoice: () => this.change({ voice: false }),
    takeBetter: ({ better = "" }) => this.chooseDirection(better),
    openAudience: () => $("#audience").showPopover(),
    chooseTab: () => this.#listenTo("tab"),
    chooseMicrophone: () => {
      $("#settings").showPopover();
      $("#microphone").focus();
    },
  });
  /** @type {SpeakerLink} */
  link = new SpeakerLink({
    onEvent: (event) => this.#handleEvent(event),
    onUp: () => {
      this.notices.clear("link_lost");
      // A link that was renewed has not been down.
      this.glossary.handleDown();
      this.session.handleUp();
      this.glossary.handleUp();
    },
    onDown: () => {
      this.session.handleDown();
      this.#awaitedInterrupts = 0;
      this.#playedByServer = [];
      this.notices.clearServers();
      this.notices.raise("link_lost");
    },
  });
  floating = new FloatingCaptions(this.transcript);
  glossary = new Glossary(this.link);
  /** @type {Session} */
  session = new Session(this.link, {
    wishes: () => this.wishes,
    source: () => this.source,
    glossary: () => this.glossary.forStart(),
    onBreak: () => {
      this.transcript.endSession();
      this.playback?.forget();
      this.notices.clearServers();
      this.#awaitedInterrupts = this.#reportedSkips = 0;
      this.#playedByServer = [];
    },
    onCut: () => this.transcript.markCut(),
    onEnd: () => {
      this.input.close();
      this.#keepScreenOn();
    },
  });
  /** @type {Input} */
  input = new Input({
    wishes: () => ({
      deviceId: this.settings.microphone,
      // It also cancels a video in another tab, which may be the very thing to interpret.
      echoCancellation: this.settings.voice,
      monitor: this.#wakePlayback().monitor.stream,
    }),
    onOpen: (capture) => this.#handleSource(capture.source),
    onFault: (code, message) => this.#handleInputFault(code, message),
    onTabEnded: () => {
      this.#stop();
      this.notices.raise("tab_ended");
    },
    onFrame: (heard, played) => this.#handleFrame(heard, played),
  });
  /** @type {View} */
  #view = new View(this);
  #echo = new EchoWatch();
  /** The voice is off because of a loop. Unlike the user's own choice, this is not remembered. */
  #heardItself = false;
  /** Speech that was on its way when the user interrupted is not played. */
  #awaitedInterrupts = 0;
  /** @type {HTMLElement[]} The rows whose phrase the server is playing. */
  #playedByServer = [];
  #reportedSkips = 0;
  #reportedDrop = 0;
  #syncTimer = 0;
  /** @type {KeptSession | null} The session from before a reload, until its source is open again. */
  #inherited = null;
  /** @type {Promise<WakeLockSentinel | void> | undefined} */
  #wakeLock;

  constructor() {
    $("#start").onclick = ({ detail: clicks }) => clicks > 1 || this.#pressStart();
    $("#voice").onclick = () => this.change({ voice: !this.voiceIsOn });
    $("#interrupt").onclick = () => this.#interrupt();
    $("#rebuild").onclick = () => this.link.send({ type: "rebuild" });
    $("#copy-report").onclick = () => copyReport(diagnose(this));
    $("#diagnostics").addEventListener("beforetoggle", () => renderDiagnostics(diagnose(this)));
    $("#float").onclick = () => this.floating.toggle().catch(({ message }) => this.notices.raiseBriefly("float_failed", { message }));
    $("#float").hidden = !FloatingCaptions.isPossible;
    for (const button of /** @type {HTMLButtonElement[]} */ ($$("#sources button[value]"))) {
      button.disabled = button.value === "tab" && !Capture.canOpenTab;
      button.onclick = () => this.#chooseSource(/** @type {Source} */ (button.value));
    }
    for (const input of /** @type {HTMLInputElement[]} */ ($$("[data-setting]"))) {
      const read = () => ({ checkbox: input.checked, range: input.valueAsNumber })[input.type] ?? input.value;
      input.oninput = () => this.change({ [String(input.dataset.setting)]: read() });
    }
    navigator.mediaDevices?.addEventListener("devicechange", () => this.#handleDeviceChange());
    navigator.permissions?.query({ name: "microphone" }).then(
      (permission) => permission.addEventListener("change", () => permission.state === "denied" || this.notices.clear("mic_denied")),
      () => {},
    );
    document.addEventListener("visibilitychange", () => this.#keepScreenOn());
    SYSTEM_IS_DARK.addEventListener("change", () => applyLook(this.settings));
    // After a reload, a browser may let sound begin only once the user has touched the page.
    addEventListener("pointerdown", () => this.input.capture?.context.resume());

    this.#view.renderSettings();
    this.#takeOver();
    void this.#listDevices();
    this.#tick();
    setInterval(() => this.#tick(), 100);
  }

  /** Goes on from where this tab was before a reload, or before it went to another page. */
  #takeOver() {
    const kept = acrossReloads("booth.talk.v1", () => ({ rows: this.transcript.pack(), session: this.session.pack() ?? this.#inherited }));
    this.transcript.unpack(kept?.rows ?? []);
    if (!kept?.session) return;
    // A microphone that opened by itself long after would be a surprise.
    if (Date.now() - kept.session.heardUntil > Session.RESUME_WITHIN_MS) return this.transcript.markCut();
    if (kept.session.isStopping) return this.session.start(kept.session);
    this.#inherited = kept.session;
    if (this.source === "tab") this.notices.raise("paused_by_reload");
    else this.#listenTo(this.source);
  }

  /** The settings, where the server offers them, and its defaults otherwise. @returns {SessionWishes} */
  get wishes() {
    const { settings, status } = this;
    return {
      direction: isOnShow(status, settings.direction) ? settings.direction : (status?.direction ?? "zh-en"),
      latency: App.LATENCIES.includes(settings.latency) ? settings.latency : (status?.latency ?? "balanced"),
      tts: this.voiceIsOn,
    };
  }

  /** What is being listened to, or will be at the next Start. @returns {Source} */
  get source() {
    const { source } = this.settings;
    return source === "system" || (source === "tab" && Capture.canOpenTab) ? source : "mic";
  }

  get voiceIsOn() {
    return this.settings.voice && !this.#heardItself;
  }

  /** Whether there is a voice to take the place of a tab's own sound. */
  get #voiceSpeaks() {
    const isDown = this.notices.codes.some((code) => ["voice_down", "no_translator"].includes(code));
    return this.voiceIsOn && !isDown && isTranslated(this.status, this.wishes.direction);
  }

  /** @param {string} direction */
  chooseDirection(direction) {
    if (parseDirection(direction).isBothWays && this.status && !this.status.both_ways) this.notices.raiseBriefly("one_way_only");
    else this.change({ direction });
  }

  /** @param {Partial<Settings>} changes */
  change(changes) {
    const before = this.settings;
    this.settings = { ...before, ...changes };
    saveSettings(changes);
    if ("voice" in changes || "output" in changes || "source" in changes) {
      this.#heardItself = false;
      this.#echo = new EchoWatch();
      this.notices.clear("feedback");
    }
    // On the computer's sound, booth would hear whatever this page played.
    if (!this.voiceIsOn || this.source === "system") this.playback?.silence();
    if (this.settings.voice !== before.voice || "microphone" in changes) this.input.changeMicrophone();
    if ("output" in changes) void this.#routeOutput();
    clearTimeout(this.#syncTimer);
    this.#syncTimer = setTimeout(() => this.session.sync(), App.SETTLE_MS);
    this.#view.renderSettings();
    if ("language" in changes) void this.#listDevices();
  }

  #pressStart() {
    const { session, input } = this;
    if (session.phase === "running") this.#stop();
    else if (session.canAbandon) this.#abandon();
    else if (session.phase === "stopping") return;
    else if (input.isWanted) input.close();
    else this.#listenTo(this.source);
    this.#view.render();
  }

  /** @param {Source} source */
  #chooseSource(source) {
    $("#sources").hidePopover();
    if (this.session.phase === "running") return this.#listenTo(source);
    this.input.close();
    this.notices.clear(...App.INPUT_FAULTS);
    this.change({ source });
  }

  /** Starts a session, or changes the source of the one that runs. @param {Source} source */
  #listenTo(source) {
    if (this.session.phase === "stopping") this.#abandon();
    this.notices.clear("busy", ...App.INPUT_FAULTS);
    if (source !== "system") return void this.input.open(source);
    this.input.close();
    this.#handleSource(source);
  }

  /** The source is open. @param {Source} source */
  #handleSource(source) {
    this.notices.clear(...App.INPUT_FAULTS);
    if (source !== this.source) this.change({ source });
    if (this.session.phase === "idle") {
      this.skippedPhrases = this.#reportedDrop = 0;
      this.session.start(this.#inherited);
      this.#inherited = null;
    } else this.session.sync();
    this.#nameDevice();
    this.#keepScreenOn();
    void this.#listDevices();
  }

  /** @param {string} code @param {string} message */
  #handleInputFault(code, message) {
    const isRunning = this.session.phase === "running";
    const goesOn = isRunning && !(this.source === "mic" && Capture.FAULTS.mic.includes(code));
    this.notices.clear(...App.INPUT_FAULTS.filter((other) => other !== code));
    this.notices.raise(code, { message }, { until: goesOn ? performance.now() + App.FAILED_CHANGE_MS : Infinity });
    if (code === "mic_denied" && isRunning && !goesOn) this.#stop();
  }

  #nameDevice() {
    if (this.input.capture) this.link.send({ type: "device", ...this.input.capture.device });
  }

  #stop() {
    this.input.close();
    // The last sentence is worth waiting for, but not for the length of a download.
    if (this.status?.state === "downloading") this.#abandon();
    else this.session.stop();
  }

  #abandon() {
    this.session.abandon();
    this.playback?.silence();
  }

  #interrupt() {
    this.playback?.silence();
    if (this.session.isLive && this.link.send({ type: "interrupt" })) this.#awaitedInterrupts++;
  }

  /** Someone who is reading touches nothing. The browser lets go of the lock whenever the tab is hidden. */
  #keepScreenOn() {
    void this.#wakeLock?.then((lock) => lock?.release());
    this.#wakeLock = this.session.phase === "idle" ? undefined : navigator.wakeLock?.request().catch(() => {});
  }

  #wakePlayback() {
    if (!this.playback) {
      this.playback = new Playback((rows) => this.#countSkips(1, rows));
      if (this.settings.output) void this.#routeOutput();
    }
    void this.playback.context.resume();
    return this.playback;
  }

  async #routeOutput() {
    try {
      await this.playback?.setOutput(this.settings.output);
      this.notices.clear("output_failed");
    } catch {
      this.notices.raiseBriefly("output_failed");
      await this.playback?.setOutput("").catch(() => {});
    }
  }

  #listDevices() {
    return listDevices(() => this.settings);
  }

  async #handleDeviceChange() {
    const inputs = await this.#listDevices();
    if (inputs.length) this.notices.clear("mic_missing");
    if (this.settings.output) void this.#routeOutput();
    const track = this.input.capture?.track;
    const chosen = inputs.find(({ deviceId }) => deviceId && deviceId === this.settings.microphone);
    if (track?.readyState === "ended" || (chosen && chosen.deviceId !== track?.getSettings().deviceId)) this.input.reopenMicrophone();
  }

  /** @param {Float32Array} heard @param {Float32Array} played */
  #handleFrame(heard, played) {
    const rms = this.input.capture?.takeLevel() ?? null;
    if (rms !== null) this.link.send({ type: "level", rms });
    this.session.push(toPcm(heard), this.source === "tab" ? "tab" : "mic");
    if (this.source === "mic" && this.voiceIsOn && this.#echo.push(heard, played)) this.#breakLoop();
    // A hidden tab's timers are slowed, but its microphone is not.
    this.#tick();
  }

  /** Muting the microphone while the voice speaks would also break the loop, but it would lose the speaker's words. */
  #breakLoop() {
    this.#heardItself = true;
    this.#interrupt();
    this.session.sync();
    this.notices.raise("feedback");
  }

  /** @param {ServerEvent} event */
  #handleEvent(event) {
    const { transcript, notices, playback } = this;
    // A session that is waiting to start would take a refused glossary for its own refusal.
    if (this.glossary.handle(event)) return;
    if (event.type === "pong" || event.type === "stopped") {
      // Phrases that were skipped while the link was down show only in the count.
      const unreported = (event.counts.skipped_phrases ?? 0) - this.#reportedSkips;
      if (this.session.isLive && unreported > 0) {
        this.#reportedSkips += unreported;
        this.#countSkips(unreported, []);
      }
    }
    this.session.handle(event);
    switch (event.type) {
      case "status":
        return this.#handleStatus(event);
      case "started":
        this.#nameDevice();
        return transcript.setDirection(event.direction);
      case "direction":
        return transcript.setDirection(event.direction);
      case "turn":
        return transcript.addTurn(event);
      case "partial":
        return transcript.setTail(event);
      case "segment":
        return transcript.endSentence(event);
      case "gap":
        return transcript.addGap(event);
      case "speech":
        if (this.#awaitedInterrupts || !this.voiceIsOn || this.source === "system") return;
        transcript.markVoiced(transcript.rowsOf(event.turns));
        return playback?.add(event, transcript.rowsOf(event.turns), this.settings.cutIn);
      case "playing":
        transcript.markVoiced(transcript.rowsOf(event.turns));
        return this.#markPlayedByServer(transcript.rowsOf(event.turns));
      case "played":
      case "source":
        return this.#markPlayedByServer([]);
      case "skipped":
        this.#reportedSkips++;
        if (this.source === "system") return this.#countSkips(1, transcript.rowsOf(event.turns));
        return playback?.handleSkipped(event, transcript.rowsOf(event.turns));
      case "interrupted":
        this.#awaitedInterrupts = Math.max(0, this.#awaitedInterrupts - 1);
        return this.#markPlayedByServer([]);
      case "notice":
        return event.active ? notices.raise(event.code, event, { fromServer: true }) : notices.clear(event.code);
      case "error":
        return this.#handleRefusal(event);
    }
  }

  /** @param {HTMLElement[]} rows */
  #markPlayedByServer(rows) {
    this.#playedByServer = rows;
    this.#markPlaying();
  }

  #markPlaying() {
    this.transcript.markPlaying(this.playback?.playing?.rows ?? (this.voiceIsOn ? this.#playedByServer : []));
  }

  /** @param {Status} status */
  #handleStatus(status) {
    const [before, inTalk] = [this.wishes.direction, this.session.phase === "idle" ? null : this.status];
    this.status = status;
    const changes = overruled(this.settings, status, inTalk);
    if (changes) this.change(changes);
    if (status.state === "ready") this.notices.clear("busy");
    if (status.state === "failed" && !isDownloadFault(status.why)) this.notices.raise("engine_failed", { why: status.why, message: status.message });
    else this.notices.clear("engine_failed");
    if (status.stale_overlay) this.notices.raise("stale_overlay", {}, { fromServer: true });
    else this.notices.clear("stale_overlay");
    // Another engine may offer other directions, and the session has to be in the one on show.
    if (this.wishes.direction !== before) this.session.sync();
    this.#view.renderOffer();
  }

  /** @param {Fault & { code: string }} refusal */
  #handleRefusal({ code, ...fields }) {
    if (code === "busy") return this.notices.raise(code);
    if (!NOTICES[code]?.mended) this.notices.raiseBriefly(code, fields);
  }

  /** @param {number} count @param {HTMLElement[]} rows */
  #countSkips(count, rows) {
    this.skippedPhrases += count;
    this.transcript.markSkipped(rows);
    // No warning where the cause is known already: the user's own wish, or a voice that is down.
    if (!this.settings.cutIn && !this.notices.codes.includes("voice_down")) this.notices.raiseBriefly("voice_behind");
  }

  #tick() {
    const now = performance.now();
    for (const part of [this.link, this.session, this.input, this.notices, this.glossary]) part.tick(now);
    this.#markPlaying();
    this.input.capture?.playOriginal(!this.#voiceSpeaks);
    if (!this.input.isWanted && (this.session.phase === "idle" || this.source === "system")) this.playback?.rest();
    if (this.session.outbox.dropped > this.#reportedDrop && this.session.phase !== "idle") {
      this.#reportedDrop = this.session.outbox.dropped;
      this.notices.raiseBriefly("buffer_full");
    }
    this.#view.tick(now);
  }
}
