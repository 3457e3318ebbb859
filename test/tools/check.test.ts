import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contents, project, scratch, write } from '../support/product';
import { freshHome } from '../support/served';

const CART = 'src/shop/cart.clj';
const SHOP = {
  [CART]: '(ns shop.cart)\n\n(defn total [items]\n  (count items))\n',
  'src/shop/api.clj':
    '(ns shop.api\n  (:require [shop.cart :as cart]))\n\n(defn checkout [items]\n  (cart/total items))\n',
};
const connect = (home, dir, PATH = '') => home.connect(dir, { env: { PATH } });
const patch = (oldText, newText) => [{ type: 'patch', filePath: CART, oldText, newText }];

test('checks the project, a folder or a file, as the files are now', async () => {
  const dir = project(SHOP);
  const agent = await connect(freshHome(), dir);
  expect((await agent.call('clojure_check', {})).summary).toBe('No findings in 2 files');
  write(dir, { 'test/shop/cart_test.clj': '(ns shop.cart-test (:require shop.cart))\n(shop.cart/totl [])' });
  expect(await agent.call('clojure_check', {})).toMatchObject({
    isError: false,
    summary: '1 finding in 3 files',
    findings: [
      {
        file: 'test/shop/cart_test.clj',
        line: 2,
        column: 2,
        kind: 'unresolved-var',
        message: 'shop.cart has no var totl. Did you mean total?',
      },
    ],
  });
  expect((await agent.call('clojure_check', { paths: ['src', CART] })).summary).toBe('No findings in 2 files');
  for (const [path, error] of [
    ['src/shop/kart.clj', 'does not exist'],
    ['..', 'outside'],
  ]) {
    const outside = path === '..' ? scratch() : path;
    expect((await agent.call('clojure_check', { paths: [outside] })).error).toContain(error);
  }
});

test('an edit names the callers that it breaks, in a dry run too, and only once', async () => {
  const dir = project(SHOP);
  const agent = await connect(freshHome(), dir);
  const edits = patch('[items]', '[items tax]');
  const message = 'cart/total is called with 1 argument, and takes [items tax].';
  const expected = [{ file: 'src/shop/api.clj', line: 5, severity: 'error', message }];
  expect((await agent.call('clojure_edit_files', { edits, dryRun: true })).files[0].diagnostics).toEqual(expected);
  expect((await agent.call('clojure_check', {})).summary).toBe('No findings in 2 files');
  expect((await agent.edit(edits)).files[0].diagnostics).toEqual(expected);
  expect((await agent.edit(patch('(count items)', '(* tax (count items))'))).files[0].diagnostics).toBe('none added');
});

test.skipIf(process.platform === 'win32')(
  "adds clj-kondo's findings without repeats, and keeps its cache off",
  async () => {
    // It words its findings as clj-kondo does, and names an unresolved symbol only once.
    const linter = `#!${process.execPath}
    const fs = require('fs');
    fs.writeFileSync(__dirname + '/arguments', process.argv.slice(2).join(' '));
    const findings = fs.readFileSync(0, 'utf8').includes('itmes') ? [
      { row: 3, level: 'warning', message: 'unused binding items' },
      { row: 4, level: 'error', message: 'Unresolved symbol: itmes' }] : [];
    console.log(JSON.stringify({ findings }));`;
    const bin = write(scratch(), { 'clj-kondo': linter });
    chmodSync(join(bin, 'clj-kondo'), 0o755);
    const agent = await connect(freshHome(), project(SHOP), bin);
    const { diagnostics } = (await agent.edit(patch('(count items)', '(count itmes)\n  itmes'))).files[0];
    expect(diagnostics.map(({ line, message }) => `${line} ${message}`)).toEqual([
      '3 unused binding items',
      '4 Unresolved symbol: itmes. Did you mean items?',
      '5 Unresolved symbol itmes. Did you mean items?',
    ]);
    expect(contents(bin, 'arguments')).toContain(`--filename ${CART} --cache false`);
  },
);

test('calva-bd check prints every finding, and exits with 1 if there is any', async () => {
  const home = freshHome();
  const dir = project({ ...SHOP, 'src/many.clj': `(ns many)\n${'(inc)\n'.repeat(400)}` });
  const { code, stdout } = await home.cli(['check'], { cwd: dir });
  const lines = stdout.trimEnd().split('\n');
  expect([code, lines.length, lines.at(-1)]).toEqual([
    1,
    400,
    'src/many.clj:401:2: inc is called with 0 arguments, and takes 1.',
  ]);
  expect(await home.cli(['check', 'shop'], { cwd: join(dir, 'src') })).toMatchObject({ code: 0, stdout: '' });
  expect(await home.cli(['check', 'nope.clj'], { cwd: dir })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('does not exist'),
  });
});
