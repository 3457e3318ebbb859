// The part of the stand-in that needs no editor.
import { evaluate, evaluateAs, evaluateCode, evaluations } from './evaluate';
import { host, since } from './host';
import { getClojureDocsDotOrg, getSymbolInfo } from './info';
import { log, onOutputLogged, terminal, writeChunk } from './output';
import * as sessions from './sessions';

const { connect, disconnect, currentSessionKey, listSessions, listSessionsAndRuntimes, onSessionsChanged } = sessions;

export const v1: any = { repl: { evaluateCode, currentSessionKey } };

const additions: [patch: number, owner: object, members: object][] = [
  [502, v1, { info: { getSymbolInfo, getClojureDocsDotOrg } }],
  [506, v1.repl, { onOutputLogged }],
  [543, v1.repl, { listSessions }],
  [568, v1.repl, { evaluate }],
  [580, v1.repl, { log }],
  [592, v1.repl, { listSessionsAndRuntimes }],
  [596, v1.repl, { onSessionsChanged }],
];

/** Changes `v1` in place, because other extensions may already hold it. */
function pretendVersion(version: string) {
  host.version = version;
  for (const [patch, owner, members] of additions) {
    if (since(patch)) Object.assign(owner, members);
    else for (const name of Object.keys(members)) delete owner[name];
  }
}
pretendVersion(host.version);

/** What tests reach as `rig.calva`. */
export const controls = {
  api: () => v1,
  connect,
  disconnect,
  pretendVersion,
  evaluateAsHuman: (code: string, options = {}) => evaluateAs('ui', code, options),
  evaluations: () => evaluations,
  takeTerminal: () => ({ texts: terminal.texts.splice(0), ns: terminal.ns }),
  emit(count: number, { category = 'evaluationOutput', text = 'line', ...tags } = {}) {
    const replSessionKey = currentSessionKey();
    for (let n = 0; n < count; n++) writeChunk(category, `${text} ${n}\n`, { replSessionKey, ...tags });
  },
};
