import { z } from 'zod';
import { Failure } from '../../../protocol/failure';
import { splitName } from '../../clojure/syntax/tree';
import { fileInIndex } from '../../project/locations';
import type { ProjectIndex } from '../../project/model/project-index';
import { describeSubject, type Description } from '../../project/search/describe';
import { namesLike, spelled, type Subject, subjectsAnywhere, subjectsIn } from '../../project/search/subjects';
import { SeveralSessions } from '../../repl/repls';
import { lookUp } from '../../repl/routes/lookup';
import type { Session } from '../../repl/routes/repl';
import { Slices } from '../../support/slices';
import { sessionFor } from '../repl/session-for';
import { aimAtSession, type Call, clojureSymbol, defineTool, namespaceName, replSessionKey } from '../tool';
import { indexOf } from './indexed';

const FIELDS = [
  'name',
  'ns',
  'doc',
  'file',
  'line',
  'macro',
  'special-form',
  'deprecated',
  'class',
  'member',
  'candidates',
];
const MAX_CANDIDATES = 20;

interface Question {
  symbol: string;
  namespace?: string;
}

/** `info` is what the REPL knows, `ns` where it looked, and `failure` why none could be asked. */
interface ReplAnswer {
  info?: Record<string, unknown>;
  ns?: string;
  failure?: Failure;
}

async function askSession(call: Call, session: Session, { symbol, namespace }: Question): Promise<ReplAnswer> {
  const { repl } = session;
  const ns = namespace ?? repl.state.caller(call.actor).ns ?? repl.dialect?.defaultNamespace ?? 'user';
  const found = await lookUp(session, symbol, ns);
  if (typeof found.name !== 'string' && !found.class && !found.candidates) return { ns };
  const fields = FIELDS.filter((field) => found[field]).map((field): [string, unknown] => [field, found[field]]);
  const arglists = found['arglists-str'] ?? found['forms-str'] ?? found.arglists;
  return { ns, info: Object.fromEntries(arglists ? [...fields, ['arglists-str', arglists]] : fields) };
}

async function askRepl(call: Call, question: Question, key?: string): Promise<ReplAnswer> {
  const { symbol, namespace } = question;
  if (symbol.startsWith(':')) return {};
  const session = key === undefined ? undefined : await call.repls.choose(key);
  try {
    const home = namespace ?? splitName(symbol).qualifier;
    return await askSession(call, session ?? (await sessionFor(call, undefined, home)), question);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // A lookup changes nothing, so whichever session knows the symbol may answer.
    for (const other of error instanceof SeveralSessions ? error.sessions : []) {
      const answer = await askSession(call, other, question).catch(() => undefined);
      if (answer?.info) return answer;
    }
    return { failure: error };
  }
}

/** A name that means nothing where it was looked up may still be loaded in its own namespace. */
async function isLacked(call: Call, { ns, name, kind }: Description['facts'], key?: string): Promise<boolean> {
  if (['namespace', 'record', 'type'].includes(String(kind))) return false;
  return !(await askRepl(call, { symbol: `${String(ns)}/${String(name)}` }, key)).info;
}

/** The definition that the REPL has named, as its file has it now. */
function describeLoaded(index: ProjectIndex, { ns, name, file }: Record<string, unknown>): Description | undefined {
  if (typeof ns !== 'string' || typeof name !== 'string') return undefined;
  const kind = ns === name && ns.includes('.') ? 'namespace' : 'var';
  const path = typeof file === 'string' && !file.startsWith('jar:') ? fileInIndex(index, file)?.path : undefined;
  return describeSubject(index, { kind, namespace: ns, name }, path);
}

async function describeWritten(
  index: ProjectIndex,
  { symbol, namespace }: Question,
  replNamespace?: string,
): Promise<Description | undefined> {
  const where = namespace ?? replNamespace;
  const local = where === undefined ? [] : subjectsIn(index, symbol, where);
  // A bare name that a given namespace lacks is not some other namespace's.
  const staysLocal = local.length > 0 || (namespace !== undefined && !/[./]/.test(symbol));
  const subjects: Subject[] = staysLocal ? local : await subjectsAnywhere(index, symbol, new Slices());
  const known = subjects.flatMap((subject) => {
    const description = describeSubject(index, subject);
    return description ? [{ subject, description }] : [];
  });
  if (known.length < 2 || staysLocal) return known[0]?.description;
  const names = known.slice(0, MAX_CANDIDATES).map(({ subject }) => spelled(subject));
  throw new Failure(`${symbol} may mean ${names.join(' or ')}.`, 'Give the full name, or namespace.');
}

async function unknown(index: ProjectIndex, { symbol }: Question, { ns, failure }: ReplAnswer): Promise<Failure> {
  const like = await namesLike(index, symbol, new Slices());
  const hint = like.length > 0 ? `Did you mean ${like.join(' or ')}?` : undefined;
  if (failure) {
    return new Failure(
      `No file of the project defines ${symbol}. ${failure.message}`,
      hint ?? failure.remedy,
      failure.details,
    );
  }
  const asked = ns === undefined ? 'No file defines' : `The REPL knows no ${symbol} in ${ns}, and no file defines`;
  return new Failure(`${asked} ${ns === undefined ? symbol : 'it'}.`, hint ?? 'Check the spelling, and namespace.');
}

export const symbolInfo = defineTool({
  name: 'clojure_symbol_info',
  title: 'Look up a symbol',
  referenceName: 'clojure-symbol',
  description:
    'Doc, arglists, location or source of a var, record, protocol or namespace. Project symbols need no REPL.',
  effect: 'reads',
  input: z.object({
    clojureSymbol,
    namespace: namespaceName.optional().describe('Where to resolve it'),
    source: z.boolean().optional(),
    replSessionKey,
  }),
  aim: aimAtSession,
  whenCut: 'clojure_read_forms shows a long source in pages.',
  returns:
    '`name`, `ns`, `doc`, `arglists-str`, `file`, `line`, or if asked `source` in place of the doc and arglists. A record has `fields`, a protocol `methods` ' +
    'and `implementations`, a multimethod `dispatch-values`, and a namespace `vars`. `loaded` is false for a var that the REPL lacks.',
  async run({ clojureSymbol: symbol, namespace, source, replSessionKey: key }, call) {
    const question = { symbol, namespace };
    const answer = await askRepl(call, question, key);
    const { info, ns } = answer;
    if (!source && String(info?.file).startsWith('jar:')) return info;
    // The REPL's answer stands even in a folder that is too large to index.
    const index = await indexOf(call).catch((error: unknown) => (info ? undefined : Promise.reject(error as Error)));
    if (!index) return info;
    const found = info?.ns ? describeLoaded(index, info) : await describeWritten(index, question, ns);
    const described = found && call.project.mayShow(found.path) ? found : undefined;
    if (!described && !info) throw await unknown(index, question, answer);
    if (!described) return { ...info, notes: source ? ['No file at hand has its source.'] : undefined };
    const { facts, path, line } = described;
    const isLackedVar = ns !== undefined && !info && (await isLacked(call, facts, key));
    return {
      ...facts,
      ...(info?.ns ? info : {}),
      file: call.project.display(path),
      line,
      loaded: isLackedVar ? false : undefined,
      // The source says both.
      ...(source && described.source && { source: described.source, doc: undefined, 'arglists-str': undefined }),
    };
  },
});
