// Which problems an edit added, according to the editor's linter or clj-kondo.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { messageOf } from '../../protocol/failure';
import { MB } from '../../protocol/limits';
import { AwaitDiagnostics, type Diagnostic } from '../../protocol/messages/window';
import type { Document } from '../project/documents';

const KONDO_MS = 5000;

export interface Linting {
  folder: string;
  /** The caller's PATH. */
  searchPath?: string;
  /** Files that come up after this time are not linted, so that a large batch still returns. */
  deadline: number;
}

/** The added diagnostics, or words that say why there is no list. */
export type Verdict = Diagnostic[] | string;

function findKondo(searchPath = ''): string | undefined {
  const name = process.platform === 'win32' ? 'clj-kondo.exe' : 'clj-kondo';
  // A relative entry would run a program out of the project.
  const dirs = searchPath.split(delimiter).filter(isAbsolute);
  return dirs.map((dir) => join(dir, name)).find(existsSync);
}

interface KondoReport {
  findings: { row?: number; level: string; message: string }[];
}

function runKondo(kondo: string, { folder, searchPath }: Linting, path: string, text: string): Promise<Diagnostic[]> {
  const args = ['--lint', '-', '--filename', path, '--config', '{:output {:format :json}}'];
  const options = { cwd: folder, env: { ...process.env, PATH: searchPath }, timeout: KONDO_MS, maxBuffer: 32 * MB };
  return new Promise<string>((resolve, reject) => {
    const child = execFile(kondo, args, { ...options, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      // It exits with 2 or 3 when it has findings.
      if (!error || error.code === 2 || error.code === 3) resolve(stdout);
      else reject(new Error(error.killed ? 'it took more than 5 s' : stderr.trim().slice(0, 200) || error.message));
    });
    child.stdin?.on('error', () => undefined).end(text);
  }).then((stdout) =>
    (JSON.parse(stdout) as KondoReport).findings.map(({ row, level, message }) => ({
      line: row ?? 1,
      severity: level,
      message,
    })),
  );
}

/** Lines move, so diagnostics are matched by message; of equal ones, those in the edited lines count as new. */
function added(before: Diagnostic[], after: Diagnostic[], isEdited: (line: number) => boolean): Verdict {
  const known = new Map<string, number>();
  for (const { message } of before) known.set(message, (known.get(message) ?? 0) + 1);
  const fresh = after
    .toSorted((a, b) => Number(isEdited(a.line)) - Number(isEdited(b.line)))
    .filter(({ message }) => {
      const left = known.get(message) ?? 0;
      known.set(message, left - 1);
      return left <= 0;
    });
  return fresh.length > 0 ? fresh.sort((a, b) => a.line - b.line) : 'none added';
}

/** Null when the window's linter gave no report. It also lets a buffer catch up with a write to its file. */
export async function editorDiagnostics({ path, buffer }: Document): Promise<Diagnostic[] | null> {
  if (!buffer) return null;
  return buffer.window.ask(AwaitDiagnostics, { path, version: buffer.version }).catch(() => null);
}

export async function verdictOf(
  linting: Linting,
  document: Document,
  edit: { text: string; reported: Diagnostic[] | null; isEdited: (line: number) => boolean },
): Promise<Verdict> {
  const known = document.buffer?.diagnostics;
  if (edit.reported) return added(known ?? [], edit.reported, edit.isEdited);
  const kondo = findKondo(linting.searchPath);
  if (!kondo) return `not linted: ${known ? "the editor's linter did not report in time" : 'no clj-kondo on the PATH'}`;
  if (Date.now() > linting.deadline) return 'not linted: the batch ran out of time for it';
  try {
    // In this order, so that clj-kondo's cache ends up with the new text.
    const before = document.text ? await runKondo(kondo, linting, document.path, document.text) : [];
    return added(before, await runKondo(kondo, linting, document.path, edit.text), edit.isEdited);
  } catch (error) {
    return `not linted: clj-kondo failed: ${messageOf(error)}`;
  }
}
