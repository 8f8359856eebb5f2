import { createRequire } from "node:module";
import { URL } from "node:url";

const fromConsole = createRequire(new URL("../../console/", import.meta.url));

// The files are one script in the page. Names that they share are for tsc to check.
export default [
  fromConsole("@eslint/js").configs.recommended,
  {
    files: ["*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
