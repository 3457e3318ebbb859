import { displayPath } from '../../project/access';
import { describeException } from '../runtime/programs';
import type { Job, Thrown } from './job';

interface Described {
  type?: string;
  message?: string;
  data?: string;
  file?: string;
  line?: number;
  frames: [name: string, file?: string, line?: number][];
}

const NO_FILE = /^(NO_SOURCE_|REPL$|form-init)/;
const BOM_HINT =
  'That symbol is an invisible byte order mark (U+FEFF), which Clojure does not skip. ' +
  'Save the file without it, or load it first with clojure_load_file.';

/** The root cause, its ex-data and the user's frames, as one short text. */
async function describeThrown(job: Job, thrown: Thrown, folder: string): Promise<string> {
  const described = await job.query<Described>(describeException).catch(() => undefined);
  if (!described) return job.printed.stderr.toString().trim() || thrown.message || 'The evaluation failed.';
  const { type, message, data, file, line } = described;
  // Where a file is to blame, the frame of the expression that loaded it says nothing.
  const frames = described.frames.filter(([, path]) => !file || NO_FILE.test(file) || !NO_FILE.test(path ?? 'REPL'));
  const place = (path?: string, at?: number): string =>
    path && !NO_FILE.test(path) ? `${displayPath(folder, path)}:${at}` : `line ${at}`;
  return [
    [type, message].filter(Boolean).join(': '),
    ...(data ? [`ex-data: ${data}`] : []),
    ...frames.map(([name, path, at]) => (at ? `at ${name} (${place(path, at)})` : name)),
    ...(line && (frames.length === 0 || job.repl.dialect === 'clj') ? [`in ${place(file, line)}`] : []),
  ].join('\n');
}

export async function explainThrown(job: Job, thrown: Thrown, folder: string): Promise<string> {
  const description = await describeThrown(job, thrown, folder);
  return /resolve symbol: \uFEFF/.test(description) ? `${description}\n${BOM_HINT}` : description;
}
