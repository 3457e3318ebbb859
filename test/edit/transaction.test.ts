import { closeSync, openSync, readdirSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Journal } from '../../daemon/edit/journal';
import { carryLateWrites } from '../../daemon/edit/late-writes';
import { commit } from '../../daemon/edit/transaction';
import { writeOf } from '../../daemon/edit/write';
import { readDocument } from '../../daemon/project/documents';
import { contents, scratch, write } from '../support/product';

// Warnings go to the log in this folder.
vi.stubEnv('CALVA_BD_HOME', scratch());

const aboutEditIn = (folder) => ({ actor: { callerId: 'test', who: 'test' }, folder });

test('a change on disk between read and write is kept, and the rest of the batch rolled back', async () => {
  const dir = write(scratch(), { 'a.clj': '(a)', 'b.clj': '(b)' });
  const documents = await Promise.all(['a.clj', 'new.clj', 'b.clj'].map((name) => readDocument([], join(dir, name))));
  write(dir, { 'b.clj': '(c)' });
  const writes = documents.map((one) => writeOf(one, [{ start: 0, end: one.text?.length ?? 0, text: '(z)' }]));
  await expect(commit(new Journal(scratch()), aboutEditIn(dir), writes)).rejects.toThrow('b.clj changed');
  expect(readdirSync(dir).map((name) => contents(dir, name))).toEqual(['(a)', '(c)']);
});

describe.skipIf(process.platform === 'win32')('a program that opened the file before the swap', () => {
  async function swappedUnder(flags: string) {
    const dir = write(scratch(), { 'a.clj': '(a)\n' });
    const other = openSync(join(dir, 'a.clj'), flags);
    onTestFinished(() => closeSync(other));
    const writes = [writeOf(await readDocument([], join(dir, 'a.clj')), [{ start: 1, end: 2, text: 'z' }])];
    await commit(new Journal(scratch()), aboutEditIn(dir), writes);
    return { dir, other };
  }

  test('has each of its appends kept', async () => {
    const { dir, other } = await swappedUnder('a');
    for (const line of ['(b)\n', '(c)\n']) {
      writeSync(other, line);
      carryLateWrites();
    }
    expect(contents(dir, 'a.clj')).toBe('(z)\n(b)\n(c)\n');
  });

  test('has its whole text kept, as if it had come later', async () => {
    const { dir, other } = await swappedUnder('r+');
    writeSync(other, '(theirs)\n');
    carryLateWrites();
    expect(contents(dir, 'a.clj')).toBe('(theirs)\n');
  });

  test('has its text kept beside that of a still later writer', async () => {
    const { dir, other } = await swappedUnder('r+');
    writeSync(other, '(theirs)\n');
    write(dir, { 'a.clj': '(latest)\n' });
    carryLateWrites();
    expect(readdirSync(dir).map((name) => contents(dir, name))).toEqual(['(latest)\n', '(theirs)\n']);
  });
});
