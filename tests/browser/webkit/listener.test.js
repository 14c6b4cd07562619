// The listener's page in WebKitGTK, which Playwright cannot drive. It needs a display, and WebKitWebDriver.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, test } from "node:test";

import { Builder, By } from "selenium-webdriver";

import { ESPEAK, scratch, serveScripted } from "../support/booth.js";
import { MARKUP, sharedBrowser, until } from "../support/browser.js";
import { cable } from "../support/cable.js";
import { startSoundServer } from "../support/sound-server.js";
import { speaker } from "../support/speaker.js";

async function webKit(t) {
  const spare = createServer().listen(0, "127.0.0.1");
  await once(spare, "listening");
  const { port } = spare.address();
  await once(spare.close(), "close");

  const sound = await startSoundServer(scratch());
  const env = { ...sound.env, DISPLAY: process.env.DISPLAY, XAUTHORITY: process.env.XAUTHORITY };
  const program = spawn("WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  await until(() => fetch(`${url}/status`).catch(() => null));
  const driver = new Builder().usingServer(url).withCapabilities({ browserName: "MiniBrowser" }).build();
  t.after(() => driver.quit().finally(() => (program.kill(), sound.stop())));
  const texts = (selector) => driver.executeScript((all) => [...document.querySelectorAll(all)].filter((one) => one.checkVisibility()).map((one) => one.innerText.trim()), selector);
  const shows = (selector, pattern) => until(async () => pattern.test((await texts(selector)).join(" ")), () => texts("body"));
  return { driver, texts, shows };
}

describe("a listener in WebKit", () => {
  const visit = sharedBrowser();

  test("reads and hears the talk, gets each line once after a cut, and is told when it ends", async (t) => {
    const server = await serveScripted(t, { voice: ESPEAK });
    const [wire, { driver, texts, shows }] = [await cable(t, server), await webKit(t)];
    await driver.get(`${wire.url}/listen`);
    await shows("#welcome", /has not begun/);
    await driver.findElement(By.id("voice")).click();

    const lines = [`Hello ${MARKUP}.`, "This is said in the cut.", "And this after it."];
    const talker = await speaker(t, visit, server);
    await talker.say("你好。", ` ${lines[0]}`);
    await shows(".row.playing", /Hello <img/);
    wire.set("cut");
    await shows("#notices", /connection is lost/);
    await talker.say("第二句。", ` ${lines[1]}`);
    wire.set("whole");
    await talker.say("第三句。", ` ${lines[2]}`);
    await talker.stop();
    await shows("#notices", /speaker has stopped/);
    assert.deepEqual(await texts(".row .tgt"), lines);
    assert.deepEqual(await texts("img"), []);

    await driver.get(`${server.url}/overlay?hold=0`);
    await talker.start();
    await talker.say("第四句。", " Over the video.");
    await shows("#overlay", /Over the video/);
  });
});
