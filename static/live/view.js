import { $, $$, $select, setAttribute, setText } from "../shared/dom.js";
import { applyLook } from "../shared/look.js";
import { languageOptions, seconds, t } from "../shared/words.js";
import { Audience } from "./audience.js";
import { diagnose, renderDiagnostics } from "./diagnostics.js";
import { Downloads, isDownloadFault } from "./downloads.js";
import { GlossaryEditor } from "./glossary-editor.js";
import { LanguagePicker } from "./language-picker.js";
import { directionsOnShow, isTranslated } from "./offer.js";
import { Playback } from "./playback.js";
import { renderWelcome } from "./readiness.js";
import { Recordings } from "./recordings.js";
import { BYTES_PER_MS } from "./signal.js";

/** @import { Words } from "../shared/words.js" */
/** @import { App } from "./app.js" */

/** Keeps the screen in step with the app. */
export class View {
  static RENDER_MS = 90;

  #app;
  #picker;
  #glossaryEditor;
  #downloads;
  #recordings;
  #audience = new Audience();
  #renderedAt = 0;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
    this.#picker = new LanguagePicker((direction) => app.chooseDirection(direction));
    this.#glossaryEditor = new GlossaryEditor(app.glossary);
    this.#downloads = new Downloads(app.link);
    this.#recordings = new Recordings(() => ({ direction: app.wishes.direction, glossary: app.glossary.inUse, extend: true }));
    $("#language").append(...languageOptions());
  }

  /** @param {number} now */
  tick(now) {
    if (now - this.#renderedAt >= View.RENDER_MS) this.render();
  }

  renderSettings() {
    const { settings, transcript, notices } = this.#app;
    const { language, theme, textSize } = settings;
    applyLook(settings);
    const slider = Object.assign($("#text-size"), { value: String(textSize) });
    document.documentElement.style.setProperty("--text", `${Number(slider.value) / 16}rem`);
    Object.assign($("#cut-in"), { checked: settings.cutIn });
    $select("#theme").value = theme;
    $select("#language").value = language;
    this.#renderSource();
    transcript.markSkipped($$(".row[data-note]"));
    transcript.reflow();
    notices.render();
    this.#recordings.render();
    this.renderOffer();
  }

  #renderSource() {
    const { source, notices } = this.#app;
    notices.source = source;
    setAttribute($("#open-sources use"), "href", `#i-${source}`);
    setText($("#open-sources span"), t(source));
    for (const name of ["title", "aria-label"]) setAttribute($("#open-sources"), name, t("listeningTo", t(source)));
    for (const button of $$("#sources button[value]")) setAttribute(button, "aria-pressed", button.getAttribute("value") === source);
    // The computer's sound never passes through this page, nor does its voice.
    $("#meter").hidden = $("#cut-in-field").hidden = source === "system";
    $("#output-field").hidden = source === "system" || !Playback.canChooseOutput;
  }

  renderOffer() {
    const { direction, latency } = this.#app.wishes;
    this.#picker.render(directionsOnShow(this.#app.status), direction);
    this.#app.transcript.setHeadings(direction);
    $select("#latency").value = latency;
    this.render();
  }

  /** One word for the header. @returns {Words} */
  get #state() {
    const { session, status, link, notices, input } = this.#app;
    if (!link.isUp || !status) return notices.codes.includes("link_lost") ? "offline" : "connecting";
    if (session.phase === "stopping") return "stopping";
    if (status.state === "failed" && isDownloadFault(status.why)) return "downloadStopped";
    if (status.state !== "ready" && status.state !== "running") return status.state;
    if (session.isLive && (notices.isDeaf || input.capture?.track.muted)) return "silent";
    if (session.phase === "running") return session.isLive ? "listening" : "loading";
    if (!input.isWanted) return status.state;
    return input.opening?.source === "tab" ? "choosing" : "opening";
  }

  /** What changes by the moment. */
  render() {
    const { session, playback, input, link, voiceIsOn, skippedPhrases, wishes } = this.#app;
    const status = link.state === "closed" ? null : this.#app.status;
    this.#renderedAt = performance.now();
    setText($("#state"), t(this.#state));
    setAttribute($("#state"), "data-state", this.#state);

    const phase = session.phase === "idle" && input.isWanted ? "running" : session.phase;
    setAttribute($("#start"), "data-phase", phase);
    setAttribute($("#start use"), "href", phase === "idle" ? "#i-start" : "#i-stop");
    setText($("#start span"), t(/** @type {const} */ ({ idle: "start", running: "stop", stopping: session.canAbandon ? "stopNow" : "stop" })[phase]));
    setAttribute($("#voice"), "aria-pressed", voiceIsOn);
    setAttribute($("#voice use"), "href", voiceIsOn ? "#i-voice" : "#i-mute");
    // Not `disabled`, which would throw the keyboard's focus away between phrases.
    setAttribute($("#interrupt"), "aria-disabled", !playback?.queue.length && !(session.isLive && voiceIsOn));

    // The meter has 16 bars, from -80 to 0 dBFS, so that a very quiet microphone still moves it.
    const { level = 0, lastFrameAt = 0 } = input.capture ?? {};
    const bars = this.#renderedAt - lastFrameAt > 500 ? 0 : Math.round(4 * Math.log10(level) + 16);
    const percent = (Math.min(16, Math.max(0, bars)) * 100) / 16;
    setAttribute($("#meter"), "aria-valuenow", Math.round(percent));
    setAttribute($("#meter"), "style", `--level: ${percent}%`);

    const behindMs = (playback?.behindSeconds ?? 0) * 1000;
    const droppedMs = session.outbox.dropped / BYTES_PER_MS + (session.ledger?.dropped_ms ?? 0);
    const list = (/** @type {unknown[]} */ ...parts) => parts.filter(Boolean).join(" · ");
    setText($("#delay"), list(session.isLive && t("delay", seconds(session.delayMs)), behindMs >= 500 && t("voiceDelay", seconds(behindMs))));
    setText($("#losses"), list(droppedMs && t("lostAudio", seconds(droppedMs)), skippedPhrases && t("lostPhrases", skippedPhrases)));

    setAttribute($("#float"), "aria-pressed", this.#app.floating.isOpen);
    renderWelcome(this.#app.status, session, this.#app.source, isTranslated(status, wishes.direction));
    this.#audience.render(status?.listeners ?? 0, link.isUp ? link.connections : 0);
    this.#glossaryEditor.render(link.isUp ? status : null);
    this.#downloads.render(status, wishes.direction, voiceIsOn);
    if ($("#diagnostics").matches(":popover-open")) renderDiagnostics(diagnose(this.#app));
  }
}
