import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Journal } from '../../daemon/edit/journal';
import { commit } from '../../daemon/edit/transaction';
import { writeOf } from '../../daemon/edit/write';
import { readDocument } from '../../daemon/project/documents';
import { contents, scratch, write } from '../support/product';

test('a change on disk between read and write is kept, and the rest of the batch rolled back', async () => {
  const dir = write(scratch(), { 'a.clj': '(a)', 'b.clj': '(b)' });
  const documents = await Promise.all(['a.clj', 'new.clj', 'b.clj'].map((name) => readDocument([], join(dir, name))));
  write(dir, { 'b.clj': '(c)' });
  const writes = documents.map((one) => writeOf(one, [{ start: 0, end: one.text?.length ?? 0, text: '(z)' }]));
  const about = { actor: { callerId: 'test', who: 'test' }, folder: dir };
  await expect(commit(new Journal(scratch()), about, writes)).rejects.toThrow('b.clj changed');
  expect(readdirSync(dir).map((name) => contents(dir, name))).toEqual(['(a)', '(c)']);
});
