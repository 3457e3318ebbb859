// Random edits of the kinds that people make, harmful and harmless. They need no knowledge of the project.
import { read } from '../../../daemon/clojure/syntax/reader';
import { formsIn, type Node, treeOf, visitNodes, withoutMeta } from '../../../daemon/clojure/syntax/tree';

export type Files = Record<string, string>;

export interface Edit {
  kind: string;
  path: string;
  files: Files;
  /** The form as it was, for someone who puts it back in the REPL alone. */
  before: string;
}

export function seeded(seed: number) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  return { next, pick: <T>(items: T[]): T | undefined => items[Math.floor(next() * items.length)] };
}

type Random = ReturnType<typeof seeded>;
type Target = { text: string; form: Node; forms: Node[]; random: Random; files: Files };

const headOf = (form: Node) => formsIn(form)[0]?.text ?? '';
const nameOf = (form: Node) => (/^def(?!method)/.test(headOf(form)) ? withoutMeta(formsIn(form)[1]!) : undefined);
const put = (text: string, { start, end }, replacement: string) => text.slice(0, start) + replacement + text.slice(end);
const textOf = ({ text, form }: Target) => text.slice(form.start, form.end);

function nodesIn(root: Node, keep: (node: Node) => unknown) {
  const nodes: Node[] = [];
  visitNodes(root, (node) => void (keep(node) && nodes.push(node)));
  return nodes;
}

const formsOf = (text: string) =>
  read(text).forms.flatMap((form) => (form.discarded ? [] : withoutMeta(treeOf(text, form))));

const respelled = (text: string, respell: (token: string) => string) =>
  formsOf(text)
    .flatMap((form) => nodesIn(form, ({ tag }) => tag === 'symbol'))
    .reduceRight((result, node) => put(result, node, respell(node.text)), text);

const replacing = (keep: (node: Node) => unknown, change: (node: Node) => string) => (target: Target) => {
  const node = target.random.pick(nodesIn(target.form, keep));
  return node && put(target.text, node, change(node));
};

const OPPOSITES = {
  if: 'if-not',
  when: 'when-not',
  inc: 'dec',
  first: 'last',
  '+': '-',
  '*': '+',
  '=': 'not=',
  and: 'or',
};
const isHeader = (form: Node) => headOf(form) === 'ns';
const isBody = (form: Node) => !isHeader(form);
const headed = (pattern: RegExp) => (form: Node) => pattern.test(headOf(form));
const deleted = ({ text, form }: Target) => put(text, form, '');
const changeLiteral = replacing(
  ({ tag, text }) => /^\d+$/.test(text) || (tag === 'string' && text.length < 30) || /^::?[a-z]+$/.test(text),
  ({ tag, text }) =>
    tag === 'number' ? String(Number(text) + 1) : tag === 'string' ? `"x${text.slice(1)}` : `${text}x`,
);

function aliasIn({ form, random }: Target) {
  const libspec = random.pick(nodesIn(form, (node) => node.children.some(({ text }) => text === ':as')));
  return libspec?.children[libspec.children.findIndex(({ text }) => text === ':as') + 1];
}

/** Each kind: the forms that it is for, and the file's new text, or those of all files. */
const KINDS: Record<string, [(form: Node) => unknown, (target: Target) => string | Files | undefined]> = {
  'delete a form': [isBody, deleted],
  'delete a method or extension': [headed(/^(defmethod|extend|derive)/), deleted],
  'delete a fixture or other effect': [(form) => isBody(form) && !headOf(form).startsWith('def'), deleted],
  'rename a definition alone': [nameOf, ({ text, form }) => put(text, nameOf(form)!, `${nameOf(form)!.text}2`)],
  'rename a definition and its uses': [
    nameOf,
    ({ form, files }) => {
      const { text: name } = nameOf(form)!;
      const respell = (token) => (token === name || token.endsWith(`/${name}`) ? `${token}2` : token);
      return Object.fromEntries(Object.entries(files).map(([path, text]) => [path, respelled(text, respell)]));
    },
  ],
  'move a form': [
    isBody,
    (target) => {
      const { text, form, forms, random } = target;
      const { end } = random.pick(forms.filter((other) => other !== form))!;
      const insert = (into: string) => put(into, { start: end, end }, `\n\n${textOf(target)}`);
      return end > form.end ? put(insert(text), form, '') : insert(put(text, form, ''));
    },
  ],
  'repeat a form, changed': [
    isBody,
    (target) => {
      const changed = changeLiteral(target);
      return changed && put(changed, { start: target.form.start, end: target.form.start }, `${textOf(target)}\n\n`);
    },
  ],
  'change a literal': [isBody, changeLiteral],
  'change a macro, constant or value': [headed(/^(defmacro|def|definline)$/), changeLiteral],
  'change a multimethod, protocol or record': [
    headed(/^(defmulti|defmethod|defprotocol|defrecord|deftype|extend)/),
    changeLiteral,
  ],
  'change a call': [
    isBody,
    replacing(
      ({ text }) => Object.hasOwn(OPPOSITES, text),
      ({ text }) => OPPOSITES[text],
    ),
  ],
  'drop a part of a type or extension': [
    headed(/^(defprotocol|defrecord|deftype|extend)/),
    ({ text, form, random }) => {
      const method = random.pick(formsIn(form).filter(({ tag }) => tag === 'list'));
      return method && put(text, method, '');
    },
  ],
  'make a function private': [headed(/^defn$/), ({ text, form }) => put(text, formsIn(form)[0]!, 'defn-')],
  'drop a require, refer or import': [
    isHeader,
    ({ text, form, random }) => {
      const lists = nodesIn(form, (node) => /^:(require|use|import)$/.test(headOf(node)));
      const referred = nodesIn(
        form,
        ({ tag, children }) => tag === 'vector' && children.every((one) => one.tag === 'symbol'),
      );
      const part = random.pick([...lists.flatMap((list) => formsIn(list).slice(1)), ...referred.flatMap(formsIn)]);
      return part && put(text, part, '');
    },
  ],
  'rename an alias alone': [isHeader, (target) => aliasIn(target) && put(target.text, aliasIn(target)!, 'other')],
  'rename an alias and its uses': [
    isHeader,
    (target) => {
      const alias = aliasIn(target);
      const respell = (token) => (token.startsWith(`${alias!.text}/`) ? `z${token}` : token);
      return alias && respelled(put(target.text, alias, `z${alias.text}`), respell);
    },
  ],
  'reformat a form': [isBody, ({ text, form }) => put(text, { start: form.end - 1, end: form.end - 1 }, '\n  ')],
  'add a comment and a function': [
    isBody,
    ({ text, form, random }) =>
      put(
        text,
        { start: form.end, end: form.end },
        `\n\n;; New.\n(defn added-${Math.floor(random.next() * 1e6)} [] 1)`,
      ),
  ],
};

export function randomEdit(files: Files, random: Random): Edit {
  const all = Object.entries(files).flatMap(([path, text]) => {
    const forms = formsOf(text).filter(({ tag }) => tag === 'list' || tag === 'conditional');
    // Most edits are of the code under test.
    const weight = path.startsWith('test') ? 1 : 3;
    return forms.length < 2 ? [] : forms.flatMap((form) => Array(weight).fill({ path, text, form, forms }));
  });
  for (;;) {
    const [kind, [suits, apply]] = random.pick(Object.entries(KINDS))!;
    const target = random.pick(all.filter(({ form }) => suits(form)));
    const changed = target && apply({ ...target, random, files });
    if (!changed) continue;
    const edited = typeof changed === 'string' ? { ...files, [target.path]: changed } : changed;
    return { kind, path: target.path, files: edited, before: textOf(target) };
  }
}
