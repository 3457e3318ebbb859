// What every tool that writes a batch may do next.
import { extname } from 'node:path';
import { z } from 'zod';
import { explain } from '../../../protocol/failure';
import { inLoadOrder, namespaceOf } from '../../clojure/analysis/namespace';
import type { Applied } from '../../edit/edits';
import { load } from '../repl/load-file';
import { type Call, replSessionKey, type Tool } from '../tool';

export const batchInput = {
  dryRun: z.boolean().optional(),
  diff: z.boolean().optional(),
  load: z.boolean().optional().describe('Then load the files into the REPL'),
  replSessionKey,
};

export type BatchOptions = z.infer<z.ZodObject<typeof batchInput>>;

/** For the definition of a tool that takes `batchInput`. */
export const batchTool = {
  effect: 'edits',
  runningOptions: ['load', 'replSessionKey'],
  runsCode: ({ load = false }: BatchOptions): boolean => load,
} satisfies Partial<Tool>;

/** The fields that `load` adds to a reply. */
export async function afterEdit(call: Call, applied: Applied, options: BatchOptions): Promise<object> {
  if (options.dryRun || !options.load) return {};
  if (applied.wasRepaired) {
    return { note: 'Nothing was loaded, as brackets were repaired. Check the repair, then use clojure_load_file.' };
  }
  const ordered = inLoadOrder(
    [...applied.texts].flatMap(([path, text]) =>
      text === undefined || extname(path) === '.edn' ? [] : [{ path, text, namespace: namespaceOf(text) }],
    ),
  );
  const loads: object[] = [];
  for (const file of ordered) {
    const report = await load(call, file, { replSessionKey: options.replSessionKey }).catch((error: unknown) => ({
      status: 'error',
      error: explain(error),
    }));
    loads.push({ file: call.project.display(file.path), ...report });
    if (report.status === 'ok') continue;
    const rest = loads.length < ordered.length ? ', and later files were not loaded' : '';
    return {
      load: loads,
      note: `The edits are kept, but the load ${report.status === 'running' ? 'still runs' : 'failed'}${rest}.`,
    };
  }
  return { load: loads };
}
