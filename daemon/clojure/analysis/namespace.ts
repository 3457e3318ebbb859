/** What a file's ns form says. */
import { children, childCursor, type Form, read } from '../syntax/reader';

const LOADING_CLAUSES = [':require', ':use', ':require-macros', ':use-macros'];
/** Deeper than any real ns form; it keeps the reading linear. */
const MAX_NESTING = 4;

export interface Namespace {
  name: string;
  /** The namespaces that it loads, on any platform. */
  requires: string[];
}

const wordOf = (text: string, form: Form | undefined): string =>
  form?.kind === 'token' ? text.slice(form.bodyStart, form.end) : '';

/** A collection's forms, with all branches in place of each reader conditional. */
function members(text: string, collection: Form, nesting = 0): Form[] {
  if (nesting > MAX_NESTING) return [];
  const forms = children(text, collection)
    .filter(({ discarded }) => !discarded)
    .filter((_, i) => collection.kind !== 'conditional' || i % 2 === 1);
  return forms.flatMap((form) => {
    if (form.kind !== 'conditional') return [form];
    const branches = members(text, form, nesting + 1);
    const splices = text.startsWith('#?@', form.bodyStart);
    return splices ? branches.flatMap((branch) => members(text, branch, nesting + 1)) : branches;
  });
}

/** The names in `shop.cart`, `[shop.cart :as cart]` or the prefix list `[shop cart [stock :as s]]`. */
function libsOf(text: string, spec: Form): string[] {
  const partsOf = (form: Form): Form[] => (form.kind === 'token' ? [form] : members(text, form));
  const words = partsOf(spec).map((part) => wordOf(text, partsOf(part)[0]));
  const options = words.findIndex((word) => word.startsWith(':'));
  if (words.at(options) === ':as-alias' && words.length === options + 2) return [];
  // A reader conditional may stand for the name, and then there are several.
  if (options >= 0 || words.length === 1) return words.slice(0, options < 0 ? 1 : options).filter(Boolean);
  return words.slice(1).map((lib) => `${words[0]}.${lib}`);
}

export function namespaceOf(text: string): Namespace | undefined {
  for (const form of read(text).forms) {
    if (form.kind !== 'list' || form.discarded) continue;
    const next = childCursor(text, form);
    const [head, name] = [wordOf(text, next()), wordOf(text, next())];
    if (head !== 'ns' || !name) continue;
    const requires = members(text, form).flatMap((clause) => {
      const [kind, ...specs] = members(text, clause);
      return LOADING_CLAUSES.includes(wordOf(text, kind)) ? specs.flatMap((spec) => libsOf(text, spec)) : [];
    });
    return { name, requires };
  }
  return undefined;
}

/** Orders files so that each comes after those that it requires. */
export function inLoadOrder<File extends { namespace?: Namespace }>(files: File[]): File[] {
  const byName = new Map(files.map((file) => [file.namespace?.name, file]));
  const [seen, ordered] = [new Set<File>(), [] as File[]];
  const visit = (file: File | undefined): void => {
    if (!file || seen.has(file)) return;
    seen.add(file);
    for (const name of file.namespace?.requires ?? []) visit(byName.get(name));
    ordered.push(file);
  };
  files.forEach(visit);
  return ordered;
}
