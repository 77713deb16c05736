// Only what the browsers in .browserslistrc lack. Biome does the rest of the linting.
import css from "@eslint/css";
import { inScripts, inStylesheets } from "./scripts/compat/css.js";
import { globals, properties, syntax } from "./scripts/compat/js.js";

export default [
  {
    files: ["**/*.js"],
    // Later syntax, such as a regular expression's v flag, does not parse.
    languageOptions: { ecmaVersion: 2023 },
    rules: {
      "no-restricted-globals": ["error", { globals, checkGlobalObject: true }],
      "no-restricted-properties": ["error", ...properties],
      "no-restricted-syntax": ["error", ...syntax, ...inScripts],
    },
  },
  {
    files: ["**/*.css"],
    plugins: { css },
    language: "css/css",
    rules: { "no-restricted-syntax": ["error", ...inStylesheets] },
  },
];
