import * as vscode from 'vscode';
import { EditorContext, ShowView, ShowWarning } from '../protocol/messages/window';
import { CalvaBridge } from './calva-bridge';
import { registerCommands } from './commands';
import { Connection } from './connection';
import { Diagnostics } from './diagnostics';
import { serveDocuments } from './documents';
import { editorContext, noteActiveEditor } from './editor-context';
import { activeCalva } from './facts';
import { registerTools } from './lm-tools';
import { View } from './view';

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.extensions.getExtension('betterthantomorrow.calva-backseat-driver')) {
    void vscode.window.showWarningMessage(
      'calva-bd is off, because Calva Backseat Driver uses the same tool and command names. ' +
        'Disable one of the two, then reload the window.',
    );
    return;
  }

  const calva = new CalvaBridge({
    activeCalva,
    isDebugging: () => vscode.debug.activeDebugSession?.type === 'clojure',
  });
  const diagnostics = new Diagnostics();
  const view = new View(context.extension.id);
  const connection = new Connection({
    serve(rpc) {
      calva.serve(rpc);
      serveDocuments(rpc, diagnostics);
      rpc.onRequest(EditorContext, editorContext);
      rpc.onNotification(ShowView, (next) => view.show(next));
      rpc.onNotification(ShowWarning, ({ text }) => void vscode.window.showWarningMessage(text));
    },
    onJoined: (rpc) => calva.reportTo(rpc),
    onProblem: (problem) => view.showProblem(problem),
  });

  noteActiveEditor();
  context.subscriptions.push(
    connection,
    calva,
    diagnostics,
    view,
    vscode.window.onDidChangeActiveTextEditor(noteActiveEditor),
    ...registerTools(context, connection),
    ...registerCommands(connection),
  );
  void connection.keepOpen();
}
