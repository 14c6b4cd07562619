import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

export default [
  { ignores: ["target/", "models/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["static/*.html"],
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
  // Tests run in Node, and hand functions to the page.
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
