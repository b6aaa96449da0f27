import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import regexp from "eslint-plugin-regexp";
import tseslint from "typescript-eslint";
import { noImportCircles } from "./scripts/no-import-circles.js";

/** Which Windrow packages each package may import. Imports run one way. */
const MAY_IMPORT = {
  // A new package may import none until it has a row of its own.
  "packages/*": [],
  "packages/tokens": [],
  "packages/messages": [],
  "packages/definitions": [],
  "packages/compaction": ["messages", "tokens"],
  "packages/model-adapters": ["messages"],
  "packages/agent-runtime": ["messages", "tokens", "compaction", "definitions", "model-adapters"],
  "packages/integrations": ["messages", "tokens", "compaction", "model-adapters"],
  "packages/proxy": ["messages", "tokens", "compaction", "model-adapters"],
  "packages/store-postgres": ["agent-runtime"],
  "packages/temporal": ["agent-runtime"],
  "packages/strict-server": [],
};

const TESTS = ["**/*.test.ts", "**/*.test-d.ts", "**/test-support/**"];

const WHOLE_ZOD = {
  selector: "ImportDeclaration[importKind=value][source.value=/^zod/] > [imported.name=z]",
  message: "Write `import * as z`. With `{ z }`, esbuild bundles all of zod and its locales.",
};

function importRule(folder, allowed) {
  const regex = String.raw`^@windrow\u002F(?!(${allowed.join("|")})(\u002F|$))`;
  const message = `${folder} may import ${allowed.join(", ") || "no other Windrow package"}.`;
  const patterns = [
    { regex, message },
    { regex: "^(\\.\\./)+.*\\b(src|dist)/", message: "Import another package by its name." },
  ];
  return {
    files: [`${folder}/src/**`],
    ignores: TESTS,
    rules: {
      "no-restricted-imports": ["error", { patterns }],
      // That rule overlooks import(). A selector's pattern cannot hold a slash, hence \u002F.
      "no-restricted-syntax": [
        "error",
        { selector: `ImportExpression[source.value=/${regex}/]`, message },
        ...(folder.startsWith("packages/") ? [WHOLE_ZOD] : []),
      ],
    },
  };
}

export default defineConfig(
  globalIgnores(["**/dist", "**/.turbo", "**/generated", "**/.cache"]),
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: {
      globals: {
        process: "readonly",
        console: "readonly",
        URL: "readonly",
        fetch: "readonly",
        Buffer: "readonly",
      },
    },
  },
  { files: ["**/*.ts"], extends: [tseslint.configs.recommended] },
  {
    files: ["{packages,apps}/*/src/**/*.ts"],
    ignores: TESTS,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
  {
    files: ["**/*.ts"],
    rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  {
    plugins: { windrow: { rules: { "no-import-circles": noImportCircles } } },
    rules: { "windrow/no-import-circles": "error" },
  },
  {
    // The source reads text of any size from anyone, so each pattern must run in linear time.
    files: ["{packages,apps}/*/src/**"],
    ignores: [...TESTS, "apps/checks/**"],
    plugins: { regexp },
    rules: {
      "regexp/no-super-linear-backtracking": "error",
      "regexp/no-super-linear-move": "error",
    },
  },
  Object.entries(MAY_IMPORT).map(([folder, allowed]) => importRule(folder, allowed)),
);
