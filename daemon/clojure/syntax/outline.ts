/** Lists the forms that can be addressed, with their lines and what they define. */
import { Lines } from './lines';
import { definesName, isRegistration, shapeOfWritten } from './macros';
import { childCursor, children, type Form, members, type ReadError, reading } from './reader';
import { finish, type Steps } from './steps';

export interface Entry extends Form {
  line: number;
  endLine: number;
  /** The symbol that starts a list: 'defn', 'comment', 's/def'. */
  head?: string;
  /** What the form defines. A discarded form defines nothing. */
  name?: string;
  /** A defmethod's dispatch value, as written. */
  dispatch?: string;
  /** The enclosing `(comment …)`, reader conditional, or form that wraps definitions. */
  parent?: Entry;
  /** For a branch of a reader conditional, its feature: ':clj'. */
  feature?: string;
}

export interface Outline {
  /** In source order; a container comes before its members. */
  entries: Entry[];
  errors: ReadError[];
  lines: Lines;
}

/** Each level of containers is read once more, so the levels are bounded to keep the time linear. */
const MAX_CONTAINER_DEPTH = 8;
const STEP_ENTRIES = 1000;

const notAName = /^(?:[-+]?\d|[\\#])/;
/** What every head that defines has in it. A form without it need not be searched. */
const MAY_DEFINE = /def|reg-|extend-/;

const bodyOf = (text: string, form: Form): string => text.slice(form.bodyStart, form.end);

export const isComment = ({ head }: Entry): boolean => head !== undefined && /^(?:cl\w+\.core\/)?comment$/.test(head);

/** Whether the form is a branch of an `if` or the like, so that one form more or less would shift the others. */
export const isOperand = ({ parent }: Entry): boolean =>
  /(?:^|[-/])(?:if|cond|condp|case)(?:-|$)/.test(parent?.head ?? '');

/** A token's text. For a reader conditional, that of its first branch. */
function wordOf(text: string, form: Form | undefined): string | undefined {
  let word = form;
  if (form?.kind === 'conditional') {
    const next = childCursor(text, form);
    word = next() && next();
    if (word && text.startsWith('#?@', form.bodyStart)) word = childCursor(text, word)();
  }
  return word?.kind === 'token' ? bodyOf(text, word) : undefined;
}

function addDefinition(text: string, entry: Entry): void {
  const nextChild = childCursor(text, entry);
  const head = wordOf(text, nextChild());
  if (head === undefined) return;
  entry.head = head;
  const namesAnything = definesName(head) && !head.endsWith('?');
  if (entry.discarded || !(namesAnything || isRegistration(head))) return;
  const name = wordOf(text, nextChild());
  if (name === undefined || notAName.test(name) || !(namesAnything || name.startsWith(':'))) return;
  entry.name = name;
  if (shapeOfWritten(head) !== 'defmethod' || name.startsWith(':')) return;
  const dispatch = nextChild();
  // Other libraries' `defmethod` may have a map of options here.
  if (dispatch && (dispatch.kind !== 'map' || head === 'defmethod'))
    entry.dispatch = text.slice(dispatch.start, dispatch.end);
}

class Outliner {
  readonly entries: Entry[] = [];

  constructor(
    private readonly text: string,
    private readonly lines: Lines,
  ) {}

  add(form: Form, parent?: Entry, feature?: string): Entry {
    const { start, end, bodyStart, kind, discarded } = form;
    const [line, endLine] = [this.lines.lineAt(start), this.lines.lineAt(end - 1)];
    const entry: Entry = { start, end, bodyStart, kind, discarded, line, endLine };
    if (form.error) entry.error = form.error;
    if (form.tokens) entry.tokens = form.tokens;
    if (parent) entry.parent = parent;
    if (feature) entry.feature = feature;
    if (kind === 'list') addDefinition(this.text, entry);
    this.entries.push(entry);
    return entry;
  }

  *addAll(forms: Form[], depth: number, parent?: Entry): Steps<void> {
    for (const form of forms) {
      const entry = this.add(form, parent);
      if (entry.name === undefined) yield* this.addInside(entry, depth + 1);
      if (this.entries.length % STEP_ENTRIES === 0) yield;
    }
  }

  private *addInside(entry: Entry, depth: number): Steps<void> {
    if (entry.discarded || entry.name !== undefined || depth > MAX_CONTAINER_DEPTH) return;
    if (entry.kind === 'conditional') yield* this.addBranches(entry, depth);
    else if (isComment(entry)) {
      const inner = yield* members(this.text, entry);
      const head = inner.findIndex((form) => !form.discarded);
      yield* this.addAll(inner.slice(inner[head]?.tokens ? head : head + 1), depth, entry);
    } else if (this.mayWrapDefinitions(entry)) yield* this.addWrapped(entry, depth);
  }

  private *addBranches(conditional: Entry, depth: number): Steps<void> {
    let feature: string | undefined;
    for (const form of children(this.text, conditional)) {
      if (form.discarded) this.add(form, conditional);
      else if (feature === undefined && form.kind === 'token') feature = bodyOf(this.text, form);
      else {
        yield* this.addInside(this.add(form, conditional, feature), depth + 1);
        feature = undefined;
      }
    }
  }

  /** Code that runs when it is loaded: not a quotation, and not a function's body. */
  private mayWrapDefinitions(entry: Entry): boolean {
    const { text } = this;
    const isSpliced = entry.feature !== undefined && text.startsWith('#?@', entry.parent!.bodyStart);
    if (entry.error || !(entry.kind === 'list' || isSpliced) || "'`".includes(text[entry.start]!)) return false;
    const shape = entry.head === undefined ? undefined : shapeOfWritten(entry.head);
    return shape !== 'fn' && shape !== 'quote' && MAY_DEFINE.test(bodyOf(text, entry));
  }

  /** Adds the definitions in a form such as `do` or `let`, and the forms on the way to them. */
  private *addWrapped(wrapper: Entry, depth: number): Steps<void> {
    const { entries } = this;
    for (const form of yield* members(this.text, wrapper)) {
      if (form.kind !== 'list' && form.kind !== 'conditional' && !form.discarded) continue;
      const first = entries.length;
      // A discarded form before a definition may be its hint to a linter.
      const entry = this.add(form, wrapper);
      yield* this.addInside(entry, depth + 1);
      const isQuoted = "'`".includes(this.text[form.start]!);
      const defines = !isQuoted && entries.slice(first).some(({ name }) => name !== undefined);
      if (!defines && !(form.discarded && form.kind !== 'list')) entries.length = first;
    }
    while (entries.at(-1) !== wrapper && entries.at(-1)!.parent === wrapper && entries.at(-1)!.discarded) entries.pop();
  }
}

export function* outlining(text: string): Steps<Outline> {
  const { forms, errors } = yield* reading(text);
  const lines = new Lines(text);
  const outliner = new Outliner(text, lines);
  yield* outliner.addAll(forms, 0);
  return { entries: outliner.entries, errors, lines };
}

export const outline = (text: string): Outline => finish(outlining(text));
