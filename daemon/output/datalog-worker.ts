// Runs Datalog queries on a copy of one folder's ring, in a thread that can be stopped.
import { parentPort } from 'node:worker_threads';
import datascript, { type Database } from 'datascript';
import { messageOf } from '../../protocol/failure';
import type { OutputEntry } from '../../protocol/messages/daemon';

export type WorkerRequest = { entries: OutputEntry[] } | { firstLine: number; query: string; inputs: unknown[] };
export type WorkerReply = { result: unknown; total?: number } | { error: string };

/** More rows than any reply can show would only hold up the daemon's own thread. */
const MAX_ROWS = 5000;
/** Past this many changes, building anew is quicker than transacting. */
const MAX_TRANSACTED = 2000;

let entries: OutputEntry[] = [];
let fresh: OutputEntry[] = [];
let db: Database = datascript.empty_db();

const attributes = new Map<string, string>();

function datomsOf(entry: OutputEntry): [number, string, unknown][] {
  return Object.entries(entry).flatMap(([field, value]): [number, string, unknown][] => {
    if (!attributes.has(field)) attributes.set(field, `output/${field.replace(/[A-Z]/g, '-$&').toLowerCase()}`);
    return value === undefined ? [] : [[entry.line, attributes.get(field)!, value]];
  });
}

function catchUp(firstLine: number): void {
  const gone = entries.filter(({ line }) => line < firstLine);
  entries = [...entries.slice(gone.length), ...fresh];
  if (gone.length + fresh.length > MAX_TRANSACTED) {
    db = datascript.init_db(entries.flatMap(datomsOf));
  } else {
    const retractions = gone.map(({ line }) => [':db.fn/retractEntity', line]);
    db = datascript.db_with(db, [...retractions, ...fresh.flatMap(datomsOf).map((datom) => [':db/add', ...datom])]);
  }
  fresh = [];
}

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key.replace(/^:?(output\/)?/, ''), plain(item)]),
  );
}

/** Results are sets. Where a row starts with a number or an entry, that gives the order that a reader expects. */
function rank(row: unknown): number {
  if (Array.isArray(row)) return rank(row[0]);
  return typeof row === 'number' ? row : ((row as { line?: number } | null)?.line ?? 0);
}

function run(query: string, inputs: unknown[]): WorkerReply {
  const result = plain(datascript.q(query, db, ...inputs));
  const isOneTuple = /:find\s*\[(?![^]*?\.\.\.\s*\])/.test(query) && !query.trimStart().startsWith('{');
  if (!Array.isArray(result) || isOneTuple) return { result };
  return { result: result.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_ROWS), total: result.length };
}

parentPort!.on('message', (request: WorkerRequest) => {
  if ('entries' in request) return void fresh.push(...request.entries);
  try {
    catchUp(request.firstLine);
    parentPort!.postMessage(run(request.query, request.inputs));
  } catch (error) {
    parentPort!.postMessage({ error: messageOf(error) });
  }
});
