import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit } from '../../daemon/edit/transaction';
import { readDocument } from '../../daemon/project/documents';
import { contents, scratch, write } from '../support/product';

test('a change on disk between read and write is kept, and the rest of the batch rolled back', async () => {
  const dir = write(scratch(), { 'a.clj': '(a)', 'b.clj': '(b)' });
  const documents = await Promise.all(['a.clj', 'new.clj', 'b.clj'].map((name) => readDocument([], join(dir, name))));
  write(dir, { 'b.clj': '(c)' });
  await expect(
    commit(
      documents.map((document) => ({
        document,
        text: '(z)',
        splices: [{ start: 0, end: document.text?.length ?? 0, text: '(z)' }],
      })),
    ),
  ).rejects.toThrow('b.clj changed');
  expect(readdirSync(dir).map((name) => contents(dir, name))).toEqual(['(a)', '(c)']);
});
