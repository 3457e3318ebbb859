import { expect, test } from 'vitest';
import { readData } from '../../daemon/clojure/syntax/literal';
import { EventFilter, toEdn } from '../../daemon/repl/runtime/data';

test('data goes as EDN in plain ASCII, and text stays text', () => {
  expect(toEdn({ text: 'é") (x', 'a b': [1, true, undefined], gone: undefined })).toBe(
    String.raw`{:text "\u00e9\") (x" "a b" [1 true nil]}`,
  );
  expect(readData(toEdn({ lines: ['a\n"b"\\'] }))).toEqual({ lines: ['a\n"b"\\'] });
});

test('events are taken out of output wherever that is cut into pieces', () => {
  const output = 'one calva-bd.query {:n 1}\ncalva-bd.query "two\\n"\ncalva two\ncalva-bd.';
  for (let size = 1; size <= output.length; size++) {
    const events: unknown[] = [];
    const filter = new EventFilter((event) => events.push(event));
    const pieces = output.match(new RegExp(`[^]{1,${size}}`, 'g'))!;
    expect(pieces.map((piece) => filter.push(piece)).join('') + filter.end()).toBe('one calva two\ncalva-bd.');
    expect(events).toEqual([{ n: 1 }, 'two\n']);
  }
});
