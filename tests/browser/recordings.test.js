// Recordings that are dropped on the speaker's page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";

import { serveScripted } from "./support/booth.js";
import { checkAccess, clip, MARKUP, sharedBrowser, shows } from "./support/browser.js";

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(([name, base64]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    return transfer;
  }, [name, bytes.toString("base64")]);
  await page.dispatchEvent("body", "dragover", { dataTransfer });
  assert.ok(await page.isVisible("#drop-here"));
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

describe("a recording", () => {
  const visit = sharedBrowser();

  test("shows its progress through a reload, and ends in the history with its exports", async (t) => {
    const booth = await serveScripted(t, { script: { stepMs: 500 } });
    const { page } = await visit(t, booth);
    await drop(page, `${MARKUP}.wav`, readFileSync(clip("zh")));
    await shows(page, ".recording .amount", /Interpreting \d+%/);
    await checkAccess(page);
    await page.reload();
    await shows(page, ".recording .amount", /Finished/);
    assert.match(await page.textContent(".recording strong"), /^<img src=x/);

    await page.goto(new URL(await page.getAttribute(".recording a", "href"), booth.url).href);
    await page.click("#export");
    await shows(page, "main", /<img src=x[^]*t6\./);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  });

  test("waits for the live talk, and can be cancelled meanwhile", async (t) => {
    const booth = await serveScripted(t);
    const tab = await visit(t, booth);
    await tab.start();
    await tab.page.setInputFiles("#recording-file", [clip("zh"), clip("en")]);
    await shows(tab.page, "#recordings", /zh.wav[^]*until the live talk ends[^]*en.wav[^]*recordings before it/);
    await tab.page.click(".recording:first-child button");
    await tab.stop();
    await shows(tab.page, "#recordings", /^en.wav[^]*Finished/);
    const { sessions } = await (await fetch(`${booth.url}/api/sessions`)).json();
    assert.deepEqual(sessions.map(({ title }) => title), ["en.wav", null]);
  });

  test("that cannot be taken says why in the reader's language", async (t) => {
    for (const [args, words] of [[[], /不是 booth 能读取的录音/], [["--no-history"], /--no-history/]]) {
      const { page } = await visit(t, await serveScripted(t, { args }), { locale: "zh-CN" });
      await drop(page, "笔记.mp3", Buffer.from("Minutes".repeat(100)));
      await shows(page, ".recording", words);
      assert.equal(await page.textContent(".recording .detail"), "");
    }
  });
});
