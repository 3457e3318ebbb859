import * as vscode from 'vscode';

/** A debug adapter that agrees to everything. */
function adapter(): vscode.DebugAdapter {
  const replies = new vscode.EventEmitter<object>();
  return {
    onDidSendMessage: replies.event,
    handleMessage: ({ seq, command }: any) =>
      replies.fire({ type: 'response', request_seq: seq, command, success: true, body: {} }),
    dispose: () => replies.dispose(),
  };
}

export const registerDebugger = () =>
  vscode.debug.registerDebugAdapterDescriptorFactory('clojure', {
    createDebugAdapterDescriptor: () => new vscode.DebugAdapterInlineImplementation(adapter()),
  });

/** Calva opens a debug session at a breakpoint, and ends it when the code has run. */
export async function debug() {
  const ended = new Promise((resolve) => vscode.debug.onDidTerminateDebugSession(resolve));
  await vscode.debug.startDebugging(undefined, { type: 'clojure', name: 'Calva Debug', request: 'attach' });
  await ended;
}
