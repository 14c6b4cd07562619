import { lookUp } from "../shared/words.js";

/** @import { Texts } from "../shared/protocol.js" */

/**
 * @typedef {{ id: string, title: string | null, started_at: string, direction: string, engine: string, duration_ms: number,
 *   sentences: number, preview: string, state: "running" | "finished" | "interrupted", has_audio: boolean,
 *   audio_expired: boolean, damage?: { stretches: [number, number][] },
 *   ledger: { dropped_ms?: number } | null }} Session
 * @typedef {Texts & { id: number, start_ms: number, direction: string, untranslated: boolean }} Sentence
 * @typedef {{ session: string, title: string | null, started_at: string, segment: Sentence }} Hit
 */

/** A request that came to nothing. */
export class Failure extends Error {
  /** @param {string} code @param {string} [message] The server's, in English. */
  constructor(code, message = "") {
    super(message);
    this.code = code;
  }

  /** Anything else is a bug, and is thrown on. @param {unknown} error */
  static from(error) {
    if (error instanceof Failure) return error;
    throw error;
  }

  get words() {
    return lookUp("historyErrors", this.code) ?? this.message;
  }

  /** The server's words, where they name a cause that ours cannot. */
  get detail() {
    return ["history_failed", "history_newer"].includes(this.code) ? this.message : "";
  }

  toString() {
    return `${this.words} ${this.detail}`.trim();
  }
}

/** Gives the reply's JSON, or else its bytes. @param {string} path @param {RequestInit} [options] @param {"json" | "blob"} [form] */
export async function ask(path, options, form = "json") {
  try {
    const reply = await fetch(`/api/${path}`, options);
    if (reply.ok) return await reply[form]();
    const { code, message } = await reply.json();
    throw new Failure(code, message);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure("unreachable");
  }
}

/** @param {string} id */
export function pathOf(id) {
  return `sessions/${encodeURIComponent(id)}`;
}
