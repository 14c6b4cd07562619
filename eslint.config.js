import { readFileSync } from "node:fs";

import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

/** What common.js declares for the pages that it is written into. */
const common = readFileSync(new URL("static/common.js", import.meta.url), "utf8").matchAll(/^(?:function|const) ([\w$]+)/gm);

export default [
  { ignores: ["target/", "models/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["static/*.{html,js}"],
    plugins: { html },
    settings: { "html/javascript-mime-types": ["text/javascript", "text/x-worklet"] },
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, AudioWorkletProcessor: "readonly", registerProcessor: "readonly" },
    },
    rules: {
      // What was said stays text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["static/{history,listen}.html"],
    languageOptions: { globals: Object.fromEntries([...common].map(([, name]) => [name, "readonly"])) },
  },
  { files: ["static/common.js"], rules: { "no-unused-vars": ["error", { vars: "local" }] } },
  // Tests run in Node, and hand functions to the page.
  { files: ["**/*.js"], ignores: ["static/"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
