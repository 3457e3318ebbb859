import { dirname, relative, resolve } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** Top to bottom. Each may import those after it, and protocol/. */
const DAEMON_LAYERS = ['main.ts', 'server', 'tools', 'app', 'repl', 'edit', 'output', 'project', 'editor', 'support'];
const CLOJURE_LAYERS = ['refactor', 'edit', 'repair', 'check', 'analysis', 'syntax'];

const stack = (parent, layers, beneath) =>
  layers.map((layer, i) => [`${parent}/${layer}`, [...layers.slice(i).map((name) => `${parent}/${name}`), ...beneath]]);

/** What each folder may import. The first row that fits a file counts. */
const MAY_IMPORT = [
  [
    'daemon/tools',
    ['daemon/tools', ...DAEMON_LAYERS.slice(4).map((name) => `daemon/${name}`), 'daemon/clojure', 'protocol'],
  ],
  ...stack('daemon', DAEMON_LAYERS, ['daemon/clojure', 'protocol']),
  ...stack('daemon/clojure', CLOJURE_LAYERS, ['protocol/failure']),
  ['bin/dev', ['bin/dev', 'daemon/tools', 'protocol']],
  ['bin', ['bin', 'protocol']],
  ['extension', ['extension', 'protocol']],
  ['protocol', ['protocol']],
];

const fromRoot = (path) => relative(import.meta.dirname, path).replaceAll('\\', '/');
const isIn = (path) => (folder) => `${path}/`.startsWith(`${folder}/`);

const direction = {
  create(context) {
    const file = fromRoot(context.filename);
    const [layer, allowed] = MAY_IMPORT.find(([folder]) => isIn(file)(folder)) ?? [dirname(file), []];
    const check = ({ source }) => {
      if (!source?.value?.startsWith('.')) return;
      const target = fromRoot(resolve(dirname(context.filename), source.value));
      if (allowed.some(isIn(target))) return;
      context.report({ node: source, message: `${layer} may not import ${target}; see docs/architecture.md.` });
    };
    const kinds = [
      'ImportDeclaration',
      'ImportExpression',
      'TSImportType',
      'ExportNamedDeclaration',
      'ExportAllDeclaration',
    ];
    return Object.fromEntries(kinds.map((kind) => [kind, check]));
  },
};

const vscode = { regex: '^vscode$', message: 'Only extension/ talks to VS Code.' };
const mcpSdk = { regex: '^@modelcontextprotocol/', message: 'Only daemon/server/mcp loads the MCP SDK.' };
const impure = { regex: '^node:', message: 'daemon/clojure is text in, data out.' };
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
    plugins: { layers: { rules: { direction } } },
    rules: {
      'layers/direction': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  forbid('{bin,daemon,protocol}/**', vscode, mcpSdk),
  forbid('extension/**', mcpSdk),
  forbid('{bin/dev,daemon/server/mcp}/**', vscode),
  forbid('daemon/clojure/**', impure, vscode, mcpSdk),
);
