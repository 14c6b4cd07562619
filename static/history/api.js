import { explain } from "../shared/cause.js";
import { lookUp } from "../shared/words.js";

/** @import { Texts, Why } from "../shared/protocol.js" */

/**
 * @typedef {{ id: string, title: string | null, started_at: string, direction: string, engine: string, duration_ms: number,
 *   sentences: number, preview: string, state: "running" | "finished" | "interrupted", has_audio: boolean,
 *   audio_expired: boolean, damage?: { stretches: [number, number][] },
 *   ledger: { dropped_ms?: number } | null }} Session
 * @typedef {Texts & { id: number, start_ms: number, direction: string, side?: "you" | "them", untranslated: boolean }} Sentence
 * @typedef {{ session: string, title: string | null, started_at: string, segment: Sentence }} Hit
 */

/** A request that came to nothing. */
export class Failure extends Error {
  /** @param {string} code @param {string} [message] The server's, in English. @param {Why} [why] */
  constructor(code, message = "", why = undefined) {
    super(message);
    this.code = code;
    this.why = why;
  }

  /** Anything else is a bug, and is thrown on. @param {unknown} error */
  static from(error) {
    if (error instanceof Failure) return error;
    throw error;
  }

  get words() {
    return lookUp("historyErrors", this.code) ?? this.message;
  }

  /** The cause, where the code does not say it all. */
  get detail() {
    return Object.values(explain(this.why, "")).join(" ").trim();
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
    const { code, message, why } = await reply.json();
    throw new Failure(code, message, why);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure("unreachable");
  }
}

/** @param {string} id */
export function pathOf(id) {
  return `sessions/${encodeURIComponent(id)}`;
}
