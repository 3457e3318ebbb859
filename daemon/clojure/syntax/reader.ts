/** Reads Clojure, ClojureScript and EDN into forms and errors. It never throws, and takes linear time. */
import { Char, classAt, closerOf, indentAt, lexemeAt, skipTrivia } from './lexer';
import { Lines } from './lines';
import { brokenExtent } from './recovery';
import { type Form, type ReadError, scanForm, type Span, unclosedString } from './scanner';
import { finish, type Steps } from './steps';

export type { Form, ReadError, Span };

/**
 * Only the end of the text proves that a form is unclosed. After this many such passes, forms are cut by their layout
 * before they are scanned, so that a text full of errors still takes linear time.
 */
const WASTED_PASSES = 4;
const FREE_LOOKAHEAD = 4096;
/** This many bare tokens in a row are no code, and are kept as one form, so that millions take no more memory than one. */
const LONG_RUN = 1000;
const STEP_LENGTH = 50_000;

/** Gives a form whose scan failed the span that a person would replace. */
function recover(text: string, scanned: Form, limit: number, indent: number): Form {
  const isClosed = scanned.error?.cause === 'syntax';
  const extent = brokenExtent(text, scanned.bodyStart, isClosed ? scanned.end : limit, indent);
  if (extent.unclosedString !== undefined) {
    return { ...scanned, end: extent.end, error: unclosedString(extent.unclosedString) };
  }
  if (isClosed) return scanned;
  const error = scanned.end > extent.end ? scanForm(text, scanned.start, extent.end).error : undefined;
  return { ...scanned, end: extent.end, error: error ?? scanned.error };
}

/** A closer too many ends its form early, so the form takes back everything from `leader` to the stray closer. */
function absorbStray(text: string, forms: Form[], leader: number, offset: number): void {
  const form = forms[leader] ?? { start: offset, end: offset, bodyStart: offset, kind: 'token', discarded: false };
  if (!form.error || form.error.cause === 'syntax') {
    form.error = { offset, message: `this ${text[offset]} closes nothing`, cause: 'stray' };
  }
  form.end = offset + 1;
  forms.length = leader;
  forms.push(form);
}

const isBare = ({ kind, start, end, error }: Form): boolean => !error && (kind === 'token' || end - start <= 4);

/** Makes one form of the last `count`, or adds the last to the run before it. */
function joinRun(forms: Form[], count: number): void {
  const { end } = forms.at(-1)!;
  forms.length -= count === LONG_RUN ? count - 1 : 1;
  const run = forms.at(-1)!;
  [run.end, run.kind, run.discarded, run.tokens] = [end, 'token', false, count];
}

function* readRange(text: string, from: number, limit: number, longRun: number): Steps<Form[]> {
  const forms: Form[] = [];
  let lookahead = WASTED_PASSES * (limit - from) + FREE_LOOKAHEAD;
  let horizon = from;
  let indent = 0;
  // The last form that starts a line and is not indented under an earlier one.
  let leader = 0;
  let leaderIndent = Infinity;
  let bareInARow = 0;
  let pauseAt = from + STEP_LENGTH;

  for (let at = skipTrivia(text, from, limit); at < limit; at = skipTrivia(text, forms.at(-1)!.end, limit)) {
    if (classAt(text, at) === Char.Close) {
      absorbStray(text, forms, leader, at);
      bareInARow = 0;
      continue;
    }
    const lineIndent = indentAt(text, at);
    if (lineIndent >= 0) indent = lineIndent;
    if (lineIndent >= 0 && lineIndent <= leaderIndent) {
      leader = forms.length;
      leaderIndent = lineIndent;
    }
    if (lookahead > 0) horizon = limit;
    else if (at >= horizon) horizon = brokenExtent(text, at, limit, indent).end;

    const scanned = scanForm(text, at, horizon);
    const form = scanned.error ? recover(text, scanned, horizon, indent) : scanned;
    forms.push(form);
    if (lookahead > 0 && scanned.end > form.end) {
      lookahead -= scanned.end - form.end;
      horizon = form.end;
    }
    bareInARow = isBare(form) ? bareInARow + 1 : 0;
    if (bareInARow >= longRun) {
      joinRun(forms, bareInARow);
      leader = Math.min(leader, forms.length - 1);
    }
    if (form.end > pauseAt) {
      pauseAt = form.end + STEP_LENGTH;
      yield;
    }
  }
  return forms;
}

export interface Reading {
  /** The top-level forms, discarded ones included. */
  forms: Form[];
  /** One for each form that is broken. */
  errors: ReadError[];
}

export function* reading(text: string): Steps<Reading> {
  const forms = yield* readRange(text, text.startsWith('\ufeff') ? 1 : 0, text.length, LONG_RUN);
  const errors: ReadError[] = [];
  for (const { error } of forms) if (error) errors.push(error);
  return { forms, errors };
}

export const read = (text: string): Reading => finish(reading(text));

/** The text between a collection's brackets. A broken one is taken to own its last closer, if that fits. */
function interior(text: string, form: Form): Span {
  if (form.kind === 'token' || form.kind === 'string' || form.kind === 'regex') return { start: 0, end: 0 };
  const start = lexemeAt(text, form.bodyStart, form.end).end;
  const closed = !form.error || (text[form.end - 1] === closerOf(text[start - 1]) && text[form.end - 2] !== '\\');
  return { start, end: closed ? form.end - 1 : form.end };
}

/** The forms directly inside a collection, discarded ones included. */
export function children(text: string, form: Form): Form[] {
  const { start, end } = interior(text, form);
  return finish(readRange(text, start, end, Infinity));
}

/** The children of a list that holds top-level forms, such as a `comment`. */
export function members(text: string, form: Form): Steps<Form[]> {
  const { start, end } = interior(text, form);
  return readRange(text, start, end, LONG_RUN);
}

/** Gives a collection's children one at a time, without the discarded ones, and stops at the first broken one. */
export function childCursor(text: string, form: Form): () => Form | undefined {
  const { start, end } = interior(text, form);
  let at = start;
  return () => {
    while ((at = skipTrivia(text, at, end)) < end && classAt(text, at) !== Char.Close) {
      const child = scanForm(text, at, end);
      at = child.error ? end : child.end;
      if (!child.error && !child.discarded) return child;
    }
    return undefined;
  };
}

export function describeError(text: string, error: ReadError): string {
  const { line, column } = new Lines(text).position(error.offset);
  return `Line ${line}, column ${column}: ${error.message}`;
}
