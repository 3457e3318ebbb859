import { expect, test } from 'vitest';
import { nth, Placeholder, result, Store } from '../../daemon/app/store';

function recorder(effect) {
  const store = new Store<any[], any, any>([], {
    handle: (db, action) => (action.type === 'go' ? { fxs: [effect] } : { db: [...db, action] }),
    perform: ({ run }) => run(),
    setting: (_, folder, name) => `${folder}/${name}`,
    onAction() {},
    onFailure() {},
  });
  store.dispatch([{ type: 'go' }]);
  return store.until((db) => db.length > 0);
}

test("enrichment fills in an effect's result, its elements and settings, but never data that looks like them", async () => {
  const setting = new Placeholder({ from: 'setting', folder: 'f', name: 'n' });
  const lookalike = JSON.parse(JSON.stringify(result));
  const then = [{ type: 'done', all: result, second: nth(1), setting, lookalike }];
  expect(await recorder({ run: async () => [1, 2], then })).toEqual([
    { type: 'done', all: [1, 2], second: 2, setting: 'f/n', lookalike },
  ]);
});

test('a failed effect dispatches its failure actions', async () => {
  const effect = {
    run: () => Promise.reject(new Error('no')),
    then: [{ type: 'done' }],
    failed: [{ type: 'failed', why: result }],
  };
  expect(await recorder(effect)).toEqual([{ type: 'failed', why: 'no' }]);
});
