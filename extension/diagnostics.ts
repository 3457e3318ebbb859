import * as vscode from 'vscode';
import { isClojurePath } from '../protocol/limits';
import type { Diagnostic } from '../protocol/messages/window';
import { waitFor } from './wait';

const REPORT_MS = 1000;
const SEVERITIES = ['error', 'warning', 'info', 'hint'];

/** What linters say about open documents, and whether they have seen the latest text. */
export class Diagnostics implements vscode.Disposable {
  private hasLinter = vscode.languages.getDiagnostics().some(([uri]) => isClojurePath(uri.path));
  private readonly reportedVersions = new WeakMap<vscode.TextDocument, number>();
  private readonly subscription = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    const reported = new Set(uris.filter((uri) => isClojurePath(uri.path)).map(String));
    if (reported.size === 0) return;
    this.hasLinter = true;
    for (const document of vscode.workspace.textDocuments) {
      if (reported.has(document.uri.toString())) this.reportedVersions.set(document, document.version);
    }
  });

  current(document: vscode.TextDocument): Diagnostic[] | undefined {
    if (!this.hasLinter) return undefined;
    return vscode.languages.getDiagnostics(document.uri).map(({ range, severity, message, source }) => ({
      line: range.start.line + 1,
      severity: SEVERITIES[severity]!,
      message,
      source,
    }));
  }

  /** Only a report that came after the document's last change counts. */
  async fresh(document: vscode.TextDocument): Promise<Diagnostic[] | undefined> {
    const isReported = (): boolean => this.reportedVersions.get(document) === document.version;
    const came = this.hasLinter && (await waitFor(vscode.languages.onDidChangeDiagnostics, isReported, REPORT_MS));
    return came ? this.current(document) : undefined;
  }

  dispose(): void {
    this.subscription.dispose();
  }
}
