// `npm run lint` runs it from the top of the repository, so that it covers every script. Paths start there.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "models/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "max-lines": ["error", 500] } },
  {
    files: ["static/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // What was said stays text.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  { files: ["static/live/tap.js"], languageOptions: { globals: globals.audioWorklet } },
  // Tests run in Node, and hand functions to the page.
  { files: ["**/*.js"], ignores: ["static/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
