// What the pages' sources must agree on.

import assert from "node:assert/strict";
import { test } from "node:test";

import { load, PAGES, source } from "./support/page-source.js";

function assertPairs(pairs) {
  for (const [english, chinese, ...more] of pairs) {
    assert(english && chinese && chinese !== english && !more.length, english);
    assert.deepEqual(chinese.match(/\{\d\}/g), english.match(/\{\d\}/g));
  }
}

for (const page of PAGES) {
  test(`${page}.html has every string in both languages, with the same blanks`, () => {
    const { STRINGS } = load(["strings"], "STRINGS", page);
    assertPairs(Object.values(STRINGS));
    for (const [, key] of source(`${page}.html`).matchAll(/ data-(?:text|label)="(\w+)"/g)) assert(key in STRINGS, key);
  });
}

test("so has every notice", () => {
  const { NOTICES, NOTICES_BY_SOURCE } = load(["strings"], "NOTICES, NOTICES_BY_SOURCE");
  const kinds = [NOTICES, ...Object.values(NOTICES_BY_SOURCE)].flatMap(Object.values);
  assertPairs(kinds.flatMap(({ title, advice }) => [title, advice]));
});

test("the pages have the same colours", () => {
  const colours = [...source("common.css").matchAll(/(--[\w-]+): (#\w+);/g)];
  assert(colours.length);
  for (const [, name] of colours) {
    const [light, dark] = colours.filter((other) => other[1] === name).map((other) => other[2]);
    assert(source("live.html").includes(`${name}: light-dark(${light}, ${dark});`), name);
  }
});
