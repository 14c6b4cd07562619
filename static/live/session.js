import { Outbox } from "./outbox.js";
import { BYTES_PER_MS } from "./signal.js";

/** @import { Counts, Ledger, ServerEvent, Source } from "../shared/protocol.js" */
/** @import { PageSource } from "./capture.js" */
/** @import { SpeakerLink } from "./speaker-link.js" */

/** @typedef {{ direction: string, latency: string, tts: boolean }} SessionWishes */
/** @typedef {{ resume: string, next_turn: number, next_segment: number, next_gap: number }} Bookmark */
/** @typedef {{ bookmark: Bookmark, sent: number, heardUntil: number, otherMs: number, isStopping: boolean }} KeptSession */

/** Everything from Start to the last sentence. It outlives sockets, and even the server's own session. */
export class Session {
  /** Audio from before `started` is fed in only this far ahead of the engine, or the backlog gate would drop it. */
  static CATCH_UP_WINDOW = 2400 * BYTES_PER_MS;
  /** A press that comes sooner after Stop is the same press. */
  static ABANDON_AFTER_MS = 1000;
  /** How long the server keeps a session for its speaker. */
  static RESUME_WITHIN_MS = 30_000;

  /** @type {"idle" | "running" | "stopping"} */
  phase = "idle";
  /** The server is taking audio, on this connection. */
  isLive = false;
  outbox = new Outbox();
  /** @type {string | null} The server's name for the last session. */
  id = null;
  /** @type {Ledger | null} */
  ledger = null;
  /** @type {Counts | null} */
  counts = null;
  genMs = 0;
  /** How old the audio behind the newest text was when that text came. */
  #lagMs = 0;
  /** @type {Bookmark | null} */
  #bookmark = null;
  /** @type {Partial<SessionWishes>} What the server is known to have been told. */
  #told = {};
  /** @type {Source | null} Likewise for the source. */
  #toldSource = null;
  /** @type {PageSource} Where the newest audio in the outbox came from. */
  #heldSource = "mic";
  /** @type {{ ms: number, at: number } | null} How much of the session's clock was not the page's sound, if any, and when. */
  #otherSound = null;
  #catchingUp = false;
  #stopSent = false;
  #pingedAt = 0;
  #stoppedAt = 0;
  /** What the microphone has missed during a reload, until the server has been told. */
  #missedMs = 0;
  /** It was taken over from an earlier page, and the server has yet to agree. */
  #isInherited = false;
  #link;
  #owner;

  /**
   * @param {SpeakerLink} link
   * @param {object} owner
   * @param {() => SessionWishes} owner.wishes
   * @param {() => Source} owner.source
   * @param {() => string | undefined} owner.glossary Asked for as each `start` is sent.
   * @param {() => void} owner.onBreak The server's session is over, whether or not another follows.
   * @param {() => void} owner.onCut Some of its text will never reach this page.
   * @param {() => void} owner.onEnd
   */
  constructor(link, owner) {
    this.#link = link;
    this.#owner = owner;
  }

  get delayMs() {
    return Math.max(this.#lagMs, this.outbox.held / BYTES_PER_MS + (this.ledger?.pending_ms ?? 0));
  }

  get canAbandon() {
    return this.phase === "stopping" && performance.now() - this.#stoppedAt >= Session.ABANDON_AFTER_MS;
  }

  /** For the page that comes after a reload. @returns {KeptSession | null} */
  pack() {
    const { sent, held } = this.outbox;
    const [heardUntil, otherMs] = [Date.now() - held / BYTES_PER_MS - this.#missedMs, this.#otherSound?.ms ?? 0];
    return this.#bookmark && { bookmark: this.#bookmark, sent, heardUntil, otherMs, isStopping: this.phase === "stopping" };
  }

  /** @param {KeptSession | null} kept To go on with. */
  start(kept = null) {
    this.phase = kept?.isStopping ? "stopping" : "running";
    this.outbox = new Outbox(kept?.sent);
    if (kept) {
      [this.#bookmark, this.#isInherited] = [kept.bookmark, true];
      this.#missedMs = kept.isStopping ? 0 : Math.max(0, Math.round(Date.now() - kept.heardUntil));
      this.#otherSound = { ms: kept.otherMs + this.#missedMs, at: performance.now() };
    }
    this.ledger = this.counts = null;
    this.genMs = this.#lagMs = 0;
    this.handleUp();
  }

  /** @param {Uint8Array<ArrayBuffer>} pcm @param {PageSource} source */
  push(pcm, source) {
    this.#heldSource = source;
    this.outbox.push(pcm);
    this.#pump(pcm.length);
  }

  /** Ends once everything captured has been interpreted. */
  stop() {
    this.phase = "stopping";
    this.#stoppedAt = performance.now();
    this.#pump();
  }

  /** Ends now. */
  abandon() {
    if (this.#bookmark) this.#owner.onCut();
    this.outbox.dropHeld();
    if (this.#link.send({ type: "stop" })) this.#link.renew();
    this.#end();
  }

  /** Tells the server of any wish that has changed. */
  sync() {
    if (!this.isLive || this.#stopSent) return;
    const [told, { direction, latency, tts }] = [this.#told, this.#owner.wishes()];
    this.#told = { direction, latency, tts };
    if (direction !== told.direction) this.#link.send({ type: "direction", direction });
    if (latency !== told.latency) this.#link.send({ type: "latency", latency });
    if (tts !== told.tts) this.#link.send({ type: "tts", on: tts });
    this.#pump();
  }

  /** @param {number} now */
  tick(now) {
    if (now - this.#pingedAt < (this.isLive && this.#catchingUp ? 200 : 1000)) return;
    this.#pingedAt = now;
    this.#ping();
  }

  handleUp() {
    if (this.phase === "idle" || !this.#link.isUp) return;
    if (this.#bookmark) {
      [this.#told, this.#toldSource] = [{}, null];
      if (this.#link.send({ type: "start", ...this.#bookmark, missed_ms: this.#missedMs || undefined })) this.#missedMs = 0;
    } else {
      this.#told = this.#owner.wishes();
      this.#otherSound = null;
      this.#noteSource(this.outbox.held ? this.#heldSource : this.#owner.source());
      const glossary = this.#owner.glossary();
      this.#link.send({ type: "start", ...this.#told, source: this.#toldSource, glossary, extend: glossary ? true : undefined });
    }
  }

  handleDown() {
    this.isLive = this.#stopSent = false;
  }

  /** @param {ServerEvent} event */
  handle(event) {
    if (this.phase === "idle") return;
    switch (event.type) {
      case "started":
        // After a resume the server makes room for a burst by itself.
        this.#catchingUp = !this.#bookmark;
        this.#bookmark ??= { resume: event.session, next_turn: 0, next_segment: 0, next_gap: 0 };
        this.id = event.session;
        [this.isLive, this.#isInherited] = [true, false];
        this.outbox.rewind(event.received_bytes);
        return this.sync();
      case "turn":
        if (this.#bookmark) this.#bookmark.next_turn = event.i + 1;
        // Text that was only held back comes with no step of its own.
        this.genMs = event.gen_ms || this.genMs;
        this.#lagMs = Math.max(0, this.#clockMs - event.start_ms);
        // Only a ledger can say which of the page's bytes a time stands for, once other sound has come between them.
        return this.#otherSound ? undefined : this.outbox.settle(event.end_ms * BYTES_PER_MS);
      case "segment":
        if (this.#bookmark) this.#bookmark.next_segment = event.id + 1;
        return;
      case "gap":
        if (this.#bookmark) this.#bookmark.next_gap = event.id + 1;
        return;
      case "pong":
        // Until then, the ledger is that of someone else's session.
        if (this.isLive) this.#account(event);
        return this.#pump();
      case "stopped":
        this.#account(event);
        // Unasked, it means that the server is shutting down.
        return this.#stopSent ? this.#end() : this.#startAnew();
      case "error":
        if (event.code === "unknown_session") this.#startAnew();
        else if (!this.isLive && !["shutting_down", "no_session"].includes(event.code)) this.#end();
    }
  }

  /** The time of the newest audio, on the session's clock. */
  get #clockMs() {
    const { ms = 0, at = 0 } = this.#otherSound ?? {};
    const since = this.#toldSource === "system" ? performance.now() - at : 0;
    return (this.outbox.sent + this.outbox.held) / BYTES_PER_MS + ms + since;
  }

  /** @param {{ ledger: Ledger, counts: Counts }} event */
  #account({ ledger, counts }) {
    this.ledger = ledger;
    this.counts = counts;
    // A ping comes after the bytes that it reports, so the rest of what was received is not the page's.
    this.#otherSound &&= { ms: Math.max(this.#otherSound.ms, ledger.received_ms - ledger.sent_ms), at: performance.now() };
    this.outbox.settle((ledger.processed_ms + ledger.dropped_ms - (this.#otherSound?.ms ?? 0)) * BYTES_PER_MS);
    // An engine that drops audio will never catch up, and holding more back would only add to the delay.
    if (ledger.dropped_ms > 0) this.#catchingUp = false;
  }

  /** @param {number} owed Bytes to send even when catching up, so that the server never gets less than real time. */
  #pump(owed = 0) {
    const { outbox } = this;
    if (!this.isLive || this.#stopSent) return;
    for (let pcm = outbox.next; pcm; pcm = outbox.next) {
      if (this.#catchingUp && owed <= 0 && outbox.sent - outbox.settled >= Session.CATCH_UP_WINDOW) return;
      if (!this.#link.hasRoom || !this.#tellSource(this.#heldSource) || !this.#link.send(pcm)) return;
      outbox.advance();
      owed -= pcm.length;
    }
    this.#catchingUp = false;
    if (this.phase === "stopping") this.#stopSent = this.#ping() && this.#link.send({ type: "stop" });
    // Only now, or the server would reject what was captured before the change.
    else this.#tellSource(this.#owner.source());
  }

  /** Whether the server has been told. @param {Source} source */
  #tellSource(source) {
    if (source === this.#toldSource) return true;
    this.#noteSource(source);
    return this.#link.send({ type: "source", source }) && this.#ping();
  }

  /** @param {Source} source */
  #noteSource(source) {
    this.#toldSource = source;
    if (source === "system") this.#otherSound = { ms: this.#otherSound?.ms ?? 0, at: performance.now() };
  }

  #ping() {
    const { captured, sent } = this.outbox;
    return this.#link.send({ type: "ping", captured_ms: captured / BYTES_PER_MS, sent_ms: sent / BYTES_PER_MS });
  }

  #startAnew() {
    if (this.#isInherited) this.#owner.onCut();
    if (this.#toldSource === "system") this.outbox.settle(this.outbox.sent);
    this.outbox.rebase();
    if (this.phase === "stopping" && !this.outbox.held) return this.#end();
    this.#forget();
    this.ledger = null;
    this.handleUp();
  }

  #end() {
    this.phase = "idle";
    this.#forget();
    this.#owner.onEnd();
  }

  #forget() {
    [this.#bookmark, this.#isInherited] = [null, false];
    this.handleDown();
    this.#owner.onBreak();
  }
}
