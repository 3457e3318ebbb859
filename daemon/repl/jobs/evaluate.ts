// Evaluating an agent's code and loading files, as steps of a job.
import { randomUUID } from 'node:crypto';
import { withoutBom } from '../../../protocol/platform/files';
import { Lines } from '../../clojure/syntax/lines';
import { read } from '../../clojure/syntax/reader';
import type { Code } from '../dialects/dialect';
import { VALUE_QUOTA } from '../dialects/printing';
import type { Outcome } from '../nrepl/evaluation';
import type { Job } from './job';
import { ensureNamespace, hasVanished } from './namespaces';

/** One piece for each form, with the comments before it. Together they are the code as written. */
function piecesOf(code: string, firstLine: number): { code: string; line: number }[] {
  const ends = read(code)
    .forms.filter(({ discarded }) => !discarded)
    .map(({ end }) => end);
  const lines = new Lines(code);
  return ends.map((end, i) => {
    const gap = i === 0 ? 0 : ends[i - 1]!;
    const start = i === 0 ? 0 : gap + code.slice(gap, end).search(/\S/);
    const line = firstLine - 1 + lines.lineAt(start);
    return { code: code.slice(start, i === ends.length - 1 ? undefined : end), line };
  });
}

async function evaluateForm(job: Job, code: Code): Promise<Outcome> {
  const outcome = await job.evaluate(code);
  if (outcome.value !== undefined || !(await hasVanished(job, code.ns))) return outcome;
  await ensureNamespace(job, code.ns);
  return job.evaluate(code);
}

/** A form at a time, because a JVM nREPL that is given several goes on after an error. */
export async function evaluateForms(job: Job, source: Omit<Code, 'input'> & { stdin?: string }): Promise<Outcome> {
  const pieces = piecesOf(withoutBom(source.code), source.line ?? 1);
  const input = source.stdin ? { id: randomUUID(), text: source.stdin } : undefined;
  let last: Outcome = { ns: source.ns };
  await ensureNamespace(job, source.ns);
  for (const [i, piece] of pieces.entries()) {
    const ns = last.ns!;
    try {
      last = await evaluateForm(job, {
        ...source,
        ...piece,
        ns,
        input,
        description: i === 0 ? source.description : undefined,
      });
    } catch (error) {
      if (i < pieces.length - 1)
        job.notes.push(`It ended in form ${i + 1} of ${pieces.length}; the rest was not evaluated.`);
      throw error;
    }
    if (last.ns) job.wire.contents.namespaces.add(last.ns);
    last.ns ??= ns;
  }
  return last;
}

/** Loads exactly this text, whatever the disk has. */
export async function loadText(job: Job, path: string, text: string): Promise<Outcome> {
  const loaded = await job.load(path, text);
  const ns = job.dialect.defaultNamespace;
  return loaded ?? evaluateForms(job, { code: text, ns, file: job.sourceName(path), own: true });
}

/** Our printer ends a value that it has cut with this comment. */
const CUT_NOTE = /\n;; calva-bd: (.*)$/;

/** The reply's fields for a value, with a note if it is not all there. */
export function valueFields(job: Job, outcome: Outcome): Record<string, unknown> {
  const [value = '', cutNote = job.dialect.cutNote?.(value)] = (outcome.value ?? 'nil').split(CUT_NOTE);
  const isCut = value.length >= VALUE_QUOTA;
  if (isCut) job.notes.push('Printing the value was stopped at 8 MB.');
  else if (cutNote) job.notes.push(cutNote);
  // Half an image is no image.
  const lastImage = isCut ? value.lastIndexOf('data:image/') : -1;
  const result = lastImage < 0 ? value : `${value.slice(0, lastImage)}…`;
  return { result, ns: outcome.ns, 'shadow-build': outcome.shadowBuild, 'shadow-runtime-id': outcome.shadowRuntimeId };
}
