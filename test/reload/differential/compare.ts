// Edits a copy of a project at random, and after each edit compares our verdict with a fresh process's.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { analyse } from '../../../daemon/clojure/analysis/analyse';
import { contents, Home, project, write } from '../../support/product';
import { startJvm, startNbb } from '../../support/repls';
import { type Files, randomEdit, seeded } from './edits';
import { counted, freshVerdict, isGreen } from './fresh';

export interface Comparison {
  step: number;
  /** The kind of edit, or `revert`, which goes back to files that a fresh process has passed. */
  kind: string;
  path?: string;
  /** What else happened to the REPL before the run. */
  meanwhile?: string;
  fresh: string;
  ours: string;
  agrees: boolean;
  /** Of a disagreement. */
  reply?: string;
  files?: Files;
}

const PATIENT = { timeoutMs: 600_000 };
const namespaceOf = (text: string) => analyse(text, 'clj').namespace?.name;

function ourVerdict({ summary, failures = [], text }) {
  if (!summary) return text;
  if (failures.some(({ error }) => error)) return 'does not load';
  if (failures.some(({ message }) => message?.startsWith('In a fixture'))) return 'a fixture threw';
  return counted(summary.test, summary.pass + summary.fail + summary.error, summary.fail, summary.error);
}

/** The project has its code in `src`, and its tests in `test`. */
export async function* compare(
  source: string,
  kind: 'jvm' | 'nbb',
  seed: number,
  edits: number,
): AsyncGenerator<Comparison> {
  const dir = project();
  for (const folder of ['src', 'test']) cpSync(join(source, folder), join(dir, folder), { recursive: true });
  const suited = kind === 'jvm' ? /\.cljc?$/ : /\.clj[cs]$/;
  const paths = (readdirSync(dir, { recursive: true }) as string[]).filter((path) => suited.test(path)).sort();
  let files: Files = Object.fromEntries(paths.map((path) => [path, contents(dir, path)]));
  const namespaces = paths
    .filter((path) => path.startsWith('test') && (/_test\.\w+$/.test(path) || files[path]!.includes('(deftest')))
    .flatMap((path) => namespaceOf(files[path]!) ?? []);
  const save = (next: Files) => {
    write(dir, Object.fromEntries(Object.entries(next).filter(([path, text]) => text !== files[path])));
    files = next;
  };

  const random = seeded(seed);
  const home = new Home();
  const repl = await (kind === 'jvm' ? startJvm(dir, ['-XX:TieredStopAtLevel=1']) : startNbb(dir));
  try {
    const agent = await home.connect(dir);
    const call = (tool, input) => agent.call(tool, { ...input, ...PATIENT }, { timeout: PATIENT.timeoutMs });
    const judge = async (facts, fresh: string): Promise<Comparison> => {
      const reply = await call('clojure_run_tests', {});
      const ours = ourVerdict(reply);
      return { ...facts, fresh, ours, agrees: ours === fresh, ...(ours !== fresh && { reply: reply.text, files }) };
    };
    let green = { files, verdict: (await freshVerdict(kind, dir, namespaces))! };
    if (!isGreen(green.verdict)) throw new Error(`The project's own suite is not green: ${green.verdict}`);
    const original = green;
    // With an odd seed, the first edit meets a REPL that the user has loaded, and that we have never seen.
    if (seed % 2)
      await call('clojure_evaluate_code', { code: `(require ${namespaces.map((name) => `'${name}`).join(' ')})` });

    for (let step = 1; step <= edits;) {
      const [previous, edit] = [files, randomEdit(files, random)];
      save(edit.files);
      const fresh = await freshVerdict(kind, dir, namespaces);
      if (!fresh) {
        save(previous);
        continue;
      }
      const namespace = namespaceOf(previous[edit.path]!);
      const interludes = {
        'the old form was evaluated': () => call('clojure_evaluate_code', { code: edit.before, namespace }),
        'the user reloaded the file': () => call('clojure_evaluate_code', { code: `(require '${namespace} :reload)` }),
        'the file was loaded': () => call('clojure_load_file', { filePath: edit.path }),
        'the daemon was restarted': () => home.cli(['restart']),
      };
      const meanwhile = random.next() < 0.25 ? random.pick(Object.keys(interludes)) : undefined;
      await interludes[meanwhile!]?.();
      yield await judge({ step: step++, kind: edit.kind, path: edit.path, meanwhile }, fresh);

      if (isGreen(fresh)) green = { files, verdict: fresh };
      // Deleted tests would otherwise leave less and less to compare.
      if (random.next() < 0.05) green = original;
      if (files === green.files || random.next() < 0.2) continue;
      save(green.files);
      yield await judge({ step: step - 1, kind: 'revert' }, green.verdict);
    }
  } finally {
    await home.dispose();
    await repl.stop();
  }
}
