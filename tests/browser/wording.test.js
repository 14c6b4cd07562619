// What the pages' sources must agree on.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { NOTICES, NOTICES_BY_SOURCE } from "../../static/live/notice-kinds.js";
import * as english from "../../static/strings/en.js";
import { PAGES, source, STATIC } from "./support/page-source.js";

/** Every string of a language, by its path. */
const flatten = (strings, path = "") =>
  typeof strings === "string" ? [[path, strings]] : Object.entries(strings).flatMap(([key, value]) => flatten(value, `${path}/${key}`));

const blanksOf = (words) => new Set(words.match(/\{\w+\}/g));

for (const file of readdirSync(join(STATIC, "strings")).filter((file) => file !== "en.js")) {
  test(`${file} has every string, with the same blanks`, async () => {
    const [wanted, got] = [new Map(flatten(english)), new Map(flatten(await import(`../../static/strings/${file}`)))];
    assert.deepEqual([...got.keys()].sort(), [...wanted.keys()].sort());
    for (const [path, words] of wanted) {
      assert(words && got.get(path), path);
      // A language in the same alphabet may well share a word with English.
      if (file === "zh.js") assert.notEqual(got.get(path), words);
      assert.deepEqual(blanksOf(got.get(path)), blanksOf(words), path);
    }
  });
}

for (const page of PAGES) {
  test(`${page}.html names only words that there are`, () => {
    for (const [, key] of source(`${page}.html`).matchAll(/ data-(?:text|label)="(\w+)"/g)) assert(key in english.words, key);
  });
}

test("every notice has a title and advice, and there are none to spare", () => {
  const kinds = [NOTICES, ...Object.values(NOTICES_BY_SOURCE)].flatMap(Object.entries);
  const keys = kinds.flatMap(([code, { words = code, troubles = [], field = [] }]) => [words, ...troubles.concat(field).map((case_) => `${code}_${case_}`)]);
  assert.deepEqual(new Set(keys), new Set(Object.keys(english.speakerNotices)));
  for (const [code, pair] of Object.entries(english.speakerNotices)) assert.equal(pair.length, 2, code);
});

test("the pages have the same colours", () => {
  const coloursIn = (css) => [...css.matchAll(/(--[\w-]+): [^;]*#\w+[^;]*;/g)].map(([, name]) => name);
  const [light, dark] = source("shared/colours.css").split('[data-theme="dark"]').map(coloursIn);
  assert(light.length);
  assert.deepEqual(dark, light);
  for (const page of PAGES) {
    const sheets = [...source(`${page}.html`).matchAll(/"stylesheet" href="(.+?)"/g)].map(([, href]) => href);
    assert.deepEqual(sheets.filter((sheet) => coloursIn(source(sheet)).length), ["shared/colours.css"]);
  }
});
