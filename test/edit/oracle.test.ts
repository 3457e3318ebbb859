// Edits of generated data and real libraries, judged by Clojure itself.
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sourceOf, textOf } from '../../daemon/clojure/edit/address';
import { withoutLibspec } from '../../daemon/clojure/edit/requires';
import { hasCorpus, libraries, sourcesOf } from '../support/corpus';
import { clojureClasspath, hasJvm } from '../support/needs';
import { planned } from './planned';

const PRELUDE = `
(defn reads? [text] (try (read-string text) true (catch Exception _ false)))
(defn without [data [k & more]] (if more (update data k without more) (dissoc data k)))
(defn ns-parts [text]
  (let [form (first (filter #(and (seq? %) (= 'ns (first %)))
                            (read-string {:read-cond :allow} (str "[" text "\\n]"))))]
    (frequencies (mapcat #(if (and (seq? %) (= :require (first %))) (rest %) [%]) form))))`;

/** The claims, each a Clojure expression, that do not hold. */
function falseAmong(claims: string[]) {
  const input = [PRELUDE, ...claims.map((claim, i) => `(when-not ${claim} (println ${i}))`)].join('\n');
  const options = ['-Dfile.encoding=UTF-8', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-cp', clojureClasspath];
  const output = execFileSync('java', [...options, 'clojure.main', '-'], { input, encoding: 'utf8' });
  return (output.match(/\d+/g) ?? []).map((i) => claims[Number(i)]);
}

const quoted = JSON.stringify;
const KEYS = [':a', ':b', 'my/lib', '"s"', '[:a 1]'];
const gap = fc.constantFrom(' ', ', ', '\n ', ' ; c\n  ', '\n ;; d\n ', ' #_x ', '\r\n\t');
const map: fc.Memo<string> = fc.memo((depth) =>
  fc
    .tuple(fc.shuffledSubarray(KEYS), fc.infiniteStream(gap), fc.infiniteStream(depth > 1 ? map() : fc.constant('1')))
    .map(([keys, gaps, values]) => {
      const pairs = keys.map(
        (key, i) => `${i > 0 ? gaps.next().value : ''}${key}${gaps.next().value}${values.next().value}`,
      );
      return `{${pairs.join('')}${keys.length % 2 ? gaps.next().value : ''}}`;
    }),
);

describe.runIf(hasJvm())('Clojure agrees', () => {
  test('that set does what assoc-in and dissoc do', () => {
    const path = fc
      .array(fc.constantFrom(...KEYS), { minLength: 1, maxLength: 2 })
      .map((keys) => `[${keys.join(' ')}]`);
    const cases = fc.sample(fc.tuple(map(2), path, fc.constantFrom('', '7', '{:x 1\n :y "a\nb"}')), {
      seed: 5,
      numRuns: 400,
    });
    const claims = cases.map(([before, keys, newForm]) => {
      const { text } = planned(before, { type: 'set', path: keys, newForm });
      const data = `(read-string ${quoted(before)})`;
      if (text === undefined) return newForm ? 'false' : `(nil? (get-in ${data} '${keys}))`;
      const value = before.includes('\r') ? newForm.replace('a\nb', 'ab') : newForm;
      const expected = newForm ? `(assoc-in ${data} '${keys} ${value})` : `(without ${data} '${keys})`;
      return `(= ${expected} (read-string ${quoted(before.includes('\r') ? text.replace(/a\r?\nb/, 'ab') : text)}))`;
    });
    expect(falseAmong(claims)).toEqual([]);
  });

  test('on which keys are the same', () => {
    const keys =
      String.raw`:a ::a a ^:m,a "a" \a 1 1.0 nil [1] [1,] [2] #{1,2} #{2,1} {:a,1} (f) 'a #"a" #(f,%) #_x,:a`.split(
        ' ',
      );
    const claims = keys.flatMap((a, i) =>
      keys.slice(i).map((b) => {
        const content = `{${a} 1 ${b} 2}`;
        const isWritten = !planned('', { type: 'create', content, overwrite: true }).bad;
        return `(= ${isWritten} (reads? ${quoted(content)}))`;
      }),
    );
    expect(falseAmong(claims)).toEqual([]);
  });

  test.runIf(hasCorpus())('that require adds one libspec to a real ns form, and removing it leaves the rest', () => {
    const claims = sourcesOf(libraries).flatMap(({ text }) => {
      const source = sourceOf(text);
      const ns = source.entries.find(({ head, name, parent }) => head === 'ns' && name && !parent);
      if (!ns) return [];
      const before = textOf(source, ns);
      const after = planned(before, { type: 'require', code: '[clojure.new :as new]' }).text;
      const [old, added, removed] = [before, after, withoutLibspec(after, 'clojure.new')].map(
        (one) => `(ns-parts ${quoted(one)})`,
      );
      return [`(= (assoc ${old} '[clojure.new :as new] 1) ${added})`, `(= ${old} ${removed})`];
    });
    expect([claims.length > 100, falseAmong(claims)]).toEqual([true, []]);
  });
});

test.runIf(hasCorpus())('no form of a real library is refused when it is replaced or deleted', () => {
  for (const { path, text } of sourcesOf(libraries)) {
    const source = sourceOf(text);
    const forms = source.entries.filter(({ parent, line }, i) => !parent && source.entries[i + 1]?.line !== line);
    const edits = forms.map((form, i) => ({
      type: 'replace',
      line: form.line,
      targetLineText: textOf(source, form).split('\n', 1)[0],
      newForm: i % 2 ? '' : `(do ${textOf(source, form)})`,
    }));
    expect.soft(planned(text, edits).bad, path).toBeUndefined();
  }
});
