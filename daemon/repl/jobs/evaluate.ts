// Evaluating an agent's code and loading files, as steps of a job.
import { withoutBom } from '../../../protocol/platform/files';
import { Lines } from '../../clojure/syntax/lines';
import { stringLiteral } from '../../clojure/syntax/literal';
import { read } from '../../clojure/syntax/reader';
import { digestOf } from '../../edit/journal';
import type { Dictionary } from '../nrepl/bencode';
import type { Outcome } from '../routes/repl';
import { evalWithInput } from '../runtime/programs';
import { type Job, VALUE_QUOTA } from './job';
import { ensureNamespace, hasVanished } from './namespaces';
import { stateOf } from './state';

/** One piece for each form, with the comments before it. Together they are the code as written. */
function piecesOf(code: string): { code: string; line: number }[] {
  const ends = read(code)
    .forms.filter(({ discarded }) => !discarded)
    .map(({ end }) => end);
  const lines = new Lines(code);
  return ends.map((end, i) => {
    const gap = i === 0 ? 0 : ends[i - 1]!;
    const start = i === 0 ? 0 : gap + code.slice(gap, end).search(/\S/);
    return { code: code.slice(start, i === ends.length - 1 ? undefined : end), line: lines.lineAt(start) };
  });
}

export interface Code {
  code: string;
  ns: string;
  file?: string;
  description?: string;
  stdin?: string;
}

/** Message keys that give code an input of its own. That takes a question, so it is only for code that may read. */
async function inputKeys(job: Job, { code, stdin }: Code): Promise<Dictionary> {
  const mayRead = stdin !== undefined || /read-line|\*in\*|\(read\)/.test(code);
  if (job.repl.endsInput || !mayRead || (await job.dialect()) !== 'clj') return {};
  return { eval: await job.query<string>(`(${evalWithInput} ${stringLiteral(stdin ?? '')})`) };
}

/** A form at a time, because a JVM nREPL that is given several goes on after an error. */
export async function evaluateForms(job: Job, source: Code, folder: string): Promise<Outcome> {
  const stdin = source.stdin?.match(/[^\n]*\n|[^\n]+/g) ?? undefined;
  const pieces = piecesOf(withoutBom(source.code));
  const input = await inputKeys(job, source);
  let last: Outcome = { ns: source.ns };
  for (const [i, { code, line }] of pieces.entries()) {
    const ns = last.ns ?? source.ns;
    const send = (): Promise<Outcome> =>
      job.evaluate(
        { code, ns, stdin, description: i === 0 ? source.description : undefined },
        { ...input, line, file: source.file },
      );
    if (i === 0) await ensureNamespace(job, ns, folder);
    try {
      last = await send();
      if (last.value === undefined && (await hasVanished(job, ns))) {
        await ensureNamespace(job, ns, folder);
        last = await send();
      }
    } catch (error) {
      const skipped = pieces.length - i - 1;
      if (skipped > 0) job.notes.push(`It ended in form ${i + 1} of ${pieces.length}; the rest was not evaluated.`);
      throw error;
    }
    if (last.ns) stateOf(job.repl).namespaces.add(last.ns);
    last.ns ??= ns;
  }
  return last;
}

export async function loadText(job: Job, path: string, text: string, folder: string): Promise<Outcome> {
  const state = stateOf(job.repl);
  const turn = ++state.loads;
  // A load that fails halfway leaves neither the old code nor the new.
  state.loaded.set(path, { digest: '', turn });
  const outcome =
    (await job.load(path, text)) ??
    (await evaluateForms(job, { code: text, ns: await job.defaultNamespace(), file: path }, folder));
  state.loaded.set(path, { digest: digestOf(text), turn });
  return outcome;
}

const CUT_NOTE = /\n;; calva-bd: (.*)$/;

/** The reply's fields for a value, with a note if it is not all there. */
export function valueFields(
  job: Job,
  { value: printed = 'nil', ns, shadowBuild, shadowRuntimeId }: Outcome,
): Record<string, unknown> {
  const [value = '', cutNote] = printed.split(CUT_NOTE);
  const isCut = value.length >= VALUE_QUOTA;
  if (isCut) job.notes.push('Printing the value was stopped at 8 MB.');
  else if (cutNote) job.notes.push(cutNote);
  // Half an image is no image.
  const lastImage = isCut ? value.lastIndexOf('data:image/') : -1;
  const result = lastImage < 0 ? value : `${value.slice(0, lastImage)}…`;
  return { result, ns, 'shadow-build': shadowBuild, 'shadow-runtime-id': shadowRuntimeId };
}
