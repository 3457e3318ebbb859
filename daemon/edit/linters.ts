// What the editor's linter or clj-kondo says that an edit added.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { MB } from '../../protocol/limits';
import { AwaitDiagnostics, type Diagnostic } from '../../protocol/messages/window';
import { programFile } from '../../protocol/platform/os';
import { newAmong } from '../clojure/check/added';
import type { Document } from '../project/documents';
import type { EditContext } from './context';

const KONDO_MS = 5000;

export function findKondo(searchPath = ''): string | undefined {
  // A relative entry would run a program out of the project.
  const dirs = searchPath.split(delimiter).filter(isAbsolute);
  return dirs.map((dir) => join(dir, programFile('clj-kondo'))).find(existsSync);
}

interface KondoReport {
  findings: { row?: number; level: string; message: string }[];
}

export async function runKondo(
  kondo: string,
  { project, searchPath }: EditContext,
  path: string,
  text: string,
): Promise<Diagnostic[]> {
  // With its cache on, it would remember a text that may never be written. Its file patterns fit only relative names.
  const args = [
    '--lint',
    '-',
    '--filename',
    project.display(path),
    '--cache',
    'false',
    '--config',
    '{:output {:format :json}}',
  ];
  const options = {
    cwd: project.folder,
    env: { ...process.env, PATH: searchPath },
    timeout: KONDO_MS,
    maxBuffer: 32 * MB,
    windowsHide: true,
  };
  const report = await new Promise<string>((resolve, reject) => {
    const child = execFile(kondo, args, { ...options, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      // It exits with 2 or 3 when it has findings.
      if (!error || error.code === 2 || error.code === 3) resolve(stdout);
      else reject(new Error(error.killed ? 'it took more than 5 s' : stderr.trim().slice(0, 200) || error.message));
    });
    child.stdin?.on('error', () => undefined).end(text);
  });
  const { findings } = JSON.parse(report) as KondoReport;
  return findings.map(({ row, level, message }) => ({ line: row ?? 1, severity: level, message }));
}

/** Null when the window's linter gave no report. It also lets a buffer catch up with a write to its file. */
export async function editorDiagnostics({ path, buffer }: Document): Promise<Diagnostic[] | null> {
  if (!buffer) return null;
  return buffer.window.ask(AwaitDiagnostics, { path, version: buffer.version }).catch(() => null);
}

/** Lines move, so diagnostics are matched by their message. */
export const addedDiagnostics = (
  before: Diagnostic[],
  after: Diagnostic[],
  isEdited: (line: number) => boolean,
): Diagnostic[] =>
  newAmong(
    before,
    after,
    ({ message }) => message,
    ({ line }) => isEdited(line),
  );
