import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const folders = (...names) => ({
  regex: `^(\\.\\./)+(${names.join('|')})/`,
  message: 'Imports point one way; see docs/architecture.md.',
});
const vscode = { regex: '^vscode$', message: 'Only extension/ talks to VS Code.' };
const mcpSdk = { regex: '^@modelcontextprotocol/', message: 'Only daemon/mcp loads the MCP SDK.' };
const impure = { regex: '^(\\.\\./|node:)', message: 'daemon/clojure is text in, data out.' };
const forbid = (files, ...patterns) => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['{bin,daemon,extension,protocol}/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  forbid('protocol/**', folders('bin', 'daemon', 'extension'), vscode, mcpSdk),
  forbid('bin/**', folders('daemon', 'extension'), vscode, mcpSdk),
  forbid('extension/**', folders('bin', 'daemon'), mcpSdk),
  forbid('daemon/**', folders('bin', 'extension'), vscode, mcpSdk),
  forbid('daemon/mcp/**', folders('bin', 'extension'), vscode),
  forbid('daemon/clojure/**', impure, vscode, mcpSdk),
);
