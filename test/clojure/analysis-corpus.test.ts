// Holds the tree, the analysis and the check against real code and real runtimes.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { analyse } from '../../daemon/clojure/analysis/analyse';
import { acceptsArity, standardVar } from '../../daemon/clojure/analysis/standard';
import { usagesIn } from '../../daemon/clojure/analysis/usages';
import { children, read } from '../../daemon/clojure/syntax/reader';
import { treeOf, visitNodes } from '../../daemon/clojure/syntax/tree';
import { codebaseOf, findingsAddedBy, findingsOf } from '../support/codebase';
import { hasCorpus, heldOutLibraries, libraries, sourcesOf } from '../support/corpus';
import { clojureClasspath, hasJvm } from '../support/needs';
import { ROOT, run } from '../support/product';
import { seedFaults } from '../support/seeded-faults';
import { seeded } from '../support/slips';

const SLOW = { timeout: 120_000 };

it.each([
  ["'a", 'quote symbol'],
  ['`(~a ~@b)', 'syntax-quote list unquote symbol unquote-splicing symbol'],
  ["^:m #'a", 'meta keyword var symbol'],
  ['[#_a @#_b c]', 'vector discard symbol deref symbol'],
  ['#{1 -2 \\a "s" #"r" nil ##Inf}', 'set number number character string regex constant constant'],
  ['#:a{#inst "" #(#?@(:b []))}', 'namespaced-map map tagged string fn splicing-conditional keyword vector'],
  ["(a ')", 'list symbol quote'],
  ['(a [b', 'list symbol vector symbol'],
])('the tree of %s is %s', (text, tags) => {
  const seen: string[] = [];
  visitNodes(treeOf(text, { start: 0, end: text.length }), ({ tag }) => void seen.push(tag));
  expect(seen.join(' ')).toBe(tags);
});

describe.each([
  ['clj', 'java', ['-cp', clojureClasspath, 'clojure.main'], hasJvm()],
  ['cljs', process.execPath, [join(ROOT, 'node_modules/nbb/cli.js')], true],
] as const)('the table of standard vars for %s', (platform, command, args, canRun) => {
  it.runIf(canRun)('has every var of the runtime, and accepts its arities', SLOW, async () => {
    const { stdout } = await run(command, [...args, join(ROOT, 'bin/dev/standard-vars.cljc')]);
    const lines = stdout.trim().split('\n');
    const disagreeing = lines.filter((line) => {
      const [namespace, name, kind, arities = ''] = line.trim().split(' ');
      const known = standardVar(namespace, name, platform);
      const counts = arities.split(',').filter(Boolean);
      const accepts = (count) => acceptsArity(known!.arities!, parseInt(count) + (count.endsWith('+') ? 30 : 0));
      return !known || known.isMacro !== (kind === 'macro') || (known.arities && !counts.every(accepts));
    });
    expect([lines.length > 600, disagreeing]).toEqual([true, []]);
  });
});

describe.runIf(hasCorpus())('real libraries', () => {
  const projectOf = (library) =>
    codebaseOf(Object.fromEntries(sourcesOf([library]).map(({ path, text }) => [path, text])));

  it('have trees that agree with the scanner', SLOW, () => {
    const spans = (items) => items.map(({ start, end }) => `${start}-${end}`).join();
    const disagreeing = sourcesOf(libraries).flatMap(({ path, text }) =>
      read(text).forms.flatMap((form) => {
        const tree = treeOf(text, form);
        const agrees = tree.tag === 'list' ? spans(tree.children) === spans(children(text, form)) : true;
        return agrees && tree.end === form.end ? [] : [`${path}:${form.start}`];
      }),
    );
    expect(disagreeing).toEqual([]);
  });

  it('are analysed after any edit as if anew', SLOW, () => {
    const random = seeded(7);
    const pieces = ['', ' ', ';', '\n', '(', ')', '"', '#_', "'", 'x', '(def map 1)', '(ns other)'];
    const summary = (analysis) => [
      analysis.forms.map(({ start, end, facts }) => `${start}-${end} ${facts.isBroken}`).join(),
      usagesIn(analysis)
        .map(({ start, namespace, name }) => `${start} ${namespace}/${name}`)
        .join(),
    ];
    for (const { text } of sourcesOf(['ring-core'])) {
      const previous = analyse(text, 'clj');
      for (let round = 0; round < 30; round++) {
        const form = previous.forms[random(previous.forms.length)];
        const at = [form.start, form.end, random(text.length)][random(3)];
        const edited = text.slice(0, at) + pieces[random(pieces.length)] + text.slice(at + [0, 1, 40][random(3)]);
        expect(summary(analyse(edited, 'clj', { previous }))).toEqual(summary(analyse(edited, 'clj')));
      }
    }
  });

  it('raise no alarm', SLOW, () => {
    const findings = libraries.filter((name) => name !== 'clojure').flatMap((name) => findingsOf(projectOf(name)));
    expect(findings.map(({ path, line, message }) => `${path}:${line} ${message}`)).toEqual([]);
  });

  it('get from a deleted form every finding that a whole check gets', SLOW, () => {
    const random = seeded(3);
    const places = (findings) => findings.map(({ path, offset }) => `${path}:${offset}`);
    const base = projectOf('ring-core');
    let count = 0;
    for (let round = 0; round < 60; round++) {
      const { path, analyses } = base.files[random(base.files.length)];
      const { text, forms } = analyses[0];
      const { start, end } = forms[1 + random(forms.length - 1)] ?? { start: 0, end: 0 };
      const texts = { [path]: text.slice(0, start) + text.slice(end) };
      const whole = places(findingsOf(codebaseOf(texts, base)));
      expect(places(findingsAddedBy(base, texts))).toEqual(expect.arrayContaining(whole));
      count += whole.length;
    }
    expect(count).toBeGreaterThan(30);
  });

  it.each(['misspelling', 'arity'])('show nine in ten seeded faults of %s', SLOW, (kind) => {
    const faults = heldOutLibraries
      .flatMap((name) => seedFaults(projectOf(name), 100))
      .filter((each) => each.kind === kind);
    expect(faults.filter(({ isFound }) => isFound).length / faults.length).toBeGreaterThan(0.9);
  });
});
