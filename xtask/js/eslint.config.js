import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

export default defineConfig(
  // The type checker knows the globals, and finds an undefined name.
  { files: ["**/*.{js,mjs}"], extends: [js.configs.recommended], rules: { "no-undef": "off" } },
  { files: ["**/scripts/*.js", "**/tests/**/*.js"], languageOptions: { sourceType: "script" } },
  // What a page passes to a wrapped function, and what a storage state holds, can be anything.
  { files: ["**/*.ts"], extends: [tseslint.configs.recommended], rules: { "@typescript-eslint/no-explicit-any": "off" } },
);
