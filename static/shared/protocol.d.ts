// The events of docs/protocol.md. A listener gets some of them.

export type Source = "mic" | "system" | "tab";
export type Ledger = Record<"sent_ms" | "received_ms" | "processed_ms" | "pending_ms" | "dropped_ms" | "rejected_ms", number>;
export type Counts = { restarts: number; junk_lines: number; skipped_phrases?: number };
export type State = "downloading" | "loading" | "ready" | "running" | "restarting" | "failed";
export type Why = { kind: string; said?: string; line?: number };
export type Fault = { message?: string; cause?: string; why?: Why };
export type Progress = Fault & { state: State; done?: number; total?: number };

export type Status = Progress & {
  type: "status";
  engine: string;
  directions: string[];
  both_ways?: boolean;
  direction: string;
  latency: string;
  choices?: string[];
  reasons?: (Fault & { part: string })[];
  translator?: { directions: string[]; bytes: number };
  given?: { run: string; direction: boolean; latency: boolean };
  stale_overlay?: boolean;
  /** These two are a listener's. */
  last?: string | null;
  missed?: boolean;
  glossary?: boolean;
  listeners?: number;
  models: { missing: string[] };
  voice?: (Progress & { name: string; missing: string[] }) | null;
  dump: string | null;
};

export type Texts = { src: string; tgt: string };
export type Turn = Texts & { type: "turn"; direction: string; i: number; start_ms: number; end_ms: number; gen_ms: number };
export type Gap = { id: number; start_ms: number; end_ms: number; reason: string };
export type PhraseName = { turns: number[]; text: string };
export type Speech = PhraseName & { type: "speech"; direction: string; ms: number; wav: ArrayBuffer };
export type Skipped = PhraseName & { type: "skipped"; reason: string };

export type ServerEvent =
  | Status
  | Turn
  | Speech
  | Skipped
  | { type: "started"; session: string; direction: string; received_bytes: number }
  | (Texts & { type: "partial"; direction: string })
  | (Texts & { type: "segment"; direction: string; id: number; untranslated: boolean })
  | (Gap & { type: "gap" })
  | { type: "direction"; direction: string }
  | (PhraseName & { type: "playing" })
  | { type: "played" | "interrupted" }
  | { type: "source"; source: string }
  | { type: "glossary"; terms: number }
  | (Fault & { type: "notice"; code: string; message: string; trouble?: string; active: boolean })
  | (Fault & { type: "error"; code: string; message: string })
  | { type: "pong" | "stopped"; ledger: Ledger; counts: Counts };
