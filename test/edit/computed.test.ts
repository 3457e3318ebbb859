import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Edits } from '../../daemon/edit/edits';
import { Journal } from '../../daemon/edit/journal';
import { Project } from '../../daemon/project/project';
import { DEFAULT_SETTINGS } from '../../protocol/settings';
import { contents, project, scratch } from '../support/product';

const A = '(ns old.a)\n(def x 1)\n';

function editing() {
  const folder = project({ 'src/old/a.clj': `\uFEFF${A}`, 'src/b.clj': '(b) (c)\n' });
  const host = { scope: () => ({ folder, siblings: [], additionalRoots: [] }), windows: () => [] };
  const context = {
    project: new Project(folder, host),
    journal: new Journal(scratch()),
    settings: DEFAULT_SETTINGS,
    actor: { callerId: 'test', who: 'test' },
    signal: new AbortController().signal,
  };
  onTestFinished(() => context.project.close());
  const [a, b, moved] = ['src/old/a.clj', 'src/b.clj', 'src/new/a.clj'].map((name) => join(folder, name));
  const move = {
    type: 'splice' as const,
    path: a,
    before: A,
    splices: [{ start: 4, end: 7, text: 'new' }],
    moveTo: moved,
  };
  return { edits: new Edits(context), folder, a, b, moved, move };
}

test('a file moves with its mode and byte order mark, leaves no empty folder, and comes back with one undo', async () => {
  const { edits, folder, a, b, moved, move } = editing();
  fs.chmodSync(a, 0o750);
  const { mode } = fs.statSync(a);
  await edits.applyChanges([move, { type: 'remove', path: b, before: '(b) (c)\n' }]);
  expect([fs.readdirSync(join(folder, 'src')), fs.statSync(moved).mode]).toEqual([['new'], mode]);
  expect(contents(folder, 'src/new/a.clj')).toBe('\uFEFF(ns new.a)\n(def x 1)\n');
  await edits.undo();
  expect([fs.readdirSync(join(folder, 'src')), fs.statSync(a).mode]).toEqual([['b.clj', 'old'], mode]);
  expect(contents(folder, 'src/old/a.clj')).toBe(`\uFEFF${A}`);
});

test.each([
  ['(b)\n', 'z', 'b.clj changed'],
  ['(b) (c)\n', '(', 'does not read'],
  ['(b) (c)\n', '(z) ;', 'would also change `(c)`'],
])('computed from %j, the splice %j refuses the whole batch', async (before, text, error) => {
  const { edits, folder, b, move } = editing();
  const splice = { type: 'splice' as const, path: b, before, splices: [{ start: 0, end: 3, text }] };
  await expect(edits.applyChanges([move, splice])).rejects.toThrow(error);
  expect(fs.readdirSync(join(folder, 'src'))).toEqual(['b.clj', 'old']);
});
