/** How far the calls around a usage may change what it means. */
import type { Usage } from '../analysis/facts';
import { type Node, treeOf, visitNodes } from '../syntax/tree';
import type { CheckedForm } from './place';

/**
 * From least to most. `library` is a call whose source is not at hand, and that looks like a function's. A `macro` may
 * bind, thread or have words of its own. `data` is a macro that shows no sign of running its arguments.
 */
const DOUBTS = ['none', 'library', 'macro', 'data'] as const;
export type Doubt = (typeof DOUBTS)[number];

/** The names that macros tend to have. */
const MACRO_NAME =
  /^>?def|^(?:with|when|if|for|do|let|fn|loop|try|cond|case|match|go)(?![a-z?])|(?:^|-)(?:let|fn|loop|case|match)\W*$|^[^\w<>]|>$|thread/;

function doubtIn({ knowledge: { resolver } }: CheckedForm, head: Usage, { written }: Usage): Doubt {
  const callee = resolver.callee(head);
  if (callee === 'function') return 'none';
  if (callee === 'unknown') return MACRO_NAME.test(head.name) ? 'macro' : 'library';
  const { definition, analysis } = resolver.resolve(head);
  const source = definition ? analysis!.text.slice(definition.start, definition.end) : '';
  const buildsCode = /`|\((?:list\*?|cons) '(?!quote)/.test(source);
  return buildsCode && !source.includes(`'${written}`) ? 'macro' : 'data';
}

export function doubtAbout(place: CheckedForm, usage: Usage): Doubt {
  let level = 0;
  for (let head = usage.site.within; head; head = head.site.within) {
    level = Math.max(level, DOUBTS.indexOf(doubtIn(place, head, usage)));
  }
  return DOUBTS[level]!;
}

const layouts = new WeakMap<CheckedForm, Map<number, Node>>();

/** The collection around the node that starts at `offset`. */
export function parentOf(place: CheckedForm, offset: number): Node | undefined {
  const { facts } = place.form;
  if (!layouts.has(place)) {
    const parents = new Map<number, Node>();
    visitNodes(treeOf(facts.source, { start: 0, end: facts.source.length }), (node) => {
      const holder = node.tag === 'meta' || node.tag === 'deref' ? parents.get(node.start) : node;
      for (const child of holder ? node.children : []) parents.set(child.start, holder!);
    });
    layouts.set(place, parents);
  }
  return layouts.get(place)!.get(offset);
}

export function listAround(place: CheckedForm, offset: number): Node | undefined {
  let parent = parentOf(place, offset);
  while (parent && parent.tag !== 'list' && parent.tag !== 'fn') parent = parentOf(place, parent.start);
  return parent;
}

/** Whether the node at `offset` is itself an argument of the unknown call around `usage`, or in a vector or map that is. */
export function isArgumentOfUnknown(place: CheckedForm, { site }: Usage, offset: number): boolean {
  const at = listAround(place, offset)?.children[0]?.start;
  return at !== undefined && at === site.within?.start && place.knowledge.resolver.callee(site.within) !== 'function';
}

/** Whether the name is written just once in `text`. A word of a macro's language, or a local, recurs. */
export function isWrittenOnce(name: string, text: string): boolean {
  let count = 0;
  const continues = (char = ''): boolean => /[\w*?!<>+'-]/.test(char);
  for (let at = text.indexOf(name); at >= 0 && count < 2; at = text.indexOf(name, at + name.length)) {
    if (!continues(text[at - 1]) && !continues(text[at + name.length])) count++;
  }
  return count < 2;
}
