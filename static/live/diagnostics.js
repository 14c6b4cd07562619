import { explain } from "../shared/cause.js";
import { $, element, setChildren, setText } from "../shared/dom.js";
import { seconds, t } from "../shared/words.js";
import { copyFrom } from "./clipboard.js";
import { BYTES_PER_MS } from "./signal.js";

/** @import { Words } from "../shared/words.js" */
/** @import { App } from "./app.js" */

/** The state of the whole path, as `window.__diag()` gives it. docs/troubleshooting.md has the keys. @param {App} app */
export function diagnose({ session, link, source, input: { capture }, playback, transcript, notices, glossary, skippedPhrases, status, wishes }) {
  const { outbox } = session;
  return {
    running: session.phase !== "idle",
    source,
    ws: link.state,
    audioCtx: capture?.context.state ?? "closed",
    playCtx: playback?.context.state ?? "closed",
    rows: transcript.rows,
    withAudio: transcript.rowsWithAudio,
    scheduled: playback?.scheduled ?? 0,
    queued: playback?.queue.length ?? 0,
    playing: transcript.playing.length,
    skipped: skippedPhrases,
    sampleRate: capture?.context.sampleRate ?? 0,
    micRate: capture?.device.rate ?? 0,
    microphone: capture?.source === "mic" ? capture.device.label : "",
    echoCancellation: Boolean(capture?.track.getSettings().echoCancellation),
    level: capture?.level ?? 0,
    gain: capture?.gain.value ?? 1,
    genMs: session.genMs,
    delayMs: session.delayMs,
    capturedMs: outbox.captured / BYTES_PER_MS,
    sentMs: outbox.sent / BYTES_PER_MS,
    heldMs: outbox.held / BYTES_PER_MS,
    dropMs: outbox.dropped / BYTES_PER_MS,
    sendFail: link.sendFailures,
    reconnects: Math.max(0, link.connections - 1),
    recvAge: Math.round(performance.now() - link.heardAt),
    warn: notices.codes.join(" "),
    ...wishes,
    session: session.id,
    ledger: session.ledger,
    counts: session.counts,
    engine: status?.engine ?? "",
    choices: status?.choices ?? [],
    reasons: status?.reasons ?? [],
    glossaryTerms: glossary.terms,
    listeners: status?.listeners ?? 0,
    state: link.isUp ? (notices.isDeaf ? "silent" : (status?.state ?? "")) : "offline",
    voice: status?.voice?.name ?? "",
    dump: status?.dump ? status.dump + (session.id ? `/${session.id}.wav` : "") : null,
  };
}

/** @typedef {ReturnType<typeof diagnose>} Diagnosis */

/** @param {Diagnosis} now */
export function renderDiagnostics(now) {
  const { ledger, counts } = now;
  /** @typedef {[name: Words, value: string | number, lost?: boolean]} Figure */
  /** @type {(name: Words, ms?: number, isLoss?: boolean) => Figure} */
  const time = (name, ms = 0, isLoss = false) => [name, seconds(ms), isLoss && ms > 0];
  /** @type {(name: Words, count?: number) => Figure} */
  const faults = (name, count = 0) => [name, count, count > 0];
  const level = now.level > 0 ? `${Math.round(20 * Math.log10(now.level))} dBFS, ×${now.gain.toFixed(1)}` : "–";
  /** @type {[Words, Figure[]][]} */
  const groups = [
    ["inPage", [
      time("captured", now.capturedMs),
      time("sent", now.sentMs),
      time("held", now.heldMs),
      time("dropped", now.dropMs, true),
      faults("sendFailures", now.sendFail),
    ]],
    ["inServer", [
      time("received", ledger?.received_ms),
      time("processed", ledger?.processed_ms),
      time("pending", ledger?.pending_ms),
      time("dropped", ledger?.dropped_ms, true),
      time("rejected", ledger?.rejected_ms, true),
    ]],
    ["sound", [
      ["listenTo", now.microphone || t(now.source)],
      ["inputLevel", level],
      ["echoCancellation", t(now.echoCancellation ? "on" : "off")],
      ["voice", now.voice || "–"],
      faults("skippedPhrases", now.skipped),
    ]],
    ["engine", [
      ["name", now.engine || "–"],
      ["lastStep", `${Math.round(now.genMs)} ms`],
      faults("restarts", counts?.restarts),
      faults("junkLines", counts?.junk_lines),
      faults("reconnections", now.reconnects),
    ]],
  ];

  const figures = $("#figures");
  groups.forEach(([title, rows], group) => {
    const section = figures.children[group] ?? figures.appendChild(element("div", {}, element("h3", {}), element("dl", {})));
    setText($("h3", section), t(title));
    rows.forEach(([name, value, lost = false], at) => {
      const list = $("dl", section);
      const row = list.children[at] ?? list.appendChild(element("div", {}, element("dt", {}), element("dd", {})));
      row.classList.toggle("lost", lost);
      setText($("dt", row), t(name));
      setText($("dd", row), String(value));
    });
  });
  setText($("#dump"), now.dump ?? t("off"));

  $("#choices").hidden = !now.reasons.length;
  const used = now.reasons.filter(({ cause }) => !cause).map(({ part }) => part);
  const passedOver = now.reasons.flatMap(({ part, cause, why }) => (cause ? t("notUsed", part, explain(why, "").words || cause) : []));
  setChildren($("#choices ul"), [t("used", used.join(" + ")), ...passedOver].map((line) => element("li", {}, line)));
}

/**
 * The report has no word of what was said or of the glossary, so it can go into a public bug report. A microphone's
 * label and a home folder often hold their owner's name, so it has neither.
 * @param {Diagnosis} now
 */
export function copyReport(now) {
  const report = { time: new Date(), browser: navigator.userAgent, ...now, microphone: Boolean(now.microphone), dump: Boolean(now.dump) };
  return copyFrom($("#copy-report"), JSON.stringify(report, null, 2).replace(/\/(home|Users)\/[^/"]+/g, "~"));
}
