/** The typed tree of one form. It is built only when asked for, without recursion, and never throws. */
import { Char, classAt, type Lexeme, lexemeAt, numberEnd, skipTrivia } from './lexer';
import type { Span } from './scanner';

export type TokenTag = 'symbol' | 'keyword' | 'number' | 'character' | 'string' | 'regex' | 'constant';
export type CollectionTag = 'list' | 'vector' | 'map' | 'set' | 'fn' | 'conditional' | 'splicing-conditional';
/** Each has one child, except `meta`, which has the metadata and then the form that carries it. */
export type PrefixTag =
  | 'quote'
  | 'syntax-quote'
  | 'unquote'
  | 'unquote-splicing'
  | 'deref'
  | 'var'
  | 'eval'
  | 'tagged'
  | 'namespaced-map'
  | 'meta'
  | 'discard';
export type Tag = TokenTag | CollectionTag | PrefixTag;

export interface Node extends Span {
  /** `constant` is `nil`, `true`, `false` or a `##` value. */
  tag: Tag;
  /** A token as written. Otherwise the opener or prefix: `(`, `#?@(`, `#inst`. */
  text: string;
  /** A collection's include its discards. A discard after a prefix is left out, as the reader does. */
  children: Node[];
}

/** Shared by all tokens. */
const NO_CHILDREN = Object.freeze([]) as unknown as Node[];

const OPENERS: Record<string, Tag> = { '(': 'list', '[': 'vector', '{': 'map', '#{': 'set', '#(': 'fn' };
const PREFIXES: Record<string, Tag> = {
  "'": 'quote',
  '`': 'syntax-quote',
  '~': 'unquote',
  '~@': 'unquote-splicing',
  '@': 'deref',
  "#'": 'var',
  '#=': 'eval',
};

function tokenTag(token: string): Tag {
  switch (token[0]) {
    case ':':
      return 'keyword';
    case '\\':
      return 'character';
    case '#':
      return 'constant';
    default:
      return token === 'nil' || token === 'true' || token === 'false' ? 'constant' : 'symbol';
  }
}

function tagOf(type: Exclude<Lexeme['type'], 'close'>, written: string): Tag {
  switch (type) {
    case 'token':
      return tokenTag(written);
    case 'open':
      return OPENERS[written] ?? (written[2] === '@' ? 'splicing-conditional' : 'conditional');
    case 'string':
      return written[0] === '#' ? 'regex' : 'string';
    case 'prefix':
      return PREFIXES[written] ?? (written[1] === ':' ? 'namespaced-map' : 'tagged');
    default:
      return type;
  }
}

function startsNumber(text: string, at: number): boolean {
  const char = classAt(text, at);
  return char === Char.Digit || (char === Char.Sign && classAt(text, at + 1) === Char.Digit);
}

/** The tree of the form in `span`. Of a broken form it gives what there is: a prefix may then lack its child. */
export function treeOf(text: string, { start, end: limit }: Span): Node {
  const root: Node = { tag: 'quote', start, end: limit, text: '', children: [] };
  const open = [root];
  /** How many forms each open node still needs; a collection needs a closer instead. */
  const needs = [1];

  /** Hands the node that ended to its parent, and ends each prefix that it completes. */
  const finish = (node: Node): void => {
    for (let done: Node | undefined = node; done && open.length > 0;) {
      const top = open.length - 1;
      const parent = open[top]!;
      if (done.tag === 'discard' && needs[top] !== Infinity && top > 0) return;
      parent.children.push(done);
      if (--needs[top]! > 0) return;
      parent.end = done.end;
      needs.pop();
      done = open.pop();
    }
  };
  const close = (end: number): void => {
    const node = open.pop()!;
    needs.pop();
    node.end = end;
    finish(node);
  };

  for (let at = skipTrivia(text, start, limit), end; at < limit && open.length > 0; at = skipTrivia(text, end, limit)) {
    if (startsNumber(text, at)) {
      end = numberEnd(text, at + 1, limit);
      finish({ tag: 'number', start: at, end, text: text.slice(at, end), children: NO_CHILDREN });
      continue;
    }
    const { type, end: lexemeEnd } = lexemeAt(text, at, limit);
    end = lexemeEnd < 0 ? limit : lexemeEnd;
    if (type === 'close') {
      while (open.length > 1 && needs.at(-1) !== Infinity) close(at);
      if (open.length > 1) close(end);
      continue;
    }
    if (type === 'prefix' && text[at] === '~' && text[end] === '@') end++;
    const written = text.slice(at, end);
    const isLeaf = type === 'token' || type === 'string';
    const node: Node = {
      tag: tagOf(type, written),
      start: at,
      end,
      text: written,
      children: isLeaf ? NO_CHILDREN : [],
    };
    if (isLeaf) finish(node);
    else {
      open.push(node);
      needs.push(type === 'open' ? Infinity : type === 'meta' ? 2 : 1);
    }
  }
  while (open.length > 1) close(limit);
  return root.children[0] ?? { tag: 'constant', start, end: limit, text: '', children: NO_CHILDREN };
}

/** A collection's forms, without the discarded ones. */
export const formsIn = (node: Node): Node[] => node.children.filter(({ tag }) => tag !== 'discard');

/** The form under any metadata. */
export function withoutMeta(node: Node): Node {
  let bare = node;
  while (bare.tag === 'meta' && bare.children[1]) bare = bare.children[1];
  return bare;
}

/** Visits `root` and all below it in source order. Where `visit` returns false, that node's children are skipped. */
export function visitNodes(root: Node, visit: (node: Node) => boolean | void): void {
  const pending = [root];
  for (let node; (node = pending.pop());) {
    if (visit(node) === false) continue;
    for (let i = node.children.length - 1; i >= 0; i--) pending.push(node.children[i]!);
  }
}

/** The nodes that hold `offset`, from `root` inwards. */
export function pathTo(root: Node, offset: number): Node[] {
  const holds = ({ start, end }: Node): boolean => start <= offset && offset < end;
  const path: Node[] = [];
  for (let node = [root].find(holds); node; node = node.children.find(holds)) path.push(node);
  return path;
}

/** The parts of a symbol, or of a keyword after its colons. `qualifier` is empty when there is none. */
export function splitName(written: string): { qualifier: string; name: string } {
  const slash = written.indexOf('/');
  if (slash <= 0 || slash === written.length - 1) return { qualifier: '', name: written };
  return { qualifier: written.slice(0, slash), name: written.slice(slash + 1) };
}
