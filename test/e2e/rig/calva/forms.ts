export interface Form {
  start: number;
  end: number;
  /** A collection's opening bracket, and the forms in it. */
  bracket?: string;
  children?: Form[];
}

const token =
  /(?<skip>;.*|[\s,]+)|(?:#\?@?|#_|[#'`~@^])*(?:(?<open>[([{])|"(?:\\[^]|[^"\\])*"?|(?:\\[^]|[^\s,()[\]{}";])+)|(?<close>[)\]}])/g;

/** The top-level forms. It is apart from the product's reader so that the two cannot share a fault. */
export function readForms(text: string) {
  const top: Form[] = [];
  const open: Form[] = [];
  for (const { 0: match, index: start, groups } of text.matchAll(token)) {
    if (groups!.skip) continue;
    const end = start + match.length;
    if (groups!.close) {
      if (open.length > 0) open.pop()!.end = end;
      continue;
    }
    const bracket = groups!.open;
    const form = bracket ? { start, end: text.length, bracket, children: [] } : { start, end };
    (open.at(-1)?.children ?? top).push(form);
    if (bracket) open.push(form);
  }
  return top;
}

export const textOf = (text: string, form?: Form) => form && text.slice(form.start, form.end);
export const headOf = (text: string, form: Form) => textOf(text, form.children?.[0]);
