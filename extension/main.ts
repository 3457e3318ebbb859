import * as vscode from 'vscode';
import { watchCalva } from './calva';
import { registerCommands } from './commands';
import { Connection } from './connection';
import { CursorServers } from './cursor';
import { Diagnostics } from './diagnostics';
import { serveDocuments } from './documents';
import { configureEca } from './eca';
import { serveEditorContext } from './editor-context';
import { registerTools } from './lm-tools';
import { Output } from './output';
import { serveRepl } from './repl';
import { Sessions } from './sessions';
import { StatusBar } from './status-bar';
import { WindowState } from './window-state';

const ORIGINAL_EXTENSION = 'betterthantomorrow.calva-backseat-driver';

export function activate(context: vscode.ExtensionContext): void {
  if (vscode.extensions.getExtension(ORIGINAL_EXTENSION)) {
    void vscode.window.showWarningMessage(
      'calva-bd is off, because Calva Backseat Driver uses the same tool and command names. ' +
        'Disable one of the two, then reload the window.',
    );
    return;
  }

  const window = new WindowState();
  const sessions = new Sessions();
  const output = new Output((key) => sessions.rootOf(key));
  const diagnostics = new Diagnostics();
  const statusBar = new StatusBar();
  const cursor = new CursorServers(context);
  const connection = new Connection(window, (rpc) => {
    serveRepl(rpc, sessions, output);
    serveDocuments(rpc, diagnostics);
    serveEditorContext(rpc);
    statusBar.follow(rpc);
  });

  function registerWithClients(): void {
    cursor.sync();
    configureEca();
  }

  context.subscriptions.push(
    connection,
    window,
    diagnostics,
    statusBar,
    connection.onDidChange((state) => {
      // Output follows the announcement: until then the daemon has no folder to put it in.
      output.sendTo(state.is === 'connected' ? state.daemon.rpc : undefined);
      statusBar.show(state);
    }),
    window.onDidChange(() => {
      statusBar.render();
      registerWithClients();
    }),
    watchCalva(({ repl }) => {
      const subscriptions = [
        repl.onOutputLogged?.((message) => output.log(message)),
        repl.onSessionsChanged?.((event) => sessions.notice(event)),
      ];
      context.subscriptions.push(...subscriptions.filter((subscription) => subscription !== undefined));
      configureEca();
    }),
    ...registerTools(context, connection),
    ...registerCommands(connection, cursor),
  );
  void connection.keepOpen();
  // After the connection's first step, which installs the relay that these clients will run.
  registerWithClients();
}
