/** What a file's ns form says. */
import { childCursor, read } from './reader';

export interface Namespace {
  name: string;
  /** Every word of the ns form, which includes the name of each namespace that it requires. */
  mentions: string[];
}

/** Each word, and also the name that it stands for if it is in a prefix list, like `cart` in `[shop [cart :as c]]`. */
function wordsOf(code: string): string[] {
  const words: string[] = [];
  const heads: (string | undefined)[] = [];
  for (const [token] of code.matchAll(/[()[\]{}]|[^\s,()[\]{}']+/g)) {
    if ('([{'.includes(token)) heads.push(undefined);
    else if (')]}'.includes(token)) heads.pop();
    else {
      const prefix = heads.at(-1) ?? heads.at(-2);
      const isPrefixed = prefix !== undefined && !/^[:#]/.test(prefix) && !/^[:#]/.test(token);
      words.push(token, ...(isPrefixed ? [`${prefix}.${token}`] : []));
      heads.push(heads.pop() ?? token);
    }
  }
  return words;
}

export function namespaceOf(text: string): Namespace | undefined {
  for (const form of read(text).forms) {
    if (form.kind !== 'list' || form.discarded) continue;
    const next = childCursor(text, form);
    const [head, name] = [next(), next()].map((child) => child && text.slice(child.bodyStart, child.end));
    if (head !== 'ns' || !name) continue;
    const code = text.slice(form.start, form.end).replace(/"[^"\\]*(?:\\[^][^"\\]*)*"|;.*/g, ' ');
    return { name, mentions: wordsOf(code) };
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
    for (const word of file.namespace?.mentions ?? []) visit(byName.get(word));
    ordered.push(file);
  };
  files.forEach(visit);
  return ordered;
}
