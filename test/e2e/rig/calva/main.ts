import * as vscode from 'vscode';
import { getNamespace, getNamespaceAndNsForm } from './document';
import { replace } from './editor';
import { evaluate, evaluateAs, evaluateCode, evaluations } from './evaluate';
import { getClojureDocsDotOrg, getSymbolInfo } from './info';
import { interruptAllEvaluations } from './interrupt';
import { loadFile } from './load-file';
import { log, onOutputLogged, writeChunk } from './output';
import { ranges } from './ranges';
import * as sessions from './sessions';
import { manifest, since } from './version';

const { connect, disconnect, currentSessionKey, listSessions, listSessionsAndRuntimes, onSessionsChanged } = sessions;

const v1 = {
  repl: { evaluateCode, currentSessionKey },
  ranges,
  editor: { replace },
  document: { getNamespace, getNamespaceAndNsForm },
};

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
function matchVersion() {
  for (const [patch, owner, members] of additions) {
    if (since(patch)) Object.assign(owner, members);
    else for (const name of Object.keys(members)) delete owner[name];
  }
}

/** What tests reach as `rig.calva`. */
const controls = {
  api: () => v1,
  connect,
  disconnect,
  evaluateAsHuman: (code: string, options = {}) => evaluateAs('ui', code, options),
  evaluations: () => evaluations,
  emit(count: number, { category = 'evaluationOutput', text = 'line', ...tags } = {}) {
    const replSessionKey = currentSessionKey();
    for (let n = 0; n < count; n++) writeChunk(category, `${text} ${n}\n`, { replSessionKey, ...tags });
  },
  pretendVersion(version: string) {
    manifest().version = version;
    matchVersion();
  },
};

export function activate(context: vscode.ExtensionContext) {
  matchVersion();
  context.subscriptions.push(
    vscode.commands.registerCommand('calva.loadFile', loadFile),
    vscode.commands.registerCommand('calva.interruptAllEvaluations', interruptAllEvaluations),
  );
  return { v1, controls };
}
