// A top-level form, as reloading sees it.
import { createHash } from 'node:crypto';
import { type Context, CORE, type Definition, type FormFacts, type Site } from '../../clojure/analysis/facts';
import { stringValue } from '../../clojure/analysis/nodes';
import { listsVars } from '../../clojure/analysis/usages';
import { formsIn, treeOf, visitNodes, withoutMeta } from '../../clojure/syntax/tree';
import { type Mention, mentionsOf, namespaceOfKey } from './mentions';

/**
 * A `header` sets up names, as `ns` and `require` do. Loading a `function` (or macro, or test) runs none of its code.
 * A `type` is also a protocol. An `effect` defines no var.
 */
export type FormKind = 'header' | 'function' | 'type' | 'multi' | 'value' | 'effect';

/** What follows from a form's text. */
export interface Traits {
  facts: FormFacts;
  kind: FormKind;
  digest: string;
  /** What it is about, which stays the same when its text changes. */
  label: string;
  /** The names of its vars and types. `sure` lacks those that the analysis only guesses. */
  defines: string[];
  sure: string[];
  mentions: Mention[];
  /** The namespaces of its mentions. */
  uses: string[];
  isOnce: boolean;
  /** It sets a flag of the compiler, or of a macro, for the rest of its file. */
  isFlag: boolean;
  /** As it loads, it goes through the vars of a namespace. */
  reflects: boolean;
  /** Its strings that may name a file that it reads. */
  fileNames: string[];
}

export interface SourceForm extends Traits {
  /** Unique in its namespace. It stands for the text, and for all else that the form is made from. */
  id: string;
  path: string;
  /** The file's name in the REPL. */
  file: string;
  line: number;
  column: number;
  end: number;
}

const DEFERRING: Definition['kind'][] = ['function', 'macro', 'test', 'declare'];
const INERT = ['fn', 'comment', 'do'].map((name) => `${CORE}/${name}`);
const FILE_NAME = /\.(edn|json|sql|txt|csv|ya?ml|html?|md|xml|properties|e?bnf|graphql|clj[cs]?)"/;

export const digestOf = (text: string): string => createHash('sha1').update(text).digest('hex').slice(0, 10);

export const isAtLoad = ({ site }: { site: Site }): boolean =>
  site.runs === 'at-load' && site.quoting === 'none' && !site.inComment;

function kindOf(facts: FormFacts, definitions: Definition[]): FormKind {
  const has = (...kinds: Definition['kind'][]): boolean => definitions.some(({ kind }) => kinds.includes(kind));
  if (definitions.length === 0 && facts.extensions.length === 0) {
    if (facts.namespaces.length > 0 || facts.requires.some(isAtLoad) || facts.imports.length > 0) return 'header';
  }
  if (has('protocol', 'record', 'type')) return 'type';
  if (has('multimethod')) return 'multi';
  const inert = [...INERT, ...definitions.map(({ definer }) => definer)];
  const calls = facts.usages.filter((usage) => usage.role === 'call' && isAtLoad(usage));
  const runsNothing = calls.every(({ namespace, name }) => inert.includes(`${namespace}/${name}`));
  if (definitions.length === 0) return runsNothing && facts.source.startsWith('(comment') ? 'function' : 'effect';
  const isDeferred = definitions.every(({ kind, definer }) => DEFERRING.includes(kind) && !definer.endsWith('defonce'));
  return runsNothing && isDeferred ? 'function' : 'value';
}

function labelOf({ source, namespaces, extensions }: FormFacts, [first]: Definition[]): string {
  if (namespaces[0]) return `(${namespaces[0].kind})`;
  if (first) return first.kind === 'declare' ? `(declare ${first.name})` : first.name;
  if (extensions[0]) return digestOf(`${extensions[0].target.written} ${extensions[0].dispatch}`);
  const [head, subject] = formsIn(withoutMeta(treeOf(source, { start: 0, end: source.length })));
  return digestOf(`${head?.text} ${subject?.text}`);
}

/** As `(set! *assert* false)` and `(set-validation! false)` do. */
function setsFlag({ source }: FormFacts): boolean {
  const tree = treeOf(source, { start: 0, end: source.length });
  return (tree.tag === 'conditional' ? formsIn(tree) : [tree]).some((form) => {
    const [head = '', first = '', ...more] = formsIn(form).map(({ text }) => text);
    return head === 'set!'
      ? first.startsWith('*')
      : head.endsWith('!') && ['true', 'false'].includes(first) && !more[0];
  });
}

function fileNamesIn(source: string): string[] {
  const names: string[] = [];
  if (!FILE_NAME.test(source)) return names;
  visitNodes(treeOf(source, { start: 0, end: source.length }), (node) => {
    if (node.tag === 'string' && FILE_NAME.test(node.text) && !/\s/.test(node.text)) names.push(stringValue(node));
  });
  return names;
}

function mentionsIn(facts: FormFacts, context?: Context): Pick<Traits, 'mentions' | 'uses'> {
  const mentions = mentionsOf(facts, context);
  const uses = new Set(mentions.filter(({ role }) => role !== 'name').map(({ key }) => namespaceOfKey(key)));
  return { mentions, uses: [...uses] };
}

const known = new WeakMap<FormFacts, Traits>();

/** `context` is that of the file that loads this one as a part of its namespace. */
export function traitsOf(facts: FormFacts, context?: Context): Traits {
  let traits = known.get(facts);
  if (!traits) {
    const definitions = facts.definitions.filter((found) => found.kind !== 'registration' && isAtLoad(found));
    const names = (some: Definition[]): string[] => [...new Set(some.map(({ name }) => name))];
    const kind = kindOf(facts, definitions);
    traits = {
      facts,
      kind,
      digest: digestOf(facts.source),
      label: labelOf(facts, definitions),
      defines: names(definitions),
      sure: names(definitions.filter(({ kind, site }) => kind !== 'guess' && !site.within && kind !== 'constructor')),
      ...mentionsIn(facts),
      isOnce: definitions.some(({ definer }) => definer === `${CORE}/defonce`),
      isFlag: kind === 'effect' && setsFlag(facts),
      reflects: facts.usages.some((usage) => listsVars(usage) && usage.site.runs !== 'when-called'),
      fileNames: kind === 'header' ? [] : fileNamesIn(facts.source),
    };
    known.set(facts, traits);
  }
  return context ? { ...traits, ...mentionsIn(facts, context) } : traits;
}
