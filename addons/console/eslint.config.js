import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

const markup = "Names and values come from users, and must stay text.";

export default ts.config({ ignores: ["dist", "src/api/schema.d.ts"] }, js.configs.recommended, {
  files: ["**/*.ts", "**/*.tsx"],
  extends: [
    ts.configs.strictTypeChecked,
    ts.configs.stylisticTypeChecked,
    hooks.configs["recommended-latest"],
  ],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "@typescript-eslint/prefer-nullish-coalescing": ["error", { ignorePrimitives: true }],
    "no-restricted-syntax": [
      "error",
      { selector: "JSXIdentifier[name='dangerouslySetInnerHTML']", message: markup },
      { selector: "Identifier[name=/^(inner|outer|insertAdjacent)HTML$/]", message: markup },
    ],
  },
});
