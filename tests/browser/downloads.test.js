// What has to be fetched first, and what the page says when that goes wrong.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "node:test";

import { scratch, serve } from "./support/booth.js";
import { checkAccess, sharedBrowser, shows, until } from "./support/browser.js";
import { visitStandIn } from "./support/stand-in.js";

const PHONE = { width: 360, height: 640 };
const FAILED = { kind: "download_failed", model: "piper", path: "/models", said: "503" };

describe("a download", () => {
  const visit = sharedBrowser();

  test("of the translator is offered with its size when English is chosen, and takes one press", async (t) => {
    const [tab, server] = await visitStandIn(t, visit, { status: { translator: { directions: ["en-zh"], bytes: 1.6e9 } } });
    await tab.page.selectOption("#source", "en");
    await shows(tab.page, "#engine-download", /into Chinese needs a translator.*1\.6 GB/s);
    assert.doesNotMatch(await tab.page.innerText("#welcome"), /The translation appears/);
    await tab.page.getByRole("button", { name: "Download" }).click();
    await until(() => server.requests.some(({ type, direction }) => type === "prepare" && direction === "en-zh"));

    server.setStatus({ translator: null });
    await shows(tab.page, "#engine-download", /whisper engine.*booth serve --engine auto --direction en-zh/s);
  });

  test("shows its speed and the time left, and can be tried again once it stalls", async (t) => {
    const status = { state: "downloading", done: 0, total: 600e6 };
    const [tab, server] = await visitStandIn(t, visit, { status });
    await until(async () => {
      server.setStatus({ done: server.status.done + 1e5 });
      return /MB\/s, about \d+ min left/.test(await tab.page.innerText("#engine-download"));
    });
    await shows(tab.page, "#engine-download", /has stalled/);
    await tab.page.getByRole("button", { name: "Retry" }).click();
    await until(() => server.requests.some(({ type }) => type === "cancel"));
    server.setStatus({ state: "failed", why: { kind: "download_cancelled" } });
    await until(() => server.requests.some(({ type }) => type === "prepare"));
  });

  test("of the voice that has failed is told before Start, with its button in view on a phone", async (t) => {
    const status = { voice: { name: "piper", state: "failed", missing: [], why: FAILED } };
    const [tab, server] = await visitStandIn(t, visit, { status, viewport: PHONE });
    await shows(tab.page, "#voice-download", /voice has not been downloaded.*Check your network/s);
    const { y, height } = await tab.page.getByRole("button", { name: "Retry" }).boundingBox();
    assert(y > 0 && y + height <= (await tab.page.locator("#dock").boundingBox()).y);
    await checkAccess(tab.page);
    await tab.page.getByRole("button", { name: "Retry" }).click();
    await until(() => server.requests.some(({ type }) => type === "prepare"));
  });

  test("that really fails is called a download, in Chinese, and can be tried again and cancelled", async (t) => {
    let hangs = false;
    const host = createServer((_, response) => hangs || response.writeHead(403).end());
    await once(host.listen(0, "127.0.0.1"), "listening");
    t.after(() => host.close().closeAllConnections());
    const env = { HF_ENDPOINT: `http://127.0.0.1:${host.address().port}` };
    const server = await serve(t, ["--engine", "whisper", "--no-voice", "--models-dir", scratch()], { env });
    const { page } = await visit(t, server, { locale: "zh-CN", viewport: PHONE });
    await shows(page, "#engine-download .advice", /无法下载 whisper-small.*HF_ENDPOINT/);
    await shows(page, "#state, #notices", /^下载[^ ]* $/);
    hangs = true;
    await page.click("#engine-download .go");
    await page.click("#engine-download .cancel");
    await shows(page, "#engine-download .advice", /取消/);
  });
});
