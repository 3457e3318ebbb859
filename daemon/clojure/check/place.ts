import type { AnalysedForm, Analysis, Usage } from '../analysis/facts';
import type { FindingKind, Problem } from './finding';
import type { Knowledge } from './knowledge';

/** The top-level form that is being checked. */
export interface Place {
  knowledge: Knowledge;
  path: string;
  analysis: Analysis;
  form: AnalysedForm;
}

export const problemAt = ({ form }: Place, usage: Usage, kind: FindingKind, message: string): Problem => ({
  offset: form.start + usage.start,
  kind,
  subject: usage.written,
  message,
});

/** The names that macros tend to have. */
const MACRO_NAME =
  /^>?def|^(?:with|when|if|for|do|let|fn|loop|try|cond|case|match|go)(?![a-z])|(?:^|-)(?:let|fn|loop|case|match)\W*$|^\W|[<>]\W*$|^-/;

/** Whether a library's call around the usage may well be a macro's. */
export function isInLikelyMacro({ knowledge }: Place, { site }: Usage): boolean {
  for (let head = site.within; head; head = head.site.within) {
    if (MACRO_NAME.test(head.name) && knowledge.resolver.callee(head) === 'unknown') return true;
  }
  return false;
}

/** Whether the name is written just once in `text`. A word of a macro's language, or a local, recurs. */
export function isWrittenOnce(name: string, text: string): boolean {
  let count = 0;
  for (let at = text.indexOf(name); at >= 0 && count < 2; at = text.indexOf(name, at + name.length)) {
    if (!/[\w*?!<>-]/.test((text[at - 1] ?? '') + (text[at + name.length] ?? ''))) count++;
  }
  return count < 2;
}
