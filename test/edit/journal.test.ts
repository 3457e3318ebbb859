import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Journal } from '../../daemon/edit/journal';
import { temporaryFor } from '../../daemon/edit/record';
import { recover } from '../../daemon/edit/recovery';
import { stage, swap } from '../../daemon/edit/swap';
import { commit } from '../../daemon/edit/transaction';
import { recordOf, removalOf, swapOf, writeOf } from '../../daemon/edit/write';
import { readDocument } from '../../daemon/project/documents';
import { contents, scratch, write } from '../support/product';

// Warnings go to the log in this folder.
vi.stubEnv('CALVA_BD_HOME', scratch());

const actor = { callerId: 'test', who: 'test' };
const OLD = { 'a.clj': '(a)', 'gone.clj': '\uFEFF(gone)', 'b.clj': '\uFEFF(é)' };
const NEW = { 'a.clj': '(z)', 'new/c.clj': '(c)', 'b.clj': '\uFEFF(z)' };

function filesIn(dir) {
  const names = (fs.readdirSync(dir, { recursive: true }) as string[]).map((name) => name.replaceAll('\\', '/'));
  const isEmptyFolder = (name) => !names.some((other) => other.startsWith(`${name}/`));
  return Object.fromEntries(
    names.flatMap((name) =>
      fs.statSync(join(dir, name)).isFile() ? [[name, contents(dir, name)]] : isEmptyFolder(name) ? [[name, null]] : [],
    ),
  );
}

/** A batch of four writes that stops after staging and swapping this many of them. */
async function cutShort(staged: number, swapped: number) {
  const [dir, journalDir] = [write(scratch(), OLD), scratch()];
  const [a, gone, c, b] = await Promise.all(
    ['a.clj', 'gone.clj', 'new/c.clj', 'b.clj'].map((name) => readDocument([], join(dir, name))),
  );
  const z = [{ start: 1, end: 2, text: 'z' }];
  const writes = [
    writeOf(a, z),
    removalOf(gone, undefined),
    writeOf(c, [{ start: 0, end: 0, text: '(c)' }]),
    writeOf(b, z),
  ];
  const journal = new Journal(journalDir);
  const stamp = journal.stamp();
  const swaps = writes.map((one, i) => swapOf(one, temporaryFor(stamp.id, i, one.document.path)));
  const files = writes.map((one, i) => recordOf(one, swaps[i]));
  await journal.begin({ ...stamp, actor, folder: dir, paths: files.map(({ path }) => path), files });
  for (const one of swaps.slice(0, staged)) await stage(one);
  for (const one of swaps.slice(0, swapped)) swap(one);
  return { dir, restarted: new Journal(journalDir), id: stamp.id };
}

test.each([
  [0, 0, OLD],
  [3, 0, OLD],
  [4, 0, OLD],
  [4, 1, NEW],
  [4, 2, NEW],
  [4, 3, NEW],
  [4, 4, NEW],
])('a crash with %i files staged and %i swapped leaves the batch whole or undone', async (staged, swapped, files) => {
  const { dir, restarted, id } = await cutShort(staged, swapped);
  await recover(restarted);
  expect([filesIn(dir), restarted.pending(), restarted.record(id) !== undefined]).toEqual([files, [], files === NEW]);
});

test.each([
  ['a.clj', NEW],
  ['b.clj', OLD],
])('recovery never writes over a later change to %s', async (name, files) => {
  const { dir, restarted } = await cutShort(4, 3);
  write(dir, { [name]: '(later)' });
  await recover(restarted);
  expect(filesIn(dir)).toEqual({ ...files, [name]: '(later)' });
});

async function append(journal, dir, text) {
  const document = await readDocument([], join(dir, 'a.clj'));
  const { record } = await commit(journal, { actor, folder: dir }, [writeOf(document, [{ start: 0, end: 0, text }])]);
  return record.id;
}

test.each([
  [{ records: 3, bytes: 1e6 }, 3],
  [{ records: 100, bytes: 25_000 }, 4],
])('the journal keeps the newest within %j, across restarts', async (limits, count) => {
  const [dir, journalDir] = [write(scratch(), { 'a.clj': '' }), scratch()];
  const ids: string[] = [];
  for (let n = 0; n < 6; n++) ids.unshift(await append(new Journal(journalDir, limits), dir, `;${'x'.repeat(5000)}\n`));
  expect([...new Journal(journalDir).newestFirst()].map(({ id }) => id)).toEqual(ids.slice(0, count));
  expect(fs.readdirSync(journalDir)).toHaveLength(count);
});

test('a damaged record is set aside, and one of a later format is left as it is', async () => {
  const later = '1700000000001-0000000b.pending';
  const dir = write(scratch(), { '1700000000000-0000000a.pending': '{"format":1,"id', [later]: '{"format":2}\n' });
  await recover(new Journal(dir));
  expect(fs.readdirSync(dir).sort()).toEqual([expect.stringMatching(/0000000a.*unreadable/), later]);
});
