import type { AnalysedForm, Analysis, Usage } from '../analysis/facts';
import { Lines } from '../syntax/lines';
import type { FindingKind, Problem } from './finding';
import type { Knowledge } from './knowledge';

/** The top-level form that is being checked. */
export interface CheckedForm {
  knowledge: Knowledge;
  path: string;
  analysis: Analysis;
  form: AnalysedForm;
}

export const problemAt = ({ form }: CheckedForm, usage: Usage, kind: FindingKind, message: string): Problem => ({
  offset: form.start + usage.start,
  kind,
  subject: usage.written,
  message,
});

/** A file may make another namespace's private vars public. */
export const altersPrivacy = ({ analysis }: CheckedForm): boolean => /\((?:alter|reset)-meta! /.test(analysis.text);

const lines = new WeakMap<Analysis, Lines>();

export const linesOf = (analysis: Analysis): Lines =>
  lines.get(analysis) ?? lines.set(analysis, new Lines(analysis.text)).get(analysis)!;
