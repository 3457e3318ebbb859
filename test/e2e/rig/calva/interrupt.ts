import * as vscode from 'vscode';
import { sessions } from './sessions';
import { since } from './version';

export async function interruptAllEvaluations() {
  const [first] = sessions.values();
  if (!first?.nrepl.supports('interrupt')) {
    vscode.window.showInformationMessage('There is no REPL that can be interrupted.');
    return;
  }
  if (first.probeBeforeInterrupt) await first.nrepl.send({ op: 'eval', code: '(System/getProperty "java.version")' });
  for (const { nrepl } of sessions.values()) {
    for (const { id, replied } of nrepl.running()) {
      if (replied || since(606)) nrepl.send({ op: 'interrupt', 'interrupt-id': id });
    }
  }
  vscode.window.showInformationMessage('Interrupted all running evaluations.');
}
