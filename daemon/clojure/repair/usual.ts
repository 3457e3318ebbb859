/** How Clojure's common forms are usually written, beyond what their arities allow. */

/**
 * What tends to stand in a place, as weights in the order of `Kind`: symbol, keyword, string, constant, list, vector,
 * map or set, function.
 */
export const SLOTS: Record<string, number[]> = {
  /** Anything. */
  a: [42, 10, 10, 7, 20, 5, 4, 2],
  /** A form in a body. */
  b: [10, 2, 3, 3, 72, 4, 4, 2],
  /** A collection, or what a function works on. */
  c: [64, 2, 4, 1.5, 22, 3, 3, 0.5],
  /** An element of a vector or a set. */
  e: [28, 16, 14, 12, 12, 12, 6, 0.5],
  /** A function. */
  f: [45, 12, 0.2, 0.2, 8, 0.2, 1, 33],
  /** The head of a list. */
  h: [90, 7, 0.1, 0.2, 1, 1.5, 0.2, 0.1],
  /** A key. */
  k: [14, 74, 7, 1.5, 3, 0.5, 0.2, 0.1],
  /** A map. */
  m: [25, 1, 1, 2, 15, 1, 55, 0.2],
  /** A number. */
  n: [42, 0.2, 0.2, 34, 23, 0.1, 0.1, 0.1],
  /** A pattern that binds names. */
  p: [87, 2, 0.05, 0.05, 0.1, 4, 7, 0.05],
  /** A string. */
  s: [30, 0.5, 55, 1, 13, 0.2, 0.2, 0.1],
  /** A test. */
  t: [25, 0.5, 0.3, 0.7, 73, 0.1, 0.1, 0.3],
  /** A vector. */
  v: [8, 0.2, 0.2, 0.2, 3, 88, 0.2, 0.1],
  /** A name in a list of names. */
  y: [98, 1, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1],
  /** The value of a pair, which stays on the line of its key. */
  '=': [20, 7, 12, 12, 34, 6, 6, 3],
};

export interface Usual {
  /** Weights for 0, 1, 2 and more arguments; the last two go on, in falling steps. */
  counts: number[];
  /** A letter of `SLOTS` for each argument; the last two repeat. A capital usually starts a line. */
  slots: string;
}

const usual = (counts: string, slots: string): Usual => ({ counts: counts.split(' ').map(Number), slots });

/** For the lists that `FORMS` does not know, by their head, and for the other collections. */
export const FAMILIES = {
  call: usual('5 42 30 13 5 2.5', 'caaa'),
  predicate: usual('2 72 20 4 1 0.4', 'ccaa'),
  conversion: usual('1 68 20 6 2 1', 'caaa'),
  keyword: usual('0.1 95 5 0 0', 'caaa'),
  method: usual('0.1 55 32 9 3 1', 'caaa'),
  getter: usual('0.1 88 10 1.5 0.3 0.1', 'caaa'),
  field: usual('0 100 0 0', 'caa'),
  constructor: usual('20 48 18 7 3 2', 'caaa'),
  definition: usual('0.1 2 35 35 18 8', 'paBB'),
  block: usual('0.5 15 50 20 8 5', 'aBB'),
  arity: usual('0.5 85 10 3 1.5', 'BB'),
  implementation: usual('0.5 8 75 12 3 1.5', 'vBB'),
  conditional: usual('0 45 0 50 0 4', 'ak=k='),
  clause: usual('0.5 30 22 15 10 7', 'eEE'),
  libspec: usual('0 12 0 78 0 10', 'pk=k='),
  names: usual('0.3 30 28 17 10 6', 'yy'),
  data: usual('12 25 28 15 8 5', 'aa'),
  vector: usual('10 22 28 17 9 6', 'ee'),
  keywordVector: usual('0 18 44 24 8 4', 'kaaa'),
  map: usual('10 0 42 0 25 0 12 0', 'k=K='),
  set: usual('22 25 22 12 7 5', 'ee'),
  bindings: usual('0.2 0 52 0 22 0 11 0', 'p=P='),
  parameters: usual('9 43 27 12 5 2.5', 'pp'),
};

const ROWS: [names: string, counts: string, slots: string][] = [
  ['if if-not', '0 0 4 96 0 0', 'tBBB'],
  ['if-let if-some', '0 0 4 96 0 0', 'vBBB'],
  ['when when-not while', '0 0.1 84 11 3 1.5', 'tBB'],
  ['cond', '0 0 2 0 20 0 36 0 20 0', 'T=T='],
  ['case', '0 0 0 2 4 20 18 15 10 8', 'cK=K='],
  ['condp', '0 0 0 0 2 4 20 20 14 12', 'fcA=A='],
  ['cond-> cond->>', '0 0 0 50 0 25 0 12', 'cT=T='],
  ['-> ->> some-> some->> doto ..', '0 1 28 40 18 7 3', 'cff'],
  ['as->', '0 0 0 25 35 20 10', 'cpBB'],
  ['do', '0.2 4 65 18 7 3', 'bBB'],
  ['try', '0 2 76 16 4 2', 'BB'],
  ['catch', '0 0 4 72 18 4 2', 'ppBB'],
  ['finally comment delay future lazy-seq time dosync with-out-str go', '0.5 72 15 6 3', 'bBB'],
  ['for', '0 0 100 0 0', 'vBB'],
  ['fn', '0 0.5 82 13 3 1', 'abBB'],
  ['defn defn- defmacro', '0 0 0.5 45 40 10 3', 'paBB'],
  ['defmethod', '0 0 0 2 78 14 4', 'pkvBB'],
  ['def defonce', '0 2 83 15 0 0', 'paAA'],
  ['deftest', '0 0.3 55 20 10 6', 'pBB'],
  ['testing', '0 0.3 68 16 7 4', 'sBB'],
  ['is assert', '0 88 12 0 0', 'tss'],
  ['throw var quote', '0 100 0 0', 'tt'],
  ['.', '0 0 84 9 4 2', 'caaa'],
  ['new', '0 20 48 18 7 3', 'paa'],
  ['ns', '0 8 50 28 10 3', 'pBB'],
  ['import require', '0 55 22 12 6 3', 'aAA'],
  ['extend', '0 0 0 70 0 20', 'pAM'],
  ['locking', '0 0 75 16 6 2', 'cBB'],
  ['recur', '6 38 34 14 5 2', 'cc'],
  ['set!', '0 0 99 1 0 0', 'caa'],
  ['and or', '0 0.4 76 16 5 2', 'ttaa'],
  ['= not= ==', '0 0.3 98 1.3 0.2 0.1', 'aa'],
  ['< > <= >=', '0 0.2 95 4.5 0.2 0.1', 'nn'],
  ['+ * / min max bit-and bit-or', '0.1 0.5 90 7 1.5 0.5', 'nn'],
  ['-', '0 6 90 3 0.5 0.2', 'nn'],
  ['quot rem mod bit-shift-left bit-shift-right', '0 0 100 0 0', 'nn'],
  ['inc dec zero? pos? neg? even? odd?', '0 100 0 0', 'cn'],
  ['str', '0.1 28 32 21 8 5 3', 'ass'],
  ['format printf', '0 1 46 32 13 5', 'scc'],
  ['println print prn', '3 58 20 8 5 3', 'saa'],
  ['pr-str', '0 97 2 0.5 0.2', 'caa'],
  ['ex-info', '0 0.5 88 12 0 0', 'smcc'],
  ['get', '0 0 85 15 0 0', 'caaa'],
  ['get-in', '0 0 92 8 0 0', 'cvaa'],
  ['nth', '0 0 86 14 0 0', 'cnaa'],
  ['subs subvec', '0 0 50 50 0 0', 'cnn'],
  ['assoc assoc!', '0 0 0 82 0 12 0 4', 'ck=k='],
  ['hash-map array-map sorted-map', '30 0 35 0 20 0 8 0', 'k='],
  ['assoc-in', '0 0 0 100 0 0', 'cvaa'],
  ['select-keys', '0 0 100 0 0', 'cvv'],
  ['dissoc', '0 0.1 76 14 5 2', 'ckk'],
  ['update', '0 0 0 58 32 7 2', 'ckfaa'],
  ['update-in', '0 0 0 42 42 12 3', 'cvfaa'],
  ['swap! vswap! alter vary-meta alter-var-root', '0 0 28 28 30 9 3', 'cfaa'],
  ['conj conj! disj', '0 0.2 95 3 1 0.4', 'caa'],
  ['merge', '0 0.5 80 14 4 1', 'cmm'],
  ['concat interleave', '0 0.5 76 15 5 2', 'cc'],
  ['into', '0 0.2 76 24 0 0', 'acc'],
  ['map mapcat keep filter remove map-indexed keep-indexed take-while drop-while', '0 13 85 1.5 0.2 0.1', 'fcc'],
  ['mapv filterv some every? not-any? run! group-by', '0 0 98 1.5 0.2 0.1', 'fcc'],
  ['sort-by', '0 0 86 14 0 0', 'fcc'],
  ['sort', '0 88 12 0 0', 'cc'],
  ['take drop repeat partition partition-all', '0 7 88 4 0.5 0', 'ncc'],
  ['reduce', '0 0 14 86 0 0', 'facc'],
  ['apply', '0 0 72 22 4 1', 'fcc'],
  ['partial', '0 0.2 76 17 4 1.5', 'fcc'],
  ['comp juxt some-fn every-pred', '0 1 72 19 5 2', 'ff'],
  ['fnil', '0 0 97 2.5 0.5 0', 'faa'],
  ['range', '5 66 24 5 0 0', 'nn'],
  ['keyword symbol', '0 84 16 0 0', 'cc'],
  ['atom slurp distinct gensym', '4 94 1 0.7 0.1 0.1', 'aka'],
  ['list vector', '8 32 32 16 7 3', 'aa'],
  ['replace', '0 3 47 50 0 0', 'cas'],
  ['str/join string/join', '0 10 90 0 0', 'scc'],
  ['str/split string/split', '0 0 88 12 0 0', 'csnn'],
];

export const FORMS = new Map(
  ROWS.flatMap(([names, counts, slots]) => names.split(' ').map((name) => [name, usual(counts, slots)] as const)),
);

/** Of `let` and its like. */
export const BINDING_FORM = usual('0 0.1 76 14 5 2.5', 'vBB');

export function familyOf(head: string): keyof typeof FAMILIES {
  const name = head.slice(head.indexOf('/') + 1);
  if (head.startsWith(':')) return 'keyword';
  if (head.startsWith('.-')) return 'field';
  if (/^\.(?:get|is|to)[A-Z]/.test(head)) return 'getter';
  if (head.startsWith('.')) return 'method';
  if (head.endsWith('.')) return 'constructor';
  if (name.endsWith('?')) return 'predicate';
  if (name.includes('->')) return 'conversion';
  if (/^(?:def(?!ault)|reg-)/.test(name)) return 'definition';
  return name.startsWith('with-') ? 'block' : 'call';
}
