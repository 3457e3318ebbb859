/** What a file's ns form says. */
import { childCursor, read } from './reader';

export interface Namespace {
  name: string;
  /** Every word of the ns form, which includes the name of each namespace that it requires in full. */
  mentions: string[];
}

export function namespaceOf(text: string): Namespace | undefined {
  for (const form of read(text).forms) {
    if (form.kind !== 'list' || form.discarded) continue;
    const next = childCursor(text, form);
    const [head, name] = [next(), next()].map((child) => child && text.slice(child.bodyStart, child.end));
    if (head !== 'ns' || !name) continue;
    const code = text.slice(form.start, form.end).replace(/"[^"\\]*(?:\\[^][^"\\]*)*"|;.*/g, ' ');
    return { name, mentions: code.split(/[\s,()[\]{}']+/) };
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
