import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { DATALOG_BUNDLE } from '../../protocol/client/bundles';
import { codeOf, Failure } from '../../protocol/failure';
import { before } from '../../protocol/platform/time';
import type { WorkerReply, WorkerRequest } from './datalog-worker';
import type { OutputLog } from './log';
import { translate } from './query-text';

const QUERY_MS = 5000;
const MEMORY_MB = 256;
const KEEP_WARM_MS = 60_000;
const MAX_RUNNING = 4;
const ENTRIES_PER_MESSAGE = 2000;
const NARROW_IT = 'Narrow it with a bound on :output/line, or use the plain filters.';

interface Replica {
  worker: Worker;
  log: OutputLog;
  /** The last line that the worker has been sent. */
  line: number;
  expiry?: NodeJS.Timeout;
}

/** The worker of the last query, kept so that the next one on that log only has to catch up. */
let warm: Replica | undefined;
let running = 0;

function takeReplica(log: OutputLog): Replica {
  const replica = warm;
  if (replica?.log === log) {
    warm = undefined;
    clearTimeout(replica.expiry);
    return replica;
  }
  const worker = new Worker(join(__dirname, DATALOG_BUNDLE), { resourceLimits: { maxOldGenerationSizeMb: MEMORY_MB } });
  return { worker: worker.on('error', () => undefined), log, line: 0 };
}

function dropWarm(): void {
  clearTimeout(warm?.expiry);
  void warm?.worker.terminate();
  warm = undefined;
}

async function ask(replica: Replica, query: string, inputs: unknown[]): Promise<WorkerReply> {
  const { worker, log } = replica;
  const post = (request: WorkerRequest): void => worker.postMessage(request);
  const entries = log.since(replica.line);
  const firstLine = log.ring.size > 0 ? log.ring.at(0).line : Infinity;
  replica.line = entries.at(-1)?.line ?? replica.line;
  for (let from = 0; from < entries.length; from += ENTRIES_PER_MESSAGE) {
    post({ entries: entries.slice(from, from + ENTRIES_PER_MESSAGE) });
    await nextTurn();
  }
  post({ firstLine, query, inputs });
  const [reply] = (await once(worker, 'message')) as [WorkerReply];
  return reply;
}

export async function queryLog(
  log: OutputLog,
  text: string,
  inputs: unknown[],
): Promise<{ result: unknown; total?: number }> {
  const { query, regexes } = translate(text);
  if (running >= MAX_RUNNING)
    throw new Failure(`${MAX_RUNNING} queries are already running.`, 'Try again in a few seconds.');
  const replica = takeReplica(log);
  let reply: WorkerReply;
  running++;
  try {
    const tooSlow = (): Failure => new Failure('The query was stopped at its limit of 5 s.', NARROW_IT);
    reply = await before(QUERY_MS, ask(replica, query, [...inputs, ...regexes]), tooSlow);
  } catch (error) {
    void replica.worker.terminate();
    if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Failure(`The query was stopped at its limit of ${MEMORY_MB} MB.`, NARROW_IT);
  } finally {
    running--;
  }
  dropWarm();
  warm = { ...replica, expiry: setTimeout(dropWarm, KEEP_WARM_MS) };
  if ('error' in reply) throw new Failure(`The query failed: ${reply.error}`, 'Check its clauses and inputs.');
  return reply;
}
