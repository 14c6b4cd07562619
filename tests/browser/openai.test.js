// OpenAI's Node SDK, on each of the routes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { connect } from "node:net";
import { test } from "node:test";

import OpenAI from "openai";
import { OpenAIRealtimeTranslationWS } from "openai/realtime/translations/ws";

import { ESPEAK, serve } from "./support/booth.js";
import { clip } from "./support/browser.js";

test("OpenAI's Node SDK lists the model, has a file transcribed and translated, and is interpreted live", async (t) => {
  const server = await serve(t, ["--engine", "whisper", ...ESPEAK]);
  const client = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: "any", maxRetries: 0 });
  const [{ id: model }] = (await client.models.list()).data;

  const upload = () => ({ file: createReadStream(clip("zh")), model: "whisper-1" });
  const detail = { language: "zh", response_format: "verbose_json", timestamp_granularities: ["word"] };
  const { text, words } = await client.audio.transcriptions.create({ ...upload(), ...detail });
  assert(text.includes("图书馆") && words.length > 3, text);
  assert.match(await client.audio.translations.create({ ...upload(), response_format: "srt" }), /-->.*library/s);
  await assert.rejects(client.audio.translations.create({ ...upload(), response_format: "pdf" }), OpenAI.BadRequestError);

  // As docs/openai.md says: it insists on https, and takes any connection.
  const secure = client.withOptions({ baseURL: client.baseURL.replace("http:", "https:") });
  const options = { createConnection: () => connect(server.port, "127.0.0.1") };
  const [call, events] = [await OpenAIRealtimeTranslationWS.create(secure, { model, options }), []];
  call.on("event", (event) => events.push(event)).on("error", (error) => events.push({ type: "error", delta: error.message }));
  await once(call.socket.platformSocket, "open");
  const pcm = execFileSync("ffmpeg", ["-v", "error", "-i", clip("zh"), "-ar", "24000", "-f", "s16le", "-"]);
  call.send({ type: "session.input_audio_buffer.append", audio: pcm.toString("base64") });
  await call.finish({ timeoutMs: 120_000 });
  const deltas = (kind) => events.flatMap(({ type, delta }) => (type === kind ? delta : [])).join("");
  assert.equal(deltas("error"), "");
  assert.match(deltas("session.output_transcript.delta"), /library/);
  assert(deltas("session.output_audio.delta").length > 100_000);
});
