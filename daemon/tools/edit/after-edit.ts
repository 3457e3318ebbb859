// What every tool that writes a batch may do next.
import { basename, extname } from 'node:path';
import { z } from 'zod';
import { explain } from '../../../protocol/failure';
import type { Applied } from '../../edit/edits';
import { type Report, supervise } from '../../repl/jobs/supervise';
import { loadEdited } from '../../repl/reload/reload';
import type { Session } from '../../repl/routes/repl';
import { test } from '../repl/run-tests';
import { type Call, replSessionKey, type Tool } from '../tool';

export const batchInput = {
  dryRun: z.boolean().optional(),
  diff: z.boolean().optional(),
  load: z.boolean().optional().describe('Then reload'),
  test: z.boolean().optional().describe('Then reload and run affected tests'),
  replSessionKey,
};

export type BatchOptions = z.infer<z.ZodObject<typeof batchInput>>;

/** For the definition of a tool that takes `batchInput`. */
export const batchTool = {
  effect: 'edits',
  runningOptions: ['load', 'test', 'replSessionKey'],
  runsCode: ({ load = false, test = false }: BatchOptions): boolean => load || test,
} satisfies Partial<Tool>;

const isCode = (path: string): boolean => extname(path) !== '.edn' && basename(path) !== 'project.clj';

const failed = (error: unknown): Report => ({ status: 'error', error: explain(error) });

/** Each REPL that the files are for, with its files. */
async function bySession(call: Call, paths: string[], key?: string): Promise<[Session, string[]][]> {
  const groups = new Map<string, [Session, string[]]>();
  for (const path of paths) {
    for (const session of await call.repls.chooseAll(key, isCode(path) ? path : undefined))
      if (!groups.get(session.key)?.[1].push(path)) groups.set(session.key, [session, [path]]);
  }
  return [...groups.values()];
}

/** An item for each file that loaded, and then for one that did not. The last also tells of the whole load. */
async function loadInto(call: Call, session: Session, texts: Applied['texts']): Promise<Report[]> {
  const names = [...texts.keys()].map((path) => call.project.display(path));
  const loaded: string[] = [];
  const report = await supervise(
    call,
    session,
    {},
    {
      title: `Loading ${names.join(' ')}`,
      work: (job) => loadEdited(job, texts, (path) => loaded.push(call.project.display(path))),
    },
  );
  const file = report.status === 'ok' ? loaded.pop() : names.find((name) => !loaded.includes(name));
  return [...loaded.map((other): Report => ({ file: other, status: 'ok' })), { file, ...report }];
}

async function loadAfter(call: Call, { texts }: Applied, key?: string): Promise<object> {
  const code = [...texts.keys()].filter(isCode);
  if (code.length === 0) return { note: 'Nothing was loaded: data and build files are not evaluated.' };
  const load: Report[] = [];
  try {
    for (const [session, paths] of await bySession(call, code, key))
      load.push(...(await loadInto(call, session, new Map(paths.map((path) => [path, texts.get(path)])))));
  } catch (error) {
    load.push(failed(error));
  }
  const { status } = load.find((report) => report.status !== 'ok') ?? {};
  return {
    load,
    note: status && `The edits are kept, but the load ${status === 'running' ? 'still runs' : 'failed'}.`,
  };
}

async function testAfter(call: Call, { texts }: Applied, key?: string): Promise<object> {
  const reports: Report[] = [];
  try {
    for (const [session, edited] of await bySession(call, [...texts.keys()], key))
      reports.push(await test(call, session, {}, { edited }));
  } catch (error) {
    reports.push(failed(error));
  }
  const [tests, ...others] = reports;
  return { tests, 'tests-in-other-sessions': others };
}

/** The fields that `load` and `test` add to a reply. */
export async function afterEdit(call: Call, applied: Applied, options: BatchOptions): Promise<object> {
  if (options.dryRun || !batchTool.runsCode(options)) return {};
  if (applied.wasRepaired) {
    const next = options.test ? 'clojure_run_tests' : 'clojure_load_file';
    return { note: `Nothing was loaded, as brackets were repaired. Check the repair, then use ${next}.` };
  }
  return (options.test ? testAfter : loadAfter)(call, applied, options.replSessionKey);
}
