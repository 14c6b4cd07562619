// Chromium, with a file for a microphone, and the few things that every test does with a page.
// With TEST_FIREFOX set to its path, it is Firefox.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

import { scratch } from "./booth.js";
import { joined } from "./joiner.js";
import { ROOT } from "./page-source.js";
import { startSoundServer } from "./sound-server.js";

/** Only a failing test waits this long. */
const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 90_000);

export const FIREFOX = process.env.TEST_FIREFOX;

const PAGE_AT = { "/": "live", "/listen": "listen", "/overlay": "listen", "/history": "history" };

/** A name for loopback that Chromium trusts no more than an address on a network. */
export const LAN_HOST = "booth.test";
/** When a page asks for a tab, the one with this title is chosen. */
export const SHARED_TAB = "A shared video";
export const MARKUP = `<img src=x onerror="window.ran = true">`;

export const clip = (name) => join(ROOT, "tests", "data", `${name}.wav`);

function findChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? [...onPath, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"].find(existsSync);
  assert(found, "install Chromium, or set CHROMIUM to its path");
  return found;
}

/** Playwright 1.65 and later need a newer Firefox than Debian's. */
async function launchFirefox(microphone) {
  const { env, stop } = await startSoundServer(scratch(), microphone);
  const firefoxUserPrefs = { "media.navigator.permission.disabled": true, "network.proxy.type": 0, "network.dns.localDomains": LAN_HOST };
  const launched = firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX, env, firefoxUserPrefs });
  launched.then((browser) => browser.on("disconnected", stop), stop);
  return launched;
}

/** `microphone` is a WAV, which plays round and round. */
export function launch(microphone = clip("zh")) {
  if (FIREFOX) return launchFirefox(microphone);
  return chromium.launch({
    executablePath: findChromium(),
    // It would mute a shared tab too. The output is a fake one anyway.
    ignoreDefaultArgs: ["--mute-audio"],
    args: [
      "--use-fake-device-for-media-stream",
      `--use-file-for-fake-audio-capture=${microphone}`,
      "--disable-audio-output",
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1`,
      `--auto-select-tab-capture-source-by-title=${SHARED_TAB}`,
    ],
  });
}

/** One Chromium for all the tests of a suite. Returns their `visit`, with their `open` as `visit.address`. */
export function sharedBrowser() {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());
  return Object.assign((t, server, options) => visit(t, browser, server, options), {
    address: (t, address, options) => open(t, browser, address, options),
  });
}

/** Polls until `check` gives something true, and returns that. */
export async function until(check, describe = () => "") {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
    const result = await check();
    if (result) return result;
  }
  assert.fail(`never came true: ${check}\n${await describe()}`);
}

/** Opens an address in a profile of its own. `prepare` gets the page before it loads. */
export async function open(t, browser, address, { settings, prepare, ...options } = {}) {
  // Firefox's settings allow the microphone.
  const context = await browser.newContext({ locale: "en-GB", ...options, ...(FIREFOX && { permissions: undefined }) });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  const { origin } = new URL(address);
  // Firefox reports a connection that has failed as if the page had thrown.
  page.on("pageerror", (error) => /can.t establish a connection|was interrupted/.test(error.stack) || faults.push(error.stack));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => /^(data|file):/.test(request.url()) || new URL(request.url()).origin === origin || faults.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, [], "the page threw, or asked for something outside booth");
  });
  // For work on the pages, without building booth after each change.
  if (process.env.TEST_PAGE_FROM_DISK) {
    await context.grantPermissions(["local-network-access"]);
    const pageAt = ({ pathname }) => PAGE_AT[pathname.replace(/^\/[0-9a-f]{32}/, "")];
    await context.route(
      (url) => url.hostname === "127.0.0.1" && url.origin === origin && Boolean(pageAt(url)),
      async (route) => route.fulfill({ response: await route.fetch(), body: joined(pageAt(new URL(route.request().url()))) }),
    );
  }
  if (settings) await page.addInitScript((json) => location.host && (localStorage["booth.settings.v1"] ??= json), JSON.stringify(settings));
  await prepare?.(page);
  await page.goto(address);
  return page;
}

/** Opens the speaker's page. */
export async function visit(t, browser, { url }, options) {
  const tab = new Tab(await open(t, browser, url, { permissions: ["microphone"], ...options }));
  await tab.until(({ ws }) => ws === "open");
  return tab;
}

/** Waits until the texts of what `selector` finds on show, joined by spaces, match. */
export async function shows(page, selector, pattern) {
  // A hidden element has an innerText too.
  const onShow = (found) => found.filter((element) => element.checkVisibility()).map((element) => element.innerText);
  const all = async () => (await page.locator(selector).evaluateAll(onShow)).join(" ");
  await until(async () => pattern.test(await all()), async () => `${selector}: ${pattern}\n${await all()}`);
}

/** Fails if axe finds anything in a screen reader's way. */
export async function checkAccess(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target)}`), []);
}

class Tab {
  constructor(page) {
    this.page = page;
  }

  diag() {
    return this.page.evaluate(() => window.__diag());
  }

  /** Runs `act` in the page, with its App. That is no global, so the debugger finds it in the closure of `__diag`. */
  async withApp(act) {
    const devtools = await this.page.context().newCDPSession(this.page);
    const inside = ({ objectId }) => devtools.send("Runtime.getProperties", { objectId, ownProperties: true });
    const named = (properties, wanted) => properties.find(({ name }) => name === wanted).value;
    const diag = await inside((await devtools.send("Runtime.evaluate", { expression: "window.__diag" })).result);
    const scopes = await inside(named(diag.internalProperties, "[[Scopes]]"));
    const app = named((await inside(named(scopes.result, "0"))).result, "app");
    await devtools.send("Runtime.callFunctionOn", { objectId: app.objectId, functionDeclaration: "function () { window.foundApp = this; }" });
    await devtools.detach();
    return this.page.evaluate(act, await this.page.evaluateHandle(() => window.foundApp));
  }

  /** Waits until `__diag()` passes `check`, and returns it. */
  until(check) {
    const passing = async () => {
      const now = await this.diag();
      return check(now) && now;
    };
    return until(passing, async () => `${check}\n${JSON.stringify(await this.diag())}`);
  }

  async start() {
    await this.page.click("#start");
    await this.until(({ running, sentMs }) => running && sentMs > 0);
  }

  async stop() {
    await this.page.click("#start");
    return this.until(({ running }) => !running);
  }

  /** Waits until the page has captured this much more, which is how these tests let time pass. */
  async hears(ms) {
    const from = (await this.diag()).capturedMs;
    return this.until(({ capturedMs }) => capturedMs >= from + ms);
  }

  /** The committed text of each row, on the side `src` or `tgt`. */
  texts(side) {
    return this.page.locator(`.row .${side} span:first-child`).allTextContents();
  }

  async reads(side, pattern) {
    const all = async () => (await this.texts(side)).join(" ");
    await until(async () => pattern.test(await all()), async () => `${pattern}\n${await all()}\n${JSON.stringify(await this.diag())}`);
  }

  notice(code) {
    return this.page.locator(`.notice[data-code="${code}"]`);
  }

  /** Waits for a notice, and returns its words. */
  raised(code) {
    return this.notice(code).innerText();
  }

  cleared(code) {
    return this.notice(code).waitFor({ state: "detached" });
  }
}
