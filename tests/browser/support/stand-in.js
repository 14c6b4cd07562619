// Takes the server's place on the page's socket, for events that a real one gives only by chance or after hours.

import { serveScripted } from "./booth.js";

const STATUS = {
  type: "status",
  state: "ready",
  engine: "whisper",
  choices: [],
  reasons: [],
  glossary: false,
  directions: ["auto-en", "de-de", "de-en", "en-en", "ar-en", "jw-en", "zh-TW-en", "zh-TW-zh-TW", "zh-en", "zh-zh"],
  direction: "zh-en",
  latency: "balanced",
  models: { ready: true, missing: [] },
  voice: null,
  dump: null,
};

/** A WAV of silence. */
function wav(ms) {
  const bytes = Buffer.alloc(44 + ms * 16);
  bytes.write("RIFF....WAVEfmt ");
  bytes.writeUInt32LE(bytes.length - 8, 4);
  [16, 0x10001, 8000, 16000, 0x100002].forEach((field, at) => bytes.writeUInt32LE(field, 16 + 4 * at));
  bytes.write("data", 36);
  bytes.writeUInt32LE(ms * 16, 40);
  return bytes;
}

/** Opens the page on a stand-in. A real server gives the page itself, with its security policy. */
export async function visitStandIn(t, visit, { status, ...options } = {}) {
  const server = new StandIn(status);
  return [await visit(t, await serveScripted(t), { prepare: server.prepare, ...options }), server];
}

export class StandIn {
  /** The controls that the page has sent. */
  requests = [];
  skippedPhrases = 0;
  /** The way that the next text goes. */
  way = "zh-en";
  #socket;
  #bytes = 0;
  #turns = 0;
  #segments = 0;

  constructor(status = {}) {
    this.status = { ...STATUS, ...status };
  }

  /** For `visit`. */
  prepare = (page) =>
    page.routeWebSocket(/\/ws(\/listen)?(\?.*)?$/, (socket) => {
      this.#socket = socket;
      socket.onMessage((data) => (typeof data === "string" ? this.#answer(JSON.parse(data)) : (this.#bytes += data.length)));
      this.send(this.status);
    });

  get isConnected() {
    return this.#socket !== undefined;
  }

  send(event) {
    if (event.type === "direction") this.way = event.direction;
    const hasWay = ["turn", "partial", "segment", "speech"].includes(event.type);
    this.#socket.send(JSON.stringify({ ...(hasWay && { direction: this.way }), ...event }));
  }

  setStatus(changes) {
    this.send(Object.assign(this.status, changes));
  }

  /** Returns the turn's number. */
  turn(src, tgt) {
    const now = this.#bytes / 32;
    this.send({ type: "turn", i: this.#turns, src, tgt, start_ms: Math.max(0, now - 800), end_ms: now, gen_ms: 200 });
    return this.#turns++;
  }

  segment(src, tgt, untranslated = false) {
    this.send({ type: "segment", id: this.#segments++, start_ms: 0, end_ms: 0, src, tgt, untranslated });
  }

  /** A whole sentence, which is spoken too if it is given a length. Returns what names its phrase. */
  sentence(src, tgt, ms) {
    const phrase = { turns: [this.turn(src, tgt)], text: tgt };
    this.segment(src, tgt);
    if (ms) this.speak(phrase, ms);
    return phrase;
  }

  speak(phrase, ms) {
    this.send({ type: "speech", ...phrase, ms });
    this.#socket.send(wav(ms));
  }

  skip(phrase, reason) {
    this.skippedPhrases++;
    this.send({ type: "skipped", ...phrase, reason });
  }

  #answer(request) {
    this.requests.push(request);
    const ms = this.#bytes / 32;
    const ledger = { received_ms: ms, processed_ms: ms, pending_ms: 0, dropped_ms: 0, rejected_ms: 0 };
    const counts = { restarts: 0, junk_lines: 0, skipped_phrases: this.skippedPhrases };
    if (request.type === "ping") this.send({ type: "pong", ledger, counts });
    if (request.type === "source") this.send(request);
    if (request.type === "stop") this.send({ type: "stopped", ledger, counts });
    if (request.type === "start" && this.status.state === "ready") {
      this.#bytes = 0;
      this.send({ type: "started", session: "stand-in", direction: request.direction, engine: "whisper", received_bytes: 0 });
    }
  }
}
