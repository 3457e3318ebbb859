/** Scans one form. Every edit sends the whole file through this loop, so it allocates nothing for inner forms. */
import {
  Char,
  characterEnd,
  classAt,
  closerOf,
  commentEnd,
  dispatchAt,
  lexemeAt,
  numberEnd,
  skipTrivia,
  stringStop,
} from './lexer';
import {
  characterProblem,
  dispatchProblem,
  escapeProblem,
  numberProblem,
  symbolicValueProblem,
  symbolProblem,
} from './tokens';

/** UTF-16 offsets; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface ReadError {
  offset: number;
  /** A clause with no position, such as 'this string is never closed'. */
  message: string;
  /** `unclosed`, `mismatch` and `stray` are about brackets. Only `syntax` leaves the form's extent certain. */
  cause: 'unclosed' | 'mismatch' | 'stray' | 'string' | 'depth' | 'syntax';
}

export interface Form extends Span {
  /** Where the form starts after its prefixes: quotes, metadata, tags and discards. */
  bodyStart: number;
  kind: 'list' | 'vector' | 'map' | 'set' | 'fn' | 'conditional' | 'string' | 'regex' | 'token';
  discarded: boolean;
  error?: ReadError;
  /** Set when this stands for a long run of bare tokens, and says how many they are. */
  tokens?: number;
}

export const MAX_DEPTH = 10_000;

/** What is waiting for forms: a collection, or, from `Prefix` on, a prefix. */
const enum Frame {
  List,
  Fn,
  Conditional,
  Vector,
  Set,
  Map,
  /** A map that holds a reader conditional, which may stand for any number of forms. */
  ConditionalMap,
  Root,
  Prefix,
  Meta,
  Discard,
}

const closerCodes = Uint8Array.from(')))]}}}', (closer) => closer.charCodeAt(0));

// Scans never overlap, so they share one stack.
const frames = new Uint8Array(MAX_DEPTH + 2);
const frameStarts = new Int32Array(MAX_DEPTH + 2);
const formCounts = new Int32Array(MAX_DEPTH + 2);

export const unclosedString = (offset: number): ReadError => ({
  offset,
  message: 'this string is never closed',
  cause: 'string',
});

const syntaxError = (offset: number, message: string | undefined): ReadError | undefined =>
  message === undefined ? undefined : { offset, message, cause: 'syntax' };

const spelling = (text: string, at: number): string =>
  text.slice(at, Math.min(lexemeAt(text, at, text.length).end, at + 40)).replace(/\s+/g, '');

const danglingPrefix = (text: string, at: number): ReadError | undefined =>
  syntaxError(at, `this ${spelling(text, at)} has no form after it`);

function mismatch(text: string, opener: number, offset: number): ReadError {
  const open = spelling(text, opener);
  const message = `this ${text[offset]} does not match the open ${open}, which needs ${closerOf(open.at(-1))}`;
  return { offset, message, cause: 'mismatch' };
}

/** The error for text that ends with `depth` frames waiting: an open collection explains more than a prefix. */
function unfinished(text: string, depth: number): ReadError | undefined {
  for (let level = depth; level > 0; level--) {
    const offset = frameStarts[level]!;
    if ((frames[level] as Frame) < Frame.Root) {
      return { offset, message: `this ${spelling(text, offset)} is never closed`, cause: 'unclosed' };
    }
  }
  return danglingPrefix(text, frameStarts[depth]!);
}

function kindAt(text: string, at: number): Form['kind'] {
  switch (text[at]) {
    case '(':
      return 'list';
    case '[':
      return 'vector';
    case '{':
      return 'map';
    case '"':
      return 'string';
    case '#':
      if (text[at + 1] === '(') return 'fn';
      if (text[at + 1] === '{') return 'set';
      if (text[at + 1] === '"') return 'regex';
      return dispatchAt(text, at, text.length).type === 'open' ? 'conditional' : 'token';
    default:
      return 'token';
  }
}

/**
 * Scans the form at `start`, which is neither trivia nor a closer. After a `syntax` error it goes on to the form's
 * end; after any other, `end` is only how far it looked.
 */
export function scanForm(text: string, start: number, limit: number): Form {
  let at = start;
  let bodyStart = start;
  let depth = 0;
  let openCollections = 0;
  let openFns = 0;
  let error: ReadError | undefined;
  frames[0] = Frame.Root;

  scan: for (;;) {
    let char = Char.Space;
    while (at < limit && (char = classAt(text, at)) === Char.Space) at++;
    if (at >= limit) {
      error = openCollections > 0 || !error ? unfinished(text, depth) : error;
      break;
    }
    const from = at++;
    if (openCollections === 0 && char !== Char.Close && char !== Char.Comment) bodyStart = from;
    /** The frame that this lexeme opens; `Root` when it completes a form instead. */
    let opened = Frame.Root;
    let completesConditional = false;

    if (char <= Char.Percent) {
      const signed = char === Char.Sign && at < limit && classAt(text, at) === Char.Digit;
      if (char === Char.Digit || signed) {
        at = numberEnd(text, at, limit);
        if (at - from > 1) error ??= syntaxError(from, numberProblem(text.slice(from, at)));
      } else {
        let suspect = char === Char.Separator && text[from] === '/';
        for (let next; at < limit && (next = classAt(text, at)) <= Char.Hash; at++) {
          if (next === Char.Separator) suspect = true;
        }
        if (suspect || (char === Char.Separator && at - from === 1)) {
          error ??= syntaxError(from, symbolProblem(text.slice(from, at)));
        }
      }
    } else if (char === Char.Open) {
      const code = text.charCodeAt(from);
      opened = code === 40 ? Frame.List : code === 91 ? Frame.Vector : Frame.Map;
    } else if (char === Char.Close) {
      for (; (frames[depth] as Frame) > Frame.Root; depth--) error ??= danglingPrefix(text, frameStarts[depth]!);
      if (depth === 0) {
        at = from;
        break;
      }
      const closed = frames[depth] as Frame;
      if (closerCodes[closed] !== text.charCodeAt(from)) {
        error = mismatch(text, frameStarts[depth]!, from);
        break;
      }
      if (closed === Frame.Map && formCounts[depth]! % 2 === 1) {
        error ??= syntaxError(frameStarts[depth]!, 'this map has an odd number of forms');
      }
      if (closed === Frame.Fn) openFns--;
      completesConditional = closed === Frame.Conditional;
      openCollections--;
      depth--;
    } else if (char === Char.String) {
      for (at = stringStop(text, at, limit); at < limit && text[at] !== '"'; at = stringStop(text, at + 2, limit)) {
        error ??= syntaxError(at, escapeProblem(text, at));
      }
      if (at === limit) {
        error = unclosedString(from);
        break;
      }
      at++;
    } else if (char === Char.Comment || (char === Char.Hash && text[at] === '!')) {
      at = commentEnd(text, at, limit);
      continue;
    } else if (char === Char.Backslash) {
      at = characterEnd(text, from, limit);
      error ??= syntaxError(from, characterProblem(text.slice(from, at)));
    } else if (char === Char.Hash) {
      const { type, end } = dispatchAt(text, from, limit);
      if (end < 0) {
        error = unclosedString(from);
        at = limit;
        break;
      }
      if (type === 'open') opened = text[at] === '(' ? Frame.Fn : text[at] === '{' ? Frame.Set : Frame.Conditional;
      else if (type === 'meta') opened = Frame.Meta;
      else if (type === 'discard') opened = Frame.Discard;
      else if (type === 'token') error ??= syntaxError(from, symbolicValueProblem(text.slice(from, end)));
      else if (type === 'prefix') {
        opened = Frame.Prefix;
        error ??= syntaxError(from, dispatchProblem(text.slice(from, end), text[skipTrivia(text, end, limit)]));
      }
      if (opened === Frame.Fn && openFns++ > 0) error ??= syntaxError(from, 'this #( is inside another #(');
      at = end;
    } else {
      opened = char === Char.Meta ? Frame.Meta : Frame.Prefix;
    }

    if (opened !== Frame.Root) {
      if (++depth > MAX_DEPTH) {
        error = { offset: from, message: 'forms are nested more than 10,000 deep here', cause: 'depth' };
        break;
      }
      frames[depth] = opened;
      frameStarts[depth] = from;
      formCounts[depth] = 0;
      if (opened < Frame.Root) openCollections++;
      continue;
    }

    // Hand the completed form to whatever waits for it.
    for (; ; depth--) {
      const waiting = frames[depth] as Frame;
      if (waiting < Frame.Root) {
        formCounts[depth]!++;
        if (completesConditional && waiting === Frame.Map) frames[depth] = Frame.ConditionalMap;
        break;
      }
      if (waiting === Frame.Root) break scan;
      if (waiting === Frame.Meta) {
        frames[depth] = Frame.Prefix;
        break;
      }
      if (waiting === Frame.Discard) {
        if (--depth === 0) break scan;
        break;
      }
    }
  }

  const discarded = text.startsWith('#_', start);
  const form: Form = { start, end: at, bodyStart, kind: kindAt(text, bodyStart), discarded };
  if (error) form.error = error;
  return form;
}
