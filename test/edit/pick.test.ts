import { expect, test } from 'vitest';
import { contents, write } from '../support/product';
import { served } from '../support/served';

const it = served();
const filePath = 'src/a.clj';
const BEFORE = '(ns a)\n\n(defn f [x]\n  x)\n';
const append = (code) => ({ type: 'append', filePath, code });
const pick = (picks, more = {}) => it.agent.call('clojure_edit_files', { pick: picks, ...more });
const BREAKS_OFF = '(defn g [x]\n  (printl';

async function refused(edits, options = {}) {
  write(it.dir, { [filePath]: BEFORE });
  const reply = await it.agent.edit(edits, options);
  expect([reply.isError, contents(it.dir, filePath)]).toEqual([true, BEFORE]);
  return reply;
}

test('a repair that adds a finding is only offered, and a pick writes the whole batch once', async () => {
  const { edits } = await refused([append('(def one 1)'), append('(defn g [x]\n  (f (nope x))')]);
  expect(edits).toMatchObject([{ index: 1, error: expect.stringContaining('nope') }]);
  const [candidate] = edits[0].candidates;
  expect(candidate.shows).toBe('2: (f (nope x)))');
  expect((await pick([candidate.pick])).summary).toBe('2 edits applied to 1 file');
  expect(contents(it.dir, filePath)).toBe(`${BEFORE}\n(def one 1)\n\n(defn g [x]\n  (f (nope x)))\n`);
  expect((await pick([candidate.pick])).error).toContain('not a candidate');
});

test('a finding of another edit does not hold a repair back', async () => {
  write(it.dir, { [filePath]: BEFORE });
  const reply = await it.agent.edit([append('(def one nope)'), append('(defn g [x]\n  (f x)')]);
  expect(reply.files[0].edits[1].repair).toEqual(['in the new code, line 2, column 8: added ), giving 2: (f x))']);
});

test('a pick of a dry run is a dry run, unless it says otherwise', async () => {
  const { edits } = await refused([append('(defn g [x]\n  (nope x)')], { dryRun: true });
  const picks = [edits[0].candidates[0].pick];
  expect([(await pick(picks)).files[0].diff, contents(it.dir, filePath)]).toEqual([
    expect.stringContaining('+  (nope x))'),
    BEFORE,
  ]);
  await pick(picks, { dryRun: false });
  expect(contents(it.dir, filePath)).toContain('(nope x))');
});

test('nothing can be picked while another edit of the batch is wrong', async () => {
  const { edits } = await refused([append('(defn g [x]\n  (nope x)'), { type: 'delete', filePath, name: 'z' }]);
  expect(edits.flatMap(({ candidates = [] }) => candidates.flatMap((one) => one.pick ?? []))).toEqual([]);
});

test.each([
  { type: 'create', filePath, content: `(ns a)\n\n${BREAKS_OFF}`, overwrite: true },
  { type: 'replace', filePath, name: 'f', newForm: BREAKS_OFF },
])('code that breaks off in mid-word is refused: $type', async (edit) => {
  expect((await refused([edit])).edits[0].error).toContain('does not read');
});

test.each([{}, { edits: [] }, { edits: [append('1')], pick: ['a-1'] }])(
  '%j is neither edits nor a pick',
  async (input) => {
    expect((await it.agent.call('clojure_edit_files', input)).remedy).toBe('Give either edits or pick.');
  },
);

test('a model that fills in every field is understood', async () => {
  write(it.dir, { [filePath]: BEFORE });
  const texts = 'dispatch targetLineText formHash newForm position oldText newText path code content'.split(' ');
  const empty = { ...Object.fromEntries(texts.map((field) => [field, ''])), line: 0, all: false, overwrite: false };
  await it.agent.edit([{ ...empty, type: 'delete', filePath, name: 'f' }], { pick: [] });
  expect(contents(it.dir, filePath)).toBe('(ns a)\n');
});
