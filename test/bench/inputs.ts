import { read } from '../../daemon/clojure/syntax/reader';
import { libraries, sourcesOf } from '../support/corpus';

export const TARGET = '(defn bench-target [x]';
export const target = (n) => `${TARGET}\n  (+ x ${n}))`;

/** Real library code of about this size, with the form to edit in its middle. */
export function sourceOfSize(bytes) {
  const forms = sourcesOf(libraries).flatMap(({ text }) =>
    read(text).forms.map(({ start, end }) => `${text.slice(start, end)}\n\n`),
  );
  const halves = ['', ''];
  for (let i = 0; halves[0].length + halves[1].length < bytes; i++) {
    halves[halves[0].length < bytes / 2 ? 0 : 1] += forms[i % forms.length];
  }
  return { text: `${halves[0]}${target(0)}\n\n${halves[1]}`, line: halves[0].split('\n').length };
}

export const messages = (count) =>
  [...Array(count).keys()].map((n) => ({
    category: 'evaluationOutput',
    text: `handled request ${n} in 12 ms\n`,
    who: 'ui',
  }));
