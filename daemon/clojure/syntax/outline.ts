/** Lists the forms that can be addressed, with their lines and what they define. */
import { Lines } from './lines';
import { childCursor, children, read, type Form, type ReadError } from './reader';

export interface Entry extends Form {
  line: number;
  endLine: number;
  /** The symbol that starts a list: 'defn', 'comment', 's/def'. */
  head?: string;
  /** What the form defines. A discarded form defines nothing. */
  name?: string;
  /** A defmethod's dispatch value, as written. */
  dispatch?: string;
  /** The enclosing `(comment …)` or reader conditional. */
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

const definingHead = /(?:^|\/)(?:ns$|extend-(?:protocol|type)$|fdef$|>?def(?!ault|er(?:$|red|-)|late)[^/]*$)/;
const notAName = /^(?:[-+]?\d|[\\#])/;

const bodyOf = (text: string, form: Form): string => text.slice(form.bodyStart, form.end);

export const isComment = ({ head }: Entry): boolean =>
  head === 'comment' || head === 'clojure.core/comment' || head === 'cljs.core/comment';

function addDefinition(text: string, entry: Entry): void {
  const nextChild = childCursor(text, entry);
  const first = nextChild();
  if (first?.kind !== 'token') return;
  const head = bodyOf(text, first);
  entry.head = head;
  if (entry.discarded || !definingHead.test(head)) return;
  const second = nextChild();
  if (second?.kind !== 'token') return;
  const name = bodyOf(text, second);
  if (notAName.test(name)) return;
  entry.name = name;
  const dispatch = head === 'defmethod' || head.endsWith('/defmethod') ? nextChild() : undefined;
  if (dispatch) entry.dispatch = text.slice(dispatch.start, dispatch.end);
}

export function outline(text: string): Outline {
  const { forms, errors } = read(text);
  const lines = new Lines(text);
  const entries: Entry[] = [];

  function add(form: Form, depth: number, parent?: Entry, feature?: string): void {
    const { start, end, bodyStart, kind, discarded } = form;
    const line = lines.lineAt(start);
    const entry: Entry = { start, end, bodyStart, kind, discarded, line, endLine: lines.lineAt(end - 1) };
    if (form.error) entry.error = form.error;
    if (parent) entry.parent = parent;
    if (feature) entry.feature = feature;
    if (kind === 'list') addDefinition(text, entry);
    entries.push(entry);
    if (discarded || depth === MAX_CONTAINER_DEPTH) return;
    if (kind === 'conditional') addBranches(entry, depth + 1);
    else if (isComment(entry)) addMembers(entry, depth + 1);
  }

  function addMembers(comment: Entry, depth: number): void {
    const inner = children(text, comment);
    const head = inner.findIndex((form) => !form.discarded);
    for (const member of inner.slice(head + 1)) add(member, depth, comment);
  }

  function addBranches(conditional: Entry, depth: number): void {
    let feature: string | undefined;
    for (const form of children(text, conditional)) {
      if (form.discarded) add(form, depth, conditional);
      else if (feature === undefined && form.kind === 'token') feature = bodyOf(text, form);
      else {
        add(form, depth, conditional, feature);
        feature = undefined;
      }
    }
  }

  for (const form of forms) add(form, 0);
  return { entries, errors, lines };
}
