import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import tsEslint from 'typescript-eslint';
import { expect, test } from 'vitest';
import { ROOT } from './support/product';

const sources = ['bin', 'daemon', 'extension', 'protocol'].flatMap((top) =>
  readdirSync(join(ROOT, top), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(top, name)),
);

const importsOf = (file) =>
  ts
    .preProcessFile(readFileSync(join(ROOT, file), 'utf8'))
    .importedFiles.map(({ fileName }) => `${join(dirname(file), fileName)}.ts`)
    .filter((path) => path !== file && existsSync(join(ROOT, path)));

test('no files import each other in a circle, types included', () => {
  const circles: string[] = [];
  const visited = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) return circles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const imported of importsOf(file)) visit(imported, [...trail, file]);
  };
  for (const file of sources) visit(file, []);
  expect(circles).toEqual([]);
});

test('an exported type name has one meaning', () => {
  const names = sources.flatMap(
    (file) => readFileSync(join(ROOT, file), 'utf8').match(/(?<=^export (?:interface|type|class) )\w+/gm) ?? [],
  );
  expect(names.filter((name, i) => names.indexOf(name) !== i)).toEqual([]);
});

test.each([
  ['daemon/edit/a.ts', '../project/project', true],
  ['daemon/edit/a.ts', '../tools/tool', false],
  ['daemon/tools/repl/a.ts', '../../repl/repls', true],
  ['daemon/tools/repl/a.ts', '../../app/runtime', false],
  ['daemon/clojure/edit/a.ts', '../syntax/reader', true],
  ['daemon/clojure/syntax/a.ts', '../edit/plan', false],
  ['daemon/clojure/edit/a.ts', '../../edit/batch', false],
  ['daemon/loose.ts', './support/log', false],
  ['extension/a.ts', '../daemon/tools/tool', false],
])('the linter lets %s import a type of %s: %s', async (filePath, target, isAllowed) => {
  const eslint = new ESLint({ cwd: ROOT, overrideConfig: tsEslint.configs.disableTypeChecked as any });
  const [{ messages }] = await eslint.lintText(`import type { T } from '${target}';\nexport type U = T;\n`, {
    filePath,
  });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(isAllowed ? [] : ['layers/direction']);
});
